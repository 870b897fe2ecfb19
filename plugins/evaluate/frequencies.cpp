#include "evaluate/frequencies.hpp"

#include <algorithm>
#include <cmath>

#include "lib/mods/site_rows.hpp"

namespace ccsflow::evaluate {
namespace {

using namespace bio;

/// So that equal shares stay equal, however they were summed, and tie in ranks.
float rounded_level(double level) { return static_cast<float>(std::round(level * 1e6) / 1e6); }

void join_strands(std::vector<Frequency>& sites, std::string_view bases) {
  const auto is_cpg = [&](std::size_t c) { return c < bases.size() && bases.substr(c, 2) == "CG"; };
  for (Frequency& site : sites) {
    if (site.maybe_g && site.position > 0 && is_cpg(site.position - 1)) --site.position;
  }
  std::erase_if(sites, [&](const Frequency& site) { return !is_cpg(site.position); });
  if (!std::ranges::is_sorted(sites, {}, &Frequency::position)) {
    std::ranges::sort(sites, {}, &Frequency::position);
  }
  std::vector<Frequency> joined;
  for (auto site = sites.begin(); site != sites.end();) {
    Frequency sum{site->position, 0, false, 0};
    double methylated = 0;
    for (; site != sites.end() && site->position == sum.position; ++site) {
      sum.total += site->total;
      methylated += double{site->level} * site->total;
    }
    sum.level = rounded_level(methylated / sum.total);
    joined.push_back(sum);
  }
  sites = std::move(joined);
}

double calls_of(const std::vector<Frequency>& sites) {
  double calls = 0;
  for (const Frequency& site : sites) calls += site.total;
  return calls;
}

}  // namespace

Frequencies::Frequencies(const fs::path& file, const Reference& reference) {
  decltype(contigs_) written;
  auto contig = written.end();
  for (SiteRows rows(file, SiteRows::Formats::kAny); const auto row = rows.next();) {
    if (contig == written.end() || contig->first != without_chr(row->contig)) {
      if (contig != written.end()) contig->second.shrink_to_fit();
      contig = written.try_emplace(std::string(without_chr(row->contig))).first;
    }
    contig->second.push_back(
        {row->position, row->total, row->maybe_g, static_cast<float>(row->level)});
  }
  double before = 0;
  double after = 0;
  for (int i = 0; i < reference.contig_count(); ++i) {
    const std::string name = reference.contig_name(i);
    contig = written.find(without_chr(name));
    if (contig == written.end()) continue;
    std::vector<Frequency>& sites = contigs_[name] = std::move(contig->second);
    before += calls_of(sites);
    join_strands(sites, reference.bases(name));
    after += calls_of(sites);
  }
  if (!written.empty() && before == 0) reject(file, "none of its contigs is in the reference");
  if (after < before / 2) {
    reject(file,
           "only {:.0f}% of its calls are at CpGs of the reference; is it for another genome?",
           100 * after / before);
  }
}

Frequencies Frequencies::truth_of(const Context& context, const Reference& reference) {
  Frequencies truth(context.input("truth"), reference);
  if (truth.contigs_.empty()) reject(context.input("truth"), "it holds no sites with coverage");
  return truth;
}

std::span<const Frequency> Frequencies::on(const std::string& contig) const {
  const auto found = contigs_.find(contig);
  return found == contigs_.end() ? std::span<const Frequency>() : found->second;
}

}  // namespace ccsflow::evaluate
