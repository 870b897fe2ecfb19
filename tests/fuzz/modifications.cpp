// The input is a line of flags, then lines of bases and MM, then the bytes of ML.

#include <array>

#include "lib/base/text_file.hpp"
#include "lib/mods/cpg_calls.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace ccsflow::fuzz {

std::vector<std::string> seeds() {
  return {"\nACGTCGACGGCGTTACGATCGCG\nC+m?,0,1;A+a.,1;T-a.;\nabc",
          "r\nCGACGTTCGNCGAACGCGTA\nC+hm.,1,0;G-m,0;N+76792,2;\nabcdef"};
}

void parse(std::string_view bytes) {
  std::array<std::string_view, 3> lines;
  if (bio::split_fields(bytes, lines, '\n') < lines.size()) return;
  const auto& [flags, bases, mm] = lines;
  const std::string_view ml =
      bytes.substr(std::min(bytes.size(), flags.size() + bases.size() + mm.size() + 3));
  const bio::Record read = bio::new_record();
  bam_set1(read.get(), 1, "r", BAM_FUNMAP | (flags.empty() ? 0 : BAM_FREVERSE), -1, -1, 0, 0,
           nullptr, -1, -1, 0, bases.size(), bases.data(), nullptr, 0);
  bio::set_tag(*read, "MM", std::string(mm.substr(0, mm.find('\0'))));
  bio::set_tag(*read, "ML", {reinterpret_cast<const std::uint8_t*>(ml.data()), ml.size()});
  bio::ModificationCalls found;
  bio::read_cpg_calls(*read, found);

  // Whatever the tags held, new calls must be read back.
  const std::string original = bio::original_sequence(*read);
  bio::ModificationCalls calls;
  for (auto at = original.find("CG"); at != original.npos; at = original.find("CG", at + 1)) {
    calls.push_back({static_cast<std::int32_t>(at), 7});
  }
  bio::write_cpg_calls(*read, original, calls);
  if (bio::read_cpg_calls(*read, found) != bio::CallState::kPresent ||
      found.size() != calls.size()) {
    std::abort();
  }
}

}  // namespace ccsflow::fuzz
