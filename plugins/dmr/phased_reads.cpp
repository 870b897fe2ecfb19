#include "dmr/phased_reads.hpp"

#include <algorithm>
#include <boost/random/uniform_int_distribution.hpp>

namespace ccsflow::dmr {

void PhasedReads::add(std::string_view name, const bio::PlacedRead& read) {
  const auto [molecule, fresh] =
      molecules_.try_emplace(fmt::format("{}{}", read.haplotype, name), labels_.size());
  if (fresh) labels_.push_back(read.haplotype);
  Part& part = parts_.emplace_back(Part{read.start, molecule->second, {}});
  part.calls.reserve(read.calls.size());
  for (const bio::PlacedCall& call : read.calls) {
    part.calls.push_back(2 * call.position + (call.methylated() ? 1 : 0));
  }
  longest_ = std::max(longest_, read.end - part.start);
}

void PhasedReads::close() {
  molecules_ = {};
  const std::int64_t first = std::max<std::int64_t>(parts_.front().start, 0);
  std::vector<bool> called(static_cast<std::size_t>(parts_.back().start + longest_ - first + 1));
  for (const Part& part : parts_) {
    for (const std::uint32_t call : part.calls) {
      called[static_cast<std::size_t>(call / 2 - first)] = true;
    }
  }
  for (std::size_t i = 0; i < called.size(); ++i) {
    if (called[i]) {
      positions_.push_back(static_cast<std::uint32_t>(first) + static_cast<std::uint32_t>(i));
    }
  }
  for (Part& part : parts_) {
    auto site = std::ranges::lower_bound(positions_, std::max<std::int64_t>(part.start, 0));
    for (std::uint32_t& call : part.calls) {
      while (*site < call / 2) ++site;
      call = 2 * static_cast<std::uint32_t>(site - positions_.begin()) + call % 2;
    }
  }
}

Labels PhasedReads::shuffled_labels(std::mt19937_64& random) const {
  // The standard leaves std::shuffle's order to each library; Boost's draws are the same
  // everywhere.
  Labels labels = labels_;
  for (std::size_t i = 1; i < labels.size(); ++i) {
    std::swap(labels[i],
              labels[boost::random::uniform_int_distribution<std::size_t>(0, i)(random)]);
  }
  return labels;
}

std::vector<bio::PairedSite> PhasedReads::sites(const Labels& labels) const {
  std::vector<bio::PairedSite> sites;
  sites.reserve(positions_.size());
  for (const std::uint32_t position : positions_) sites.push_back({position, {}, {}});
  for (const Part& part : parts_) {
    const std::size_t group = labels[part.molecule] - 1U;
    for (const std::uint32_t call : part.calls) {
      ++sites[call / 2].total[group];
      sites[call / 2].methylated[group] += call % 2;
    }
  }
  return sites;
}

bio::ReadTest PhasedReads::test(const Labels& labels, std::int64_t first, std::int64_t last) const {
  const auto position = [this](std::uint32_t call) { return std::int64_t{positions_[call / 2]}; };
  std::vector<std::vector<bio::PlacedCall>> calls;
  std::vector<bio::ReadInRegion> reads;
  for (auto part = std::ranges::lower_bound(parts_, first - longest_, {}, &Part::start);
       part != parts_.end() && part->start <= last; ++part) {
    std::vector<bio::PlacedCall>& own = calls.emplace_back();
    for (auto call = std::ranges::lower_bound(part->calls, first, {}, position);
         call != part->calls.end() && position(*call) <= last; ++call) {
      own.push_back(
          {*call / 2, 0, *call % 2 != 0 ? bio::Outcome::kMethylated : bio::Outcome::kCanonical});
    }
    reads.push_back({part->molecule, labels[part->molecule], own});
  }
  return bio::test_reads(reads);
}

}  // namespace ccsflow::dmr
