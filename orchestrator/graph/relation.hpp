#pragma once

#include <cstdint>
#include <limits>
#include <unordered_map>

#include "support/text.hpp"

namespace ccsflow {

using TaskId = std::uint32_t;
inline constexpr TaskId kNoTask = std::numeric_limits<TaskId>::max();

/// The value of a cell in a table that has not been written. No text equals it.
inline const std::string kUnknown(1, '\0');

/// A row of a table, or the scope of one task.
struct Row {
  /// The last two stand for all the rows that a task did not write.
  enum class Kind { kReal, kSkipped, kUnwritten };

  Strings values;
  Kind kind = Kind::kReal;
  TaskId writer = kNoTask;  ///< of an unwritten row
};

struct Relation {
  Strings dimensions;
  std::vector<Row> rows;

  /// The position of a dimension, or npos.
  std::size_t position(std::string_view dimension) const;
};

/// The distinct combinations of `dimensions`, in order of first appearance.
Relation project(const Relation& source, const Strings& dimensions);
/// Every pair of rows that agrees on the dimensions that both have.
Relation join(const Relation& left, const Relation& right);

/// Finds the rows of `source` that agree with a row of another relation. An unknown cell in the
/// source agrees with anything, so a gather never mistakes unwritten rows for none.
class Matcher {
 public:
  using Matches = std::vector<std::uint32_t>;

  Matcher(const Relation& source, const Strings& dimensions);

  /// Null if the answer depends on an unknown cell of `row`. Equal answers are the same object.
  const Matches* match(const Row& row);

 private:
  const Relation& source_;
  std::vector<std::size_t> in_source_;
  std::vector<std::size_t> in_row_;
  std::unordered_map<std::string, Matches> groups_;
  Matches wildcards_;
  std::unordered_map<std::string, Matches> with_wildcards_;
};

}  // namespace ccsflow
