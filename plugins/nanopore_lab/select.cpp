#include <map>
#include <unordered_map>

#include "lib/base/text_file.hpp"
#include "lib/genome/reference.hpp"
#include "lib/pores/inputs.hpp"
#include "lib/stage/interfaces.hpp"
#include "lib/stats/statistics.hpp"
#include "nanopore_lab/selection.hpp"
#include "nanopore_lab/site_kmers.hpp"
#include "nanopore_lab/stages.hpp"

namespace ccsflow::nanopore {
namespace {

using namespace bio;

using ContextCounts = std::map<std::string, std::int64_t>;

/// Over both strands.
ContextCounts count_contexts(const Reference& reference, const PoreTable& table) {
  std::unordered_map<std::string, std::int64_t> counts;
  const auto count_strand = [&](std::string bases) {
    const std::string marked = marked_bases(table.motif, std::move(bases));
    for (std::size_t at = marked.find('M'); at != std::string::npos;
         at = marked.find('M', at + 1)) {
      ++counts[std::string(site_context(marked, at, table.k))];
    }
  };
  for (int contig = 0; contig < reference.contig_count(); ++contig) {
    std::string bases = reference.bases(reference.contig_name(contig));
    count_strand(reverse_complement(bases));
    count_strand(std::move(bases));
  }
  counts.erase("");
  return {counts.begin(), counts.end()};
}

/// Numbers the k-mers that occur, and gives their ranks in `ranks`.
SelectionProblem problem_of(const ContextCounts& counts, const PoreTable& table,
                            std::vector<Rank>& ranks) {
  SelectionProblem problem;
  std::unordered_map<Rank, std::uint32_t> numbers;
  for (const auto& [letters, count] : counts) {
    std::vector<std::uint32_t> kmers;
    for (const Rank rank : table.ranks(letters)) {
      const auto [entry, added] = numbers.try_emplace(rank, ranks.size());
      if (added) ranks.push_back(rank);
      if (std::ranges::count(kmers, entry->second) == 0) kmers.push_back(entry->second);
    }
    problem.kinds.push_back({std::move(kmers), count});
  }
  problem.kmers = ranks.size();
  return problem;
}

void write_summary(const Context& context, const SelectionProblem& problem, const Selection& start,
                   const Solution& solution) {
  constexpr std::uint64_t kDraws = 20;
  double by_chance = 0;
  for (std::uint64_t draw = 0; draw < kDraws; ++draw) {
    by_chance += static_cast<double>(sites_kept(problem, random_selection(problem, draw))) / kDraws;
  }
  const auto kept = static_cast<double>(sites_kept(problem, solution.chosen));
  TextWriter out(context.output("summary"));
  const auto put = [&](const char* name, const auto& value) {
    out.print("{}\t{}\n", name, value);
    context.metric(name, fmt::to_string(value));
  };
  put("budget", problem.budget);
  put("sites", sites_kept(problem, Selection(problem.kmers, true)));
  put("sites kept", kept);
  put("sites kept by the warm start", sites_kept(problem, start));
  put("sites kept at random", decimal(by_chance));
  put("upper bound", solution.bound);
  put("gap", decimal(kept < solution.bound ? 1 - kept / solution.bound : 0));
  put("stopped by", kept >= solution.bound ? "proof" : solution.timed_out ? "time" : "nodes");
  out.close();
}

void select_kmers(const Context& context) {
  const PoreTable table = read_modified_table(context.input("table"));
  const ContextCounts counts =
      count_contexts(Reference(context.input("reference"), context.scratch()), table);
  if (counts.empty()) reject(context.input("reference"), "it has no {} sites", table.motif.plain);
  std::vector<Rank> ranks;
  SelectionProblem problem = problem_of(counts, table, ranks);
  problem.budget = static_cast<std::size_t>(static_cast<double>(table.modified_ranks().size()) *
                                            context.number("percent") / 100);
  if (problem.budget < table.k) {
    throw Refusal(
        fmt::format("--percent allows {} k-mers, and one site has {}", problem.budget, table.k));
  }
  const Selection start = searched_selection(problem, context.integer("swaps"),
                                             static_cast<std::uint64_t>(context.integer("seed")));
  const Solution solution = solve_selection(
      problem, start, {context.number("seconds"), static_cast<int>(context.integer("nodes"))});
  if (solution.timed_out) {
    context.note("the solver ran out of time, so a faster machine may give another result");
  }
  write_summary(context, problem, start, solution);

  std::vector<Rank> chosen;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    if (solution.chosen[i]) chosen.push_back(ranks[i]);
  }
  std::ranges::sort(chosen);
  write_kmer_list(context.output("kmers"), table, chosen);
  const SeenKmers seen(table, chosen);
  TextWriter out(context.output("contexts"));
  out.write("context\tsites\n");
  for (const auto& [letters, count] : counts) {
    if (seen.cover(letters)) out.print("{}\t{}\n", letters, count);
  }
  out.close();
}

}  // namespace

Stage select_stage() {
  return {
      .name = "nanopore.select",
      .help = "Choose a budget of modified k-mers that covers the most sites whole",
      .inputs = {kReferenceInput, kTableInput},
      .parameters = {number("percent", nullptr, "The budget, of all modified k-mers", "0", "100"),
                     integer("swaps", "20000", "Moves of the search for a warm start", "0"),
                     integer("nodes", "20", "The solver's limit in branches", "0", "1000000000"),
                     number("seconds", "60", "Its limit in CPU time", "0"), kLearningSeed},
      .outputs = {{"kmers", "kmers.txt", "The chosen k-mers, one a line"},
                  {"contexts", "contexts.tsv", "The sequences around the sites that they cover"},
                  {"summary", "selection.tsv", "Sites kept, against chance and the bound"}},
      .run = select_kmers};
}

}  // namespace ccsflow::nanopore
