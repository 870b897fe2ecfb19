#pragma once

#include "lib/base/parallel.hpp"
#include "lib/base/skip_counts.hpp"
#include "lib/genome/reference.hpp"
#include "lib/pores/chemistry.hpp"
#include "lib/pores/run_index.hpp"
#include "lib/pores/signal_read.hpp"
#include "lib/stage/interfaces.hpp"

namespace ccsflow::nanopore {

/// Puts what a ReadWalk needs before the stage's own inputs and parameters: signal, reads,
/// reference, table, base_table, index, min_mapq, batch and one_of_many.
Stage walking_stage(Stage stage);

/// Takes a stage through its reads with their signal, in bounded memory.
class ReadWalk {
 public:
  explicit ReadWalk(const Context& context)
      : ReadWalk(context, read_modified_table(context.input("table"))) {}
  ReadWalk(const Context& context, PoreTable table);

  const PoreTable& table() const { return table_; }
  const bio::Header& header() const { return reader_.header(); }
  const bio::SkipCounts& skipped() const { return skipped_; }
  /// Counts the bases of a hard-clipped record from the start of the read, as nanopolish does.
  void overlook_hard_clips() { overlook_hard_clips_ = true; }

  /// Calls `work(SignalRead&)` for each usable record, on the stage's threads. Then, on this thread
  /// and in the file's order, calls `consume(bam1_t&, std::optional<Result>&)` for every record,
  /// with what `work` returned or nothing if the record was skipped. Can be run once.
  template <typename Work, typename Consume>
  void run(const Work& work, const Consume& consume) {
    struct Chunk {
      std::vector<Item> items;
      std::vector<std::optional<std::invoke_result_t<Work, SignalRead&>>> results{};
    };
    bio::process_in_order(
        context_.threads(),
        [&] {
          Chunk chunk{next_items()};
          return chunk.items.empty() ? std::nullopt : std::optional(std::move(chunk));
        },
        [&](Chunk& chunk) {
          for (Item& item : chunk.items) {
            auto& result = chunk.results.emplace_back();
            if (attach_signal(item)) result = work(item.read);
            item.read = {std::move(item.read.record)};
          }
        },
        [&](Chunk& chunk) {
          for (std::size_t i = 0; i < chunk.items.size(); ++i) {
            count(chunk.items[i]);
            consume(*chunk.items[i].read.record, chunk.results[i]);
          }
        });
    finish();
  }

 private:
  struct Item {
    SignalRead read;
    const char* skipped = nullptr;
    std::optional<SignalFit::Outcome> outcome{};
  };

  std::vector<Item> next_items();
  /// Returns the reason to skip the record, or null.
  const char* attach_sequences(SignalRead& read);
  bool attach_signal(Item& item) const;
  void count(const Item& item);
  void finish() const;

  const Context& context_;
  PoreTable table_;
  PoreTable base_table_;
  bio::Reference reference_;
  std::unique_ptr<faidx_t, decltype(&fai_destroy)> fasta_;
  bio::BamReader reader_;
  RunIndex index_;
  FitTally tally_;
  std::int64_t min_mapq_;
  bool overlook_hard_clips_ = false;
  bio::SkipCounts skipped_;
  std::uint64_t used_ = 0;
};

}  // namespace ccsflow::nanopore
