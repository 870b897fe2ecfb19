#include "lib/mods/modifications.hpp"

#include <algorithm>

#include "lib/mods/mm_groups.hpp"

namespace ccsflow::bio {

const char* describe(CallState state) {
  switch (state) {
    case CallState::kAbsent:
      return "without 5mC calls";
    case CallState::kClipped:
      return "clipped so that MM no longer fits";
    case CallState::kMisplaced:
      return "whose calls in MM no longer fall on CpGs";
    default:
      return "with malformed MM or ML";
  }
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

  std::vector<MmGroup> groups;
  parse_groups(read, groups);
  for (const MmGroup& group : groups) {
    std::string codes(group.codes);
    const std::size_t dropped = codes.find('m');
    if (dropped != codes.npos) codes.erase(dropped, 1);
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

bool has_modifications(const bam1_t& read) {
  return std::ranges::any_of(std::array{"MM", "Mm"}, [&](const char* name) {
    const std::uint8_t* tag = bam_aux_get(&read, name);
    const char* text = tag ? bam_aux2Z(tag) : nullptr;
    return text && *text != '\0';
  });
}

void remove_modifications(bam1_t& read) { remove_tags(read, {"MM", "ML", "MN", "Mm", "Ml"}); }

void modernize_modifications(bam1_t& read) {
  if (bam_aux_get(&read, "MM")) return;
  // A tag's name is the two bytes before its value.
  if (std::uint8_t* value = bam_aux_get(&read, "Mm")) value[-1] = 'M';
  if (bam_aux_get(&read, "ML")) remove_tags(read, {"Ml"});  // as in reading, the newer name counts
  if (std::uint8_t* value = bam_aux_get(&read, "Ml")) value[-1] = 'L';
}

}  // namespace ccsflow::bio
