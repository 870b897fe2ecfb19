#pragma once

// The units in which samples are compared. They depend on the genome alone, so a sample is measured
// once, whatever cohort it is in.
//
// A tile is up to 8 CpGs in a row, with no gap over 1 kb. Window i is tile i with the next, or
// alone before a gap. So windows overlap by half, and any 24 close CpGs hold a whole one.

#include "cohort/block_file.hpp"
#include "lib/genome/intervals.hpp"

namespace ccsflow::cohort {

enum class Chromosome { kAutosome, kX, kY, kMitochondrion };
/// A name such as chrX_KI270880v1_alt counts as its chromosome.
Chromosome chromosome_of(std::string_view contig);

/// Tiles are numbered through the whole genome, and files hold them in blocks of this many.
inline constexpr std::size_t kBlockTiles = 1024;

struct TileRange {
  std::size_t first;
  std::size_t end;
};

class Tiles {
 public:
  struct Tile {
    std::uint32_t start;
    std::uint32_t end;  ///< after its last G
    std::uint32_t cpgs;
    std::uint32_t contig;
  };
  struct Contig {
    std::string name;
    std::int64_t length;
    TileRange tiles;
    Chromosome chromosome;
  };

  Tiles() = default;
  explicit Tiles(const fs::path& file);
  /// `bases` are in upper case.
  void add_contig(const std::string& name, std::string_view bases);
  void write(const fs::path& file) const;

  const std::vector<Contig>& contigs() const { return contigs_; }
  const Tile& operator[](std::size_t tile) const { return tiles_[tile]; }
  std::size_t blocks() const { return (tiles_.size() + kBlockTiles - 1) / kBlockTiles; }
  TileRange block(std::size_t index) const {
    return {index * kBlockTiles, std::min((index + 1) * kBlockTiles, tiles_.size())};
  }
  /// Equal for genomes with the same CpGs on contigs in the same order, whatever their names.
  const std::string& digest() const { return digest_; }

  TileRange window(std::size_t index) const;
  Chromosome chromosome(std::size_t tile) const { return contigs_[tiles_[tile].contig].chromosome; }
  Interval interval(TileRange range) const;
  std::int64_t cpgs(TileRange range) const;
  /// The window has enough CpGs that no one of them decides, and is not mitochondrial.
  bool is_testable(std::size_t index) const;
  /// Its CpGs are as close as in an island.
  bool is_dense(std::size_t index) const;

 private:
  std::vector<Contig> contigs_;
  std::vector<Tile> tiles_;
  std::string digest_;  ///< only once it has been read from a file
};

}  // namespace ccsflow::cohort
