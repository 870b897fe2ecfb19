#include "lib/mods/modifications.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace ccsflow::bio {
namespace {

constexpr std::uint64_t kC = 2;
constexpr std::uint64_t kG = 4;

/// One part of MM, such as "C+mh?,3,0;", with its share of ML.
struct Group {
  std::string_view base_and_strand;
  std::string_view codes;  ///< one letter for each modification, or one ChEBI number
  std::string_view mode;
  std::string_view skips;  ///< each with its leading comma
  std::size_t stride = 1;
  std::span<const std::uint8_t> likelihoods{};
  bool whole = false;  ///< it has as many likelihoods as it should
};

const std::uint8_t* either_tag(const bam1_t& read, const char* current, const char* older) {
  const std::uint8_t* value = bam_aux_get(&read, current);
  return value ? value : bam_aux_get(&read, older);
}

/// Where ML and MM differ in length, the groups are still given, and the last takes what is left.
CallState parse_groups(const bam1_t& read, std::vector<Group>& groups) {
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
    Group group{text.substr(0, 2), text.substr(2, mode - 2), text.substr(mode, skips - mode),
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

/// Steps through the Cs of the original read, sixteen packed bases at a time.
class CytosineCursor {
 public:
  explicit CytosineCursor(const bam1_t& read)
      : bases_(bam_get_seq(&read)),
        length_(read.core.l_qseq),
        words_((length_ + 15) / 16),
        reverse_(bam_is_rev(&read)),
        word_(reverse_ ? words_ : -1) {}

  /// The position in SEQ of the C after the next `skipped`; -1 past the end.
  std::int32_t advance(std::uint32_t skipped) {
    for (std::uint32_t here = 0;
         (here = static_cast<std::uint32_t>(std::popcount(found_))) <= skipped;) {
      skipped -= here;
      word_ += reverse_ ? -1 : 1;
      if (word_ < 0 || word_ >= words_) return -1;
      load();
    }
    int bit = 0;
    for (std::uint32_t i = 0; i <= skipped; ++i) {
      bit = reverse_ ? std::countr_zero(found_) : 63 - std::countl_zero(found_);
      found_ ^= std::uint64_t{1} << bit;
    }
    return word_ * 16 + 15 - bit / 4;
  }

  bool starts_cpg(std::int32_t position) const {
    const std::int32_t next = position + (reverse_ ? -1 : 1);
    return next >= 0 && next < length_ && bam_seqi(bases_, next) == (reverse_ ? kC : kG);
  }

 private:
  void load() {
    const std::uint8_t* bytes = bases_ + std::ptrdiff_t{8} * word_;
    const int left = length_ - word_ * 16;
    std::uint64_t word = 0;
    if (left >= 16) {
      word = load_bases(bytes);
    } else {
      for (int i = 0; i < left; ++i) {
        word |= static_cast<std::uint64_t>(bam_seqi(bytes, i)) << (60 - 4 * i);
      }
    }
    found_ = nonzero_bases(word ^ (kLowBitOfEachBase * (reverse_ ? kG : kC))) ^ kLowBitOfEachBase;
  }

  const std::uint8_t* bases_;
  std::int32_t length_;
  std::int32_t words_;
  bool reverse_;
  std::int32_t word_;
  std::uint64_t found_ = 0;
};

bool decode(const bam1_t& read, const Group& group, ModificationCalls& calls) {
  const bool implicit = group.mode == ".";
  CytosineCursor cursor(read);
  const auto take = [&](std::uint32_t skipped, std::uint8_t likelihood) {
    const std::int32_t position = cursor.advance(skipped);
    if (position >= 0 && cursor.starts_cpg(position)) calls.push_back({position, likelihood});
    return position >= 0;
  };
  const char* end = group.skips.data() + group.skips.size();
  std::size_t index = group.codes.find('m');
  for (const char* next = group.skips.data(); next != end; index += group.stride) {
    std::uint32_t skipped = 0;
    const auto parsed = std::from_chars(next + 1, end, skipped);
    if (*next != ',' || parsed.ec != std::errc()) return false;
    next = parsed.ptr;
    for (; implicit && skipped > 0; --skipped) {
      if (!take(0, 0)) return false;
    }
    if (!take(skipped, group.likelihoods[index])) return false;
  }
  while (implicit && take(0, 0)) continue;
  return true;
}

bool holds_5mc(const Group& group) { return group.codes.find('m') != std::string_view::npos; }

}  // namespace

const char* describe(CallState state) {
  return state == CallState::kAbsent    ? "without 5mC calls"
         : state == CallState::kClipped ? "clipped so that MM no longer fits"
                                        : "with malformed MM or ML";
}

CallState read_cpg_calls(const bam1_t& read, ModificationCalls& calls) {
  calls.clear();
  std::vector<Group> groups;
  const CallState state = parse_groups(read, groups);

  const auto group = std::ranges::find_if(
      groups, [](const Group& g) { return g.base_and_strand == "C+" && holds_5mc(g); });
  if (group == groups.end()) return state == CallState::kPresent ? CallState::kAbsent : state;
  // Some 6mA callers write too long an ML. That cannot shift a group that comes before theirs.
  if (state != CallState::kPresent && (group != groups.begin() || !group->whole)) return state;
  if (!decode(read, *group, calls)) {
    calls.clear();
    return CallState::kMalformed;
  }
  if (bam_is_rev(&read)) std::ranges::reverse(calls);
  return CallState::kPresent;
}

void write_cpg_calls(bam1_t& read, std::string_view original_bases, const ModificationCalls& calls,
                     const ModificationCalls& opposite) {
  std::string mm;
  std::vector<std::uint8_t> ml;
  const auto add_group = [&](std::string_view head, const ModificationCalls& members) {
    mm += head;
    const char* counted = original_bases.data();
    for (const ModificationCall& call : members) {
      const char* base = original_bases.data() + call.position;
      mm.append(1, ',').append(std::to_string(std::count(counted, base, head[0])));
      counted = base + 1;
      ml.push_back(call.likelihood);
    }
    mm += ';';
  };
  add_group("C+m?", calls);
  if (!opposite.empty()) add_group("G-m?", opposite);

  std::vector<Group> groups;
  parse_groups(read, groups);
  for (const Group& group : groups) {
    std::string codes(group.codes);
    const std::size_t dropped = codes.find('m');
    if (holds_5mc(group)) codes.erase(dropped, 1);
    if (codes.empty()) continue;
    mm.append(group.base_and_strand)
        .append(codes)
        .append(group.mode)
        .append(group.skips)
        .append(1, ';');
    for (std::size_t i = 0; i < group.likelihoods.size(); ++i) {
      if (i % group.stride != dropped) ml.push_back(group.likelihoods[i]);
    }
  }
  remove_modifications(read);
  set_tag(read, "MM", mm);
  set_tag(read, "ML", ml);
  set_tag(read, "MN", read.core.l_qseq);
}

void remove_modifications(bam1_t& read) { remove_tags(read, {"MM", "ML", "MN", "Mm", "Ml"}); }

void modernize_modifications(bam1_t& read) {
  if (bam_aux_get(&read, "MM")) return;
  // A tag's name is the two bytes before its value.
  if (std::uint8_t* value = bam_aux_get(&read, "Mm")) value[-1] = 'M';
  if (std::uint8_t* value = bam_aux_get(&read, "Ml")) value[-1] = 'L';
}

}  // namespace ccsflow::bio
