#include "tests/support/cohorts.hpp"

#include "lib/mods/store_writer.hpp"
#include "tests/support/molecules.hpp"

namespace ccsflow::test {

using bio::Outcome;
using bio::PlacedRead;

Population::Population(std::size_t autosomal_islands) {
  std::mt19937 random(7);
  add_contig("chr1", autosomal_islands, random);
  add_contig("chrX", std::max<std::size_t>(4, autosomal_islands / 6), random);
  add_contig("chrM", 0, random);
}

void Population::add_contig(const std::string& name, std::size_t count, std::mt19937& random) {
  Contig contig{name};
  const auto extend = [&](std::size_t length, std::size_t spacing,
                          std::optional<std::size_t> island) {
    contig.bases += random_genome(length - 1, spacing, random) + "A";
    contig.stretches.push_back({static_cast<std::uint32_t>(contig.bases.size()), island});
  };
  for (std::size_t i = 0; i <= count; ++i) {
    extend(2500, 100, {});
    extend(2500, 100, {});
    if (i == count) break;
    const std::int64_t start = std::ssize(contig.bases);
    extend(400 + random() % 1000, 11, islands.size());
    islands.push_back({name, start, std::ssize(contig.bases)});
  }
  for (std::size_t at = 0; (at = contig.bases.find("CG", at)) != std::string::npos; ++at) {
    contig.cpgs.push_back(static_cast<std::uint32_t>(at));
  }
  contigs_.push_back(std::move(contig));
}

std::array<double, 2> Population::levels_of(const Contig& contig, const Stretch& stretch,
                                            const Person& person, std::mt19937& random) {
  if (contig.name == "chrM") return {0, 0};
  std::array<double, 2> levels{0.85, 0.85};
  double spread = 0.25;  // of the log odds
  if (stretch.island) {
    const std::size_t kind = contig.name == "chr1" ? *stretch.island % 10 : 9;
    levels = {0.05, 0.05};
    if (kind == 0) levels[random() % 2] = 0.9;
    if (kind == 1 || kind == 2) levels = {0.4, 0.4};
    if (kind == 1) spread = 1;
    if (contig.name == "chrX" && person.female) levels[1] = 0.75;
    if (kind == 0 && person.changes.contains(*stretch.island)) std::ranges::sort(levels);
  }
  const double odds = std::exp(std::normal_distribution<double>(0, spread)(random));
  for (std::size_t haplotype = 0; haplotype < 2; ++haplotype) {
    double& level = levels[haplotype];
    level = level * odds / (level * odds + 1 - level);
    if (stretch.island && person.changes.contains(*stretch.island)) {
      level = std::clamp(level + person.changes.at(*stretch.island)[haplotype], 0.01, 0.99);
    }
  }
  return levels;
}

std::vector<PlacedRead> Population::reads_of(const Contig& contig, const Person& person) {
  std::seed_seq seed{person.seed, static_cast<unsigned>(contig.name.back())};
  std::mt19937 random(seed);
  const auto chance = [&](double p) { return static_cast<double>(random()) < p * 0x1p32; };
  std::vector<std::array<double, 2>> levels;
  for (const Stretch& stretch : contig.stretches) {
    levels.push_back(levels_of(contig, stretch, person, random));
  }
  const bool haploid = contig.name == "chrM" || (contig.name == "chrX" && !person.female);
  std::exponential_distribution<double> gap(person.depth / (haploid ? 2 : 1) / kReadLength);
  const auto length = static_cast<double>(contig.bases.size());
  std::vector<PlacedRead> reads;
  double start = 200 - kReadLength;
  while ((start += gap(random)) < length - 200) {
    const std::size_t haplotype = haploid ? 0 : random() % 2;
    PlacedRead read{random(), static_cast<std::uint32_t>(std::max(0.0, start)),
                    static_cast<std::uint32_t>(std::min(length, start + kReadLength))};
    if (person.phased && !haploid && chance(0.9)) {
      read.phase_set = 1;
      read.haplotype = static_cast<std::uint8_t>(haplotype + 1);
    }
    std::size_t stretch = 0;
    double own_level = -1;
    for (auto cpg = std::ranges::lower_bound(contig.cpgs, read.start);
         cpg != contig.cpgs.end() && *cpg + 1 < read.end; ++cpg) {
      for (; contig.stretches[stretch].end <= *cpg; ++stretch) own_level = -1;
      if (own_level < 0) {
        const double level = levels[stretch][haplotype];
        own_level = std::lerp(level, chance(level) ? 1.0 : 0.0, std::sqrt(person.coherence));
      }
      const bool methylated = chance(own_level) != chance(person.error_rate);
      read.calls.push_back({*cpg, static_cast<std::uint8_t>(methylated ? 250 : 5),
                            methylated ? Outcome::kMethylated : Outcome::kCanonical});
    }
    reads.push_back(std::move(read));
  }
  return reads;
}

void Population::write_fasta(const std::filesystem::path& path) const {
  bio::TextWriter out(path);
  for (const Contig& contig : contigs_) out.print(">{}\n{}\n", contig.name, contig.bases);
  out.close();
}

void Population::write_store(const std::filesystem::path& path, const Person& person) const {
  bio::StoreWriter out(path);
  for (const Contig& contig : contigs_) {
    out.start_contig(contig.name, std::ssize(contig.bases));
    for (const PlacedRead& read : reads_of(contig, person)) out.add(read);
  }
  out.close({}, {});
}

void Population::write_sam(const std::filesystem::path& path, const Person& person) const {
  bio::TextWriter out(path);
  out.write("@HD\tVN:1.6\tSO:coordinate\n");
  for (const Contig& contig : contigs_) {
    out.print("@SQ\tSN:{}\tLN:{}\n", contig.name, contig.bases.size());
  }
  for (const Contig& contig : contigs_) {
    std::array<std::string, 2> haplotypes{contig.bases, contig.bases};
    std::mt19937 random(person.seed);
    for (char& base : haplotypes[1]) {
      if (base == 'A' && random() % 175 == 0) base = 'T';
    }
    for (const PlacedRead& read : reads_of(contig, person)) {
      const auto likelihood = [&](int position) {
        const auto calls = bio::calls_in(read.calls, position, position + 1);
        return calls.empty() ? -1 : calls[0].likelihood;
      };
      out.write(Molecule{
          fmt::format("{}_{}", contig.name, read.molecule),
          static_cast<int>(read.start),
          haplotypes[read.haplotype == 2 ? 1 : 0].substr(read.start, read.end - read.start),
          false,
          {{"C+m?", likelihood}},
          read.haplotype == 0 ? "" : fmt::format("HP:i:{}\tPS:i:1", read.haplotype),
          contig.name}
                    .sam_line());
    }
  }
  out.close();
}

}  // namespace ccsflow::test
