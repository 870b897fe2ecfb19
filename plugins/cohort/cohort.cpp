#include "cohort/cohort.hpp"

#include <numeric>
#include <set>

#include "cohort/stages.hpp"
#include "lib/base/typed_text.hpp"

namespace ccsflow::cohort {
namespace {

std::map<std::string, std::string> stated_sexes(const Context& context) {
  std::map<std::string, std::string> sexes;
  for (const std::string& line : lines_of(context.text(kSexesParameter.name))) {
    const std::size_t tab = line.find('\t');
    const std::string sex = line.substr(tab + 1);
    if (sex != kFemale && sex != kMale) {
      throw Refusal("each line of 'sexes' must be a name, a tab, and female or male");
    }
    sexes[line.substr(0, tab)] = sex;
  }
  return sexes;
}

}  // namespace

std::vector<QcRow> described_samples(const Context& context) {
  std::vector<QcRow> rows = input_table<QcRow>(context, "samples").value_or(std::vector<QcRow>());
  const auto sexes = stated_sexes(context);
  for (QcRow& row : rows) {
    if (const auto stated = sexes.find(row.sample); stated != sexes.end()) row.sex = stated->second;
  }
  return rows;
}

void note_missing(const Context& context, std::string_view table) {
  if (!context.text(kMissingParameter.name).empty()) {
    context.note(fmt::format("{} lacks the samples whose tasks failed.", table));
  }
}

Cohort::Cohort(const Context& context, const std::vector<fs::path>& profiles)
    : threads_(context.threads()), tiles_(context.input(kTilesInput.name)) {
  std::map<std::string, QcRow> described;
  for (const auto& [name, sex] : stated_sexes(context)) {
    described[name] = {.sample = name, .sex = sex};
  }
  for (const QcRow& row : described_samples(context)) described[row.sample] = row;
  std::set<std::string> names;
  for (const fs::path& file : profiles) {
    const std::string& name = profiles_.emplace_back(file, tiles_).sample();
    if (!names.insert(name).second) reject(file, "it is a second profile of the sample {}", name);
    samples_.push_back(described.contains(name) ? described[name] : QcRow{.sample = name});
  }
}

bool Cohort::has_reads(std::size_t block) const {
  return !std::ranges::all_of(profiles_, [&](const Profile& p) { return p.is_empty(block); });
}

bool Cohort::covers(Chromosome chromosome) const {
  for (const Tiles::Contig& contig : tiles_.contigs()) {
    if (contig.chromosome != chromosome) continue;
    for (std::size_t tile = contig.tiles.first; tile < contig.tiles.end;) {
      const std::size_t block = tile / kBlockTiles;
      const TileRange range{tile, std::min(contig.tiles.end, tiles_.block(block).end)};
      for (const Profile& profile : profiles_) {
        if (!profile.is_empty(block) && !std::isnan(profile.levels({&range, 1})[0])) return true;
      }
      tile = range.end;
    }
  }
  return false;
}

Cohort::Blocks Cohort::read(std::size_t block) const {
  Blocks blocks;
  for (const Profile& profile : profiles_) blocks.push_back(profile.block(block));
  return blocks;
}

std::vector<std::size_t> Cohort::all_blocks() const {
  std::vector<std::size_t> blocks(tiles_.blocks());
  std::iota(blocks.begin(), blocks.end(), 0);
  return blocks;
}

std::vector<std::size_t> Cohort::some_blocks(std::size_t count) const {
  std::vector<std::size_t> blocks = all_blocks();
  std::erase_if(blocks, [&](std::size_t block) { return !has_reads(block); });
  if (blocks.size() <= count) return blocks;
  std::vector<std::size_t> some;
  for (std::size_t i = 0; i < count; ++i) some.push_back(blocks[i * blocks.size() / count]);
  return some;
}

}  // namespace ccsflow::cohort
