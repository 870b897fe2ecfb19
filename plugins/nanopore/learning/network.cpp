#include "nanopore/learning/network.hpp"

#include "common/private_module.hpp"

namespace ccsflow::nanopore {

std::unique_ptr<Network> make_network(const NetworkSettings& settings) {
  static const auto create = reinterpret_cast<decltype(&ccsflow_new_network)>(
      bio::module_symbol("torch.so", "ccsflow_new_network"));
  std::unique_ptr<Network> network(create(settings));
  bio::expect_gpu(network != nullptr);
  return network;
}

}  // namespace ccsflow::nanopore
