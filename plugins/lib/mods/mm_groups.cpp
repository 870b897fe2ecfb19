#include "lib/mods/mm_groups.hpp"

#include <algorithm>

namespace ccsflow::bio {
namespace {

const std::uint8_t* either_tag(const bam1_t& read, const char* current, const char* older) {
  const std::uint8_t* value = bam_aux_get(&read, current);
  return value ? value : bam_aux_get(&read, older);
}

}  // namespace

CallState parse_groups(const bam1_t& read, std::vector<MmGroup>& groups) {
  const std::uint8_t* mm = either_tag(read, "MM", "Mm");
  const std::uint8_t* ml = either_tag(read, "ML", "Ml");
  if (!mm) return CallState::kAbsent;
  if (*mm != 'Z' || (ml && (ml[0] != 'B' || ml[1] != 'C'))) return CallState::kMalformed;
  const auto length = integer_tag(read, "MN");
  if (length ? *length != read.core.l_qseq : is_hard_clipped(read)) return CallState::kClipped;

  constexpr std::size_t kArrayHeader = 6;
  std::span<const std::uint8_t> likelihoods;
  if (ml) likelihoods = {ml + kArrayHeader, bam_auxB_len(ml)};
  bool fits = true;
  for (std::string_view rest = bam_aux2Z(mm); !rest.empty();) {
    const std::string_view text = rest.substr(0, rest.find(';'));
    rest.remove_prefix(std::min(rest.size(), text.size() + 1));
    const std::size_t skips = std::min(text.find(','), text.size());
    const std::size_t mode = std::min(text.substr(0, skips).find_first_of(".?"), skips);
    if (mode < 3 || (text[1] != '+' && text[1] != '-')) return CallState::kMalformed;
    MmGroup group{text.substr(0, 2), text.substr(2, mode - 2), text.substr(mode, skips - mode),
                  text.substr(skips)};
    if (group.codes.find_first_not_of("0123456789") != std::string_view::npos) {
      group.stride = group.codes.size();
    }
    const std::size_t count =
        group.stride * static_cast<std::size_t>(std::ranges::count(group.skips, ','));
    group.likelihoods =
        rest.empty() ? likelihoods : likelihoods.first(std::min(count, likelihoods.size()));
    likelihoods = likelihoods.subspan(group.likelihoods.size());
    group.whole = group.likelihoods.size() == count;
    fits = fits && group.whole;
    groups.push_back(group);
  }
  return fits ? CallState::kPresent : CallState::kMalformed;
}

}  // namespace ccsflow::bio
