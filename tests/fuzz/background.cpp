// The input is a letter, and then a whole background ('f'), or only its header ('h'). Checksums
// would otherwise stop nearly every change at the frame.

#include "cohort/background.hpp"

#include "tests/fuzz/fuzz.hpp"

namespace ccsflow::fuzz {

using namespace cohort;

std::vector<std::string> seeds() {
  Tiles tiles;
  tiles.add_contig("c", "ACGTTCGA");
  SpreadPriors priors;
  priors.fill(SpreadPrior::fit({}, 1));
  BackgroundWriter out("seed.bin");
  out.add(NormBlock(1, {Norm{5, 1, 0.01, 0.005, 0.2}}));
  out.close(5, tiles, priors);
  std::ifstream file("seed.bin", std::ios::binary);
  std::string header = "hsamples\t5\ntiles\t0\ncontig\tc\t8";
  for (const SpreadPrior& prior : priors) {
    header += fmt::format("\nprior\t{}", fmt::join(prior.weights, "\t"));
  }
  return {"f" + std::string(std::istreambuf_iterator<char>(file), {}), header};
}

void parse(std::string_view bytes) {
  if (bytes.empty()) return;
  const std::string file = file_holding(bytes.substr(1));
  if (bytes[0] == 'h') BlockWriter(file, {"background", 1}).close({{std::string(bytes.substr(1))}});
  const Background background(file);
  for (std::size_t block = 0; block < background.blocks(); ++block) {
    const Norm norm = background.block(block)[0][0];
    if (norm.is_usable()) norm.p({0.5F, 20, 0.3F}, background.priors()[0]);
  }
  background.expect_contigs({{"c", 0, 8}});
}

}  // namespace ccsflow::fuzz
