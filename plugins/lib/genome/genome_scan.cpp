#include "lib/genome/genome_scan.hpp"

#include "lib/base/text_file.hpp"
#include "lib/genome/genome_files.hpp"
#include "lib/genome/genome_memo.hpp"
#include "lib/genome/reference.hpp"

namespace ccsflow::bio {

void scan_genome(const Context& context,
                 const std::function<bool(const std::string&, std::int64_t)>& visit) {
  const GenomeMemo memo(context, ".contigs");
  bool more = true;
  if (memo.is_made()) {
    std::ifstream list(memo.path());
    std::string name;
    for (std::int64_t length = 0; more && list >> name >> length;) more = visit(name, length);
    return;
  }
  TextWriter list(memo.path());
  for (const fs::path& fasta : genome_files(context.input("reference"), context.scratch())) {
    if (!more) break;
    scan_contigs(fasta, [&](const std::string& name, hts_pos_t length) {
      list.print("{}\t{}\n", name, length);
      return more = visit(name, length);
    });
  }
  list.close();
  if (more) memo.set_made();
}

void expect_on_genome(const std::vector<Interval>& intervals, const fs::path& file,
                      const Context& context) {
  if (intervals.empty()) reject(file, "it holds no intervals");
  const IntervalIndex index(intervals);
  bool matched = false;
  scan_genome(context, [&](const std::string& name, std::int64_t length) {
    return !(matched = !index.overlapping(name, 0, length).empty());
  });
  if (!matched) {
    reject(file, "none of its intervals is on a contig of {}", context.input("reference").string());
  }
}

}  // namespace ccsflow::bio
