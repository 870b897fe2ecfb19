#include <set>

#include "ccsflow/table.hpp"
#include "lib/base/text_file.hpp"
#include "lib/genome/reference.hpp"

namespace ccsflow::bio {

std::string_view without_chr(std::string_view contig) {
  return folded(contig.substr(0, 3)) == "chr" ? contig.substr(3) : contig;
}

bool is_sex_or_mitochondrial(std::string_view contig) {
  const std::string_view name = without_chr(contig);
  return name == "X" || name == "Y" || name == "M" || name == "MT";
}

std::vector<bool> contigs_to_call(const SortedReads& reads, const Context& context) {
  constexpr const char* kAllContigs = "include_all_ctgs";
  constexpr int kAutosomes = 22;
  std::set<int> numbers;
  std::vector<bool> called;
  for (int contig = 0; contig < reads.contig_count(); ++contig) {
    const std::string name = reads.contig_name(contig);
    const std::string_view bare = without_chr(name);
    const auto number = parse_number<int>(bare);
    if (number) numbers.insert(*number);
    called.push_back(number || bare == "X" || bare == "Y");
  }
  if (context.flag(kAllContigs) || numbers.size() != kAutosomes ||
      *numbers.rbegin() != kAutosomes) {
    called.assign(called.size(), true);
  }
  // Only one of a sample's shards speaks.
  const auto first_left_out = std::find(called.begin(), called.end(), false);
  if (first_left_out != called.end() &&
      reads.shard().holds(static_cast<int>(first_left_out - called.begin()))) {
    context.note(fmt::format(
        "variants are called on chromosomes 1-22, X and Y; --{} adds the other {} contigs",
        kAllContigs, std::count(called.begin(), called.end(), false)));
  }
  return called;
}

}  // namespace ccsflow::bio
