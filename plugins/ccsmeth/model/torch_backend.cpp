#include "ccsmeth/model/torch_backend.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "ccsflow/refusal.hpp"

namespace ccsflow::ccsmeth {
namespace {

const TorchBackend* load_backend() {
  // The stages run their own threads, each on its own windows.
  for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"}) {
    ::setenv(name, "1", 1);
  }
  Dl_info plugin{};
  ::dladdr(reinterpret_cast<void*>(&load_backend), &plugin);
  const std::filesystem::path library =
      std::filesystem::path(plugin.dli_fname).replace_extension(".d") / "torch.so";
  void* handle = ::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = handle ? ::dlsym(handle, "ccsflow_torch_backend") : nullptr;
  if (!entry) throw std::runtime_error(std::string("LibTorch cannot be loaded: ") + ::dlerror());
  return reinterpret_cast<decltype(&ccsflow_torch_backend)>(entry)();
}

}  // namespace

const TorchBackend& torch_backend(bool gpu) {
  static const TorchBackend* const backend = load_backend();
  if (gpu && !backend->has_gpu()) {
    throw Refusal(
        "--gpu: no CUDA device is visible, or ccsflow was built with a LibTorch that has no CUDA");
  }
  return *backend;
}

}  // namespace ccsflow::ccsmeth
