#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <string_view>
#include <vector>

namespace ccsflow::nanopore {

/// Where reads are in a file, in 16 bytes for each. Only a hash of the name is kept, so whoever
/// follows an entry must compare the name that is there.
class ReadIndex {
 public:
  struct Entry {
    std::uint64_t hash;
    std::uint64_t place;

    auto operator<=>(const Entry&) const = default;
  };

  void add(std::string_view name, std::uint64_t place);
  /// Must come between adding and finding.
  void sort();
  std::span<const Entry> find(std::string_view name) const;
  const std::vector<Entry>& entries() const { return entries_; }

  void save(std::ostream& out) const;
  /// Fails the stream if it ends early.
  void load(std::istream& in);

 private:
  std::vector<Entry> entries_;
};

}  // namespace ccsflow::nanopore
