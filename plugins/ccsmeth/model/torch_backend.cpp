#include "ccsmeth/model/torch_backend.hpp"

#include "lib/base/private_module.hpp"

namespace ccsflow::ccsmeth {

const TorchBackend& torch_backend(bool gpu) {
  static const TorchBackend* const backend = reinterpret_cast<decltype(&ccsflow_torch_backend)>(
      bio::module_symbol("torch.so", "ccsflow_torch_backend"))();
  if (gpu) bio::expect_gpu(backend->has_gpu());
  return *backend;
}

}  // namespace ccsflow::ccsmeth
