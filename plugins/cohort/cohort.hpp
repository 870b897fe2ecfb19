#pragma once

#include "cohort/profile.hpp"
#include "lib/base/parallel.hpp"
#include "lib/tables/cohort_tables.hpp"

namespace ccsflow::cohort {

inline constexpr const char* kFemale = "female";
inline constexpr const char* kMale = "male";

/// The rows of a stage's input "samples", with the sexes of its parameter "sexes".
std::vector<QcRow> described_samples(const Context& context);

/// Says so if the parameter "missing_list" has any tasks. A note of a step that gathers samples
/// reaches each one's page, so it names no sample but the one that it is about.
void note_missing(const Context& context, std::string_view table);

/// The profiles of many samples, of which only a block at a time is in memory.
class Cohort {
 public:
  /// One block of each sample.
  using Blocks = std::vector<ProfileBlock>;

  /// Also reads the stage's input "tiles", and described_samples().
  Cohort(const Context& context, const std::vector<fs::path>& profiles);

  const Tiles& tiles() const { return tiles_; }
  std::size_t size() const { return profiles_.size(); }
  const Profile& profile(std::size_t sample) const { return profiles_[sample]; }
  const QcRow& sample(std::size_t index) const { return samples_[index]; }
  /// Whether any sample has reads on such a chromosome.
  bool covers(Chromosome chromosome) const;

  std::vector<std::size_t> all_blocks() const;
  /// At most `count` of those that have reads, evenly spaced.
  std::vector<std::size_t> some_blocks(std::size_t count) const;

  /// Calls `work(block, blocks)` on several threads, and `take` with each result, in order.
  template <typename Work, typename Take>
  void for_each_block(const std::vector<std::size_t>& blocks, const Work& work,
                      const Take& take) const {
    using Item = std::pair<std::size_t, std::invoke_result_t<Work, std::size_t, const Blocks&>>;
    auto next = blocks.begin();
    process_in_order(
        threads_,
        [&] { return next == blocks.end() ? std::nullopt : std::optional(Item(*next++, {})); },
        [&](Item& item) {
          if (has_reads(item.first)) item.second = work(item.first, read(item.first));
        },
        [&](Item& item) { take(item.second); });
  }

 private:
  bool has_reads(std::size_t block) const;
  Blocks read(std::size_t block) const;

  int threads_;
  Tiles tiles_;
  std::vector<Profile> profiles_;
  std::vector<QcRow> samples_;
};

/// Enough of a genome to learn what is typical of it: about 130,000 windows.
inline constexpr std::size_t kTypicalBlocks = 128;

}  // namespace ccsflow::cohort
