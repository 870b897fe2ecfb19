#include "cohort/tiles.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "cohort/stages.hpp"
#include "lib/genome/reference.hpp"
#include "lib/stage/interfaces.hpp"

namespace ccsflow::cohort {
namespace {

// Saved backgrounds rest on these two.
constexpr std::uint32_t kTileCpgs = 8;
constexpr std::uint32_t kMaxGap = 1000;

constexpr Format kTilesFormat{"file of tiles", 1};

void make_tiles(const Context& context) {
  const Reference reference(context.input("reference"), context.scratch());
  Tiles tiles;
  for (int contig = 0; contig < reference.contig_count(); ++contig) {
    const std::string name = reference.contig_name(contig);
    tiles.add_contig(name, reference.bases(name));
  }
  tiles.write(context.output("tiles"));
}

}  // namespace

Chromosome chromosome_of(std::string_view contig) {
  const std::string_view bare = without_chr(contig);
  const std::string_view name = bare.substr(0, bare.find('_'));
  if (name == "X") return Chromosome::kX;
  if (name == "Y") return Chromosome::kY;
  return is_sex_or_mitochondrial(name) ? Chromosome::kMitochondrion : Chromosome::kAutosome;
}

Tiles::Tiles(const fs::path& file) {
  const BlockReader in(file, kTilesFormat);
  std::size_t count = 0;
  for (const HeaderLine& line : in.lines("contig", 3)) {
    const std::size_t first = count;
    count += static_cast<std::size_t>(in.number(line[2]));
    contigs_.push_back({line[0],
                        static_cast<std::int64_t>(in.number(line[1])),
                        {first, count},
                        chromosome_of(line[0])});
  }
  // In a genome with Roman numerals, X is the tenth autosome.
  if (std::ranges::any_of(contigs_, [](const Contig& c) { return without_chr(c.name) == "IX"; })) {
    for (Contig& contig : contigs_) {
      if (contig.chromosome == Chromosome::kX) contig.chromosome = Chromosome::kAutosome;
    }
  }
  in.expect(in.blocks() == 1);
  tiles_ = in.read<Tile>(0, count);
  in.expect(tiles_.size() == count);
  digest_ = fmt::format("{:016x}", XXH64(tiles_.data(), std::span(tiles_).size_bytes(), 0));
}

void Tiles::add_contig(const std::string& name, std::string_view bases) {
  const std::size_t first = tiles_.size();
  for (std::size_t at = 0; (at = bases.find("CG", at)) != bases.npos; at += 2) {
    const auto position = static_cast<std::uint32_t>(at);
    if (tiles_.size() == first || tiles_.back().cpgs == kTileCpgs ||
        position - tiles_.back().end > kMaxGap) {
      tiles_.push_back({position, 0, 0, static_cast<std::uint32_t>(contigs_.size())});
    }
    tiles_.back().end = position + 2;
    ++tiles_.back().cpgs;
  }
  contigs_.push_back({name, std::ssize(bases), {first, tiles_.size()}, chromosome_of(name)});
}

void Tiles::write(const fs::path& file) const {
  BlockWriter out(file, kTilesFormat);
  out.add(tiles_);
  std::vector<HeaderLine> header;
  for (const Contig& contig : contigs_) {
    header.push_back({"contig", contig.name, std::to_string(contig.length),
                      std::to_string(contig.tiles.end - contig.tiles.first)});
  }
  out.close(header);
}

TileRange Tiles::window(std::size_t index) const {
  const std::size_t next = index + 1;
  const bool joined = next < tiles_.size() && tiles_[next].contig == tiles_[index].contig &&
                      tiles_[next].start - tiles_[index].end <= kMaxGap;
  return {index, joined ? next + 1 : next};
}

Interval Tiles::interval(TileRange range) const {
  const Tile& first = tiles_[range.first];
  return {contigs_[first.contig].name, first.start, tiles_[range.end - 1].end};
}

std::int64_t Tiles::cpgs(TileRange range) const {
  std::int64_t count = 0;
  for (std::size_t tile = range.first; tile < range.end; ++tile) count += tiles_[tile].cpgs;
  return count;
}

bool Tiles::is_testable(std::size_t index) const {
  return cpgs(window(index)) >= kTileCpgs && chromosome(index) != Chromosome::kMitochondrion;
}

bool Tiles::is_dense(std::size_t index) const {
  constexpr std::int64_t kMaxSpacing = 25;  // about 11 in a human island, and 100 in the genome
  const TileRange range = window(index);
  return tiles_[range.end - 1].end - tiles_[index].start <= kMaxSpacing * cpgs(range);
}

Stage tiles_stage() {
  return {.name = "tiles",
          .help = "Divide a genome's CpGs into the windows in which samples are compared",
          .inputs = {kReferenceInput},
          .outputs = {{"tiles", "genome.tiles", "For the other stages"}},
          .run = make_tiles};
}

}  // namespace ccsflow::cohort
