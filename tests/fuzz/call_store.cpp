// The input is a letter, and then a whole store ('s'), or the inside of a block ('b') or of a
// directory ('d'). Checksums would otherwise stop nearly every change at the frame.

#include "lib/mods/pileup.hpp"
#include "lib/mods/store_writer.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace ccsflow::fuzz {

using namespace bio;

std::vector<std::string> seeds() {
  const PlacedRead read{1,
                        10,
                        900,
                        5,
                        1,
                        false,
                        true,
                        {{20, 200, Outcome::kMethylated}},
                        {{800, 0, Outcome::kDeleted}}};
  StoreWriter out("seed.calls");
  out.start_contig("c", 1000);
  out.add(read);
  out.close({}, {});
  std::ifstream file("seed.calls", std::ios::binary);
  const std::string whole(std::istreambuf_iterator<char>(file), {});
  return {"s" + whole, "b" + decompress_frame(encode_block({&read, 1}), ""),
          "d" + decompress_frame(
                    encode_directory({{}, {}, {{"c", 1000, {{1, 1}}, {{18, 40, 10, 900}}}}}), "")};
}

void parse(std::string_view bytes) {
  if (bytes.empty()) return;
  const std::string_view rest = bytes.substr(1);
  if (bytes[0] == 'b') {
    std::vector<PlacedRead> reads;
    decode_block(compress_frame(rest), "block", reads);
  } else if (bytes[0] == 'd') {
    decode_directory(compress_frame(rest), "directory");
  } else {
    const CallStore store({file_holding(rest)});
    for (const StoredContig& contig : store.contigs()) {
      pile_up(store, contig, {}, [](const Site&) {});
    }
  }
}

}  // namespace ccsflow::fuzz
