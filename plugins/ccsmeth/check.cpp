#include "ccsmeth/model/torch_backend.hpp"
#include "ccsmeth/stages.hpp"

namespace ccsflow::ccsmeth {
namespace {

void check(const Context& context) {
  if (const auto model = context.optional_input("read_model")) load_read_model(*model);
  if (const auto model = context.optional_input("site_model")) load_site_model(*model);
  if (context.flag("gpu")) torch_backend(true);
}

}  // namespace

Stage check_stage() {
  return {.name = "check",
          .help = "Make sure that models load, and that a GPU is there if asked for",
          .inputs = {optional_file("read_model", "A read-level checkpoint"),
                     optional_file("site_model", "A site-level checkpoint")},
          .parameters = {kGpuParameter},
          .run = check};
}

}  // namespace ccsflow::ccsmeth
