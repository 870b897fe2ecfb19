#include "dmr/molecule_matrix.hpp"

#include <boost/random/uniform_int_distribution.hpp>
#include <random>

namespace ccsflow::dmr {
namespace {

using namespace bio;

/// A phase set while it is being read.
class MatrixBuilder {
 public:
  /// The first pass over the reads.
  void mark_sites(const PlacedRead& read) {
    if (called_.empty()) origin_ = read.start;
    called_.resize(std::max<std::size_t>(called_.size(), read.end - origin_));
    for (const PlacedCall& call : read.calls) called_[call.position - origin_] = true;
  }

  void list_sites() {
    for (std::uint32_t offset = 0; offset < called_.size(); ++offset) {
      if (called_[offset]) matrix_.positions.push_back(origin_ + offset);
    }
    called_ = {};
  }

  /// The second pass.
  void add(const PlacedRead& read) {
    const std::vector<std::uint32_t>& positions = matrix_.positions;
    const auto first = std::ranges::lower_bound(positions, read.calls.front().position);
    const auto last = std::ranges::lower_bound(positions, read.calls.back().position);
    MoleculeMatrix::Row row{static_cast<std::size_t>(first - positions.begin()),
                            std::vector<std::uint8_t>(static_cast<std::size_t>(last - first + 1))};
    auto site = first;
    for (const PlacedCall& call : read.calls) {
      while (*site < call.position) ++site;
      std::uint8_t& value = row.values[static_cast<std::size_t>(site - first)];
      const int own = std::max(int{call.likelihood}, 1);
      // The two strands of a duplex read are averaged.
      value = static_cast<std::uint8_t>(value == MoleculeMatrix::kNoCall ? own : (value + own) / 2);
    }
    const auto [molecule, fresh] =
        molecules_.try_emplace({read.molecule, read.haplotype}, labels_.size());
    if (fresh) labels_.push_back(read.haplotype);
    molecule_of_row_.push_back(molecule->second);
    matrix_.longest_row = std::max(matrix_.longest_row, row.values.size());
    matrix_.rows.push_back(std::move(row));
  }

  MoleculeMatrix finish(std::uint32_t phase_set, std::uint32_t seed) {
    const std::uint64_t some_molecule = molecules_.begin()->first.first;
    std::mt19937_64 random(some_molecule + seed);
    for (std::size_t labelling = 0; labelling < kLabellings; ++labelling) {
      for (std::size_t row = 0; row < matrix_.rows.size(); ++row) {
        matrix_.rows[row].on_first[labelling] = labels_[molecule_of_row_[row]] == 1;
      }
      // The standard leaves std::shuffle's order to each library; Boost's draws are the same
      // everywhere.
      for (std::size_t i = 1; i < labels_.size(); ++i) {
        std::swap(labels_[i],
                  labels_[boost::random::uniform_int_distribution<std::size_t>(0, i)(random)]);
      }
    }
    std::ranges::stable_sort(matrix_.rows, {}, &MoleculeMatrix::Row::first_site);
    matrix_.phase_set = phase_set;
    return std::move(matrix_);
  }

 private:
  std::uint32_t origin_ = 0;
  std::vector<bool> called_;
  MoleculeMatrix matrix_;
  std::map<std::pair<std::uint64_t, std::uint8_t>, std::size_t> molecules_;
  std::vector<std::uint8_t> labels_;
  std::vector<std::size_t> molecule_of_row_;
};

}  // namespace

std::span<const MoleculeMatrix::Row> MoleculeMatrix::rows_near(std::size_t first,
                                                               std::size_t end) const {
  return {
      std::ranges::lower_bound(rows, first - std::min(first, longest_row), {}, &Row::first_site),
      std::ranges::lower_bound(rows, end, {}, &Row::first_site)};
}

std::vector<MoleculeMatrix> molecule_matrices(const CallStore& store, const StoredContig& contig,
                                              std::uint32_t seed) {
  std::map<std::uint32_t, MatrixBuilder> sets;
  const auto pass = [&](void (MatrixBuilder::*take)(const PlacedRead&)) {
    store.for_each_read(contig, [&](const PlacedRead& read) {
      if (read.haplotype != 0 && !read.calls.empty()) (sets[read.phase_set].*take)(read);
    });
  };
  pass(&MatrixBuilder::mark_sites);
  for (auto& [phase_set, builder] : sets) builder.list_sites();
  pass(&MatrixBuilder::add);
  std::vector<MoleculeMatrix> matrices;
  for (auto& [phase_set, builder] : sets) matrices.push_back(builder.finish(phase_set, seed));
  return matrices;
}

}  // namespace ccsflow::dmr
