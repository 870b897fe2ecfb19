// SLOW5 and BLOW5. Random changes rarely survive compression, so some seeds have plain records.

#include <zlib.h>
#include <zstd.h>

#include "lib/pores/hmm/events.hpp"
#include "lib/pores/signal/signal_set.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace ccsflow::fuzz {

using namespace nanopore;

std::vector<std::string> seeds() {
  constexpr std::size_t kRecordMethodAt = 9;
  constexpr std::size_t kSampleMethodAt = 14;
  Signal signal{"read", 8192, 10, 1400, 4000};
  for (int i = 0; i < 40; ++i) {
    signal.samples.push_back(static_cast<std::int16_t>(i / 7 * 300 + i % 3));
  }
  const std::string zstd = encode_record(signal).substr(sizeof(std::uint64_t));
  std::string packed(1024, '\0');
  packed.resize(ZSTD_decompress(packed.data(), packed.size(), zstd.data(), zstd.size()));
  // The same record has room for half as many plain samples as it says it has bytes.
  const std::string plain = packed + packed;
  std::string zlib(1024, '\0');
  uLongf size = zlib.size();
  compress(reinterpret_cast<Bytef*>(zlib.data()), &size,
           reinterpret_cast<const Bytef*>(packed.data()), packed.size());
  zlib.resize(size);

  const auto file = [](char records, char samples, const std::string& record) {
    std::string bytes = blow5_header({{"sequencing_kit", "sqk-lsk109"}});
    bytes[kRecordMethodAt] = records;
    bytes[kSampleMethodAt] = samples;
    append_number(bytes, std::uint64_t{record.size()});
    return bytes.append(record).append(kBlow5End);
  };
  const std::string text =
      "#slow5_version\t0.2.0\n#num_read_groups\t1\n@run_id\tx\n#read_id\tread_group\tdigitisation"
      "\toffset\trange\tsampling_rate\tlen_raw_signal\traw_signal\tmux\n"
      "a\t0\t8192\t1\t1400.5\t4000\t13\t1,2,3,2,1,90,91,90,-5,-6,-5,7,7\t1\nb\t0\t1\t1\t1\t1\t0\t."
      "\t2\n";
  return {file(0, 0, plain), file(0, 1, packed), file(1, 1, zlib), file(2, 1, zstd), text};
}

void parse(std::string_view bytes) {
  const SignalSet signals({file_holding(bytes)});
  const ReadIndex index = signals.make_index(1);
  signals.files()[0].scan([&](const std::string& read_id, std::uint64_t) {
    const auto signal = signals.find(index, read_id);
    if (!signal) std::abort();
    if (detect_events(signal->picoamperes()).starts.back() != signal->samples.size()) std::abort();
    const auto again =
        decode_record(encode_record(*signal).substr(sizeof(std::uint64_t)), kWrittenEncoding);
    if (!again || again->samples != signal->samples) std::abort();
  });
}

}  // namespace ccsflow::fuzz
