#include "lib/learning/examples.hpp"
#include "lib/learning/weights.hpp"
#include "lib/pores/inputs.hpp"
#include "lib/pores/walk.hpp"
#include "nanopore_lab/site_windows.hpp"
#include "nanopore_lab/stages.hpp"

namespace ccsflow::nanopore {
namespace {

struct LabelledWindow {
  std::string group;
  bool modified;
  std::vector<float> input;
};

void write_examples(const Context& context) {
  constexpr hts_pos_t kStretch = 1000;
  ReadWalk walk(context);
  const PoreTable& table = walk.table();
  expect_usable_labels(context, table);
  const PoreTable base_table = read_base_table(context, table);
  const std::string labels = context.text("methylation");
  const float mark = chemistry_mark(table);
  ExampleWriter out(context.output("examples"), kExampleWidth);
  std::array<std::uint64_t, 2> counts{};
  walk.run(
      [&](const SignalRead& read) {
        const auto states = labels == "tags"
                                ? tagged_states(read, table.motif)
                                : std::vector(read.sites.size(), std::optional(labels == "all"));
        const ReadWindows windows(read, base_table, table.motif);
        std::vector<LabelledWindow> found;
        for (std::size_t site = 0; site < states.size(); ++site) {
          const auto window = states[site] ? windows.window(site) : std::nullopt;
          if (!window) continue;
          // Where labels belong to sites, validation must hold back sites and not only reads.
          const hts_pos_t at = read.record->core.pos + static_cast<hts_pos_t>(read.sites[site]);
          found.push_back({labels == "tags" ? fmt::format("{}:{}", read.contig, at / kStretch)
                                            : std::string(bio::name_of(*read.record)),
                           *states[site],
                           {window->begin(), window->end()}});
          found.back().input.push_back(mark);
        }
        return found;
      },
      [&](const bam1_t&, const std::optional<std::vector<LabelledWindow>>& found) {
        if (!found) return;
        for (const auto& [group, modified, input] : *found) {
          out.add(group, modified ? 1 : 0, input);
          ++counts.at(modified ? 1 : 0);
        }
      });
  if (out.close() == 0 && context.text("batch") == bio::BamReader::kWholeFile) {
    bio::reject(context.input("reads"), "no site has a label{}",
                labels == "tags" ? "; without MM and ML tags, give --methylation all or none" : "");
  }
  walk.skipped().save(context, "nanopore.examples");
  context.metric("unmodified", counts[0]);
  context.metric("modified", counts[1]);
}

}  // namespace

Stage examples_stage() {
  return walking_stage(
      {.name = "nanopore.examples",
       .help = "Cut labelled windows of signal for nanopore.train_network",
       .parameters = {text("methylation", "tags",
                           "Which sites are modified: those that MM and ML say, all or none",
                           "tags|all|none")},
       .outputs = {{"examples", "examples.bin", "1.7 kB for each site"}, bio::kSkippedOutput},
       .run = write_examples});
}

}  // namespace ccsflow::nanopore
