// Random changes to a zip archive only break its checksums, so the input is the pickle inside one.

#include <zip.h>

#include "lib/learning/gru/architecture.hpp"
#include "lib/learning/pickle.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace ccsflow::fuzz {

std::vector<std::string> seeds() {
  std::vector<std::string> pickles = {pickle({{"bias", "0", 0, {3}, {1}}})};
  for (const std::int64_t embedding : {0, 2}) {
    std::vector<TensorView> views;
    for (const auto& [name, shape] : ccsmeth::Architecture{1, 2, embedding, 5, 1}.shapes()) {
      views.push_back({name, "0", 0, shape, std::vector<std::int64_t>(shape.size(), 1)});
    }
    pickles.push_back(pickle(views));
  }
  return pickles;
}

void parse(std::string_view bytes) {
  static const std::string zeros(1024, '\0');
  constexpr const char* kFile = "model.ckpt";
  zip_t* archive = zip_open(kFile, ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const auto& [name, content] : {std::pair{"a/data.pkl", bytes}, {"a/data/0", zeros}}) {
    const zip_int64_t index = zip_file_add(
        archive, name, zip_source_buffer(archive, content.data(), content.size(), 0), 0);
    zip_set_file_compression(archive, static_cast<zip_uint64_t>(index), ZIP_CM_STORE, 0);
  }
  zip_close(archive);
  ccsmeth::load_read_model(kFile);
}

}  // namespace ccsflow::fuzz
