#pragma once

#include <map>

#include "ccsflow/plugin.hpp"
#include "lib/base/text_file.hpp"

namespace ccsflow::bio {

inline constexpr Output kSkippedOutput{"skipped", "skipped.txt", "Reads left out, by reason"};

/// Counts what a stage leaves out, by reason.
class SkipCounts {
 public:
  void add(const std::string& reason, std::uint64_t count = 1) { counts_[reason] += count; }
  void add(const SkipCounts& other) {
    for (const auto& [reason, count] : other.counts_) add(reason, count);
  }

  std::string summary() const {
    std::string text;
    for (const auto& [reason, count] : counts_) {
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, reason);
    }
    return text;
  }

  void report(const Context& context) const {
    for (const auto& [reason, count] : counts_) context.metric("skipped: " + reason, count);
  }

  /// Also writes kSkippedOutput, which the results report shows: a line of `step`, reason and
  /// count for each reason.
  void save(const Context& context, std::string_view step) const {
    report(context);
    TextWriter out(context.output(kSkippedOutput.name));
    for (const auto& [reason, count] : counts_) out.print("{}\t{}\t{}\n", step, reason, count);
    out.close();
  }

 private:
  std::map<std::string, std::uint64_t> counts_;
};

}  // namespace ccsflow::bio
