#include "lib/mods/bedmethyl.hpp"

#include <fmt/compile.h>

namespace ccsflow::bio {

void write_methyl_rows(TextWriter& out, std::string_view contig, std::span<const MethylRow> rows) {
  constexpr std::size_t kBlock = 1U << 16U;
  fmt::memory_buffer text;
  for (const MethylRow& row : rows) {
    fmt::format_to(fmt::appender(text),
                   FMT_COMPILE("{0}\t{1}\t{2}\t{3}\t{4}\t{5}\t{1}\t{2}\t0,0,0\t{4}\t{6}\n"), contig,
                   row.position, row.position + 1,
                   row.phase_set == kNoPhaseSet
                       ? "."
                       : std::string(kPhaseSetPrefix) + std::to_string(row.phase_set),
                   row.coverage, row.strand, row.percent);
    if (text.size() < kBlock && &row != &rows.back()) continue;
    out.write({text.data(), text.size()});
    text.clear();
  }
}

}  // namespace ccsflow::bio
