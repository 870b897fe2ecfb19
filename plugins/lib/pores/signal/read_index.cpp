#include "lib/pores/signal/read_index.hpp"

#include <algorithm>
#include <istream>
#include <ostream>

namespace ccsflow::nanopore {

void ReadIndex::add(std::string_view name, std::uint64_t place) {
  entries_.push_back({std::hash<std::string_view>()(name), place});
}

void ReadIndex::sort() { std::ranges::sort(entries_); }

std::span<const ReadIndex::Entry> ReadIndex::find(std::string_view name) const {
  return std::ranges::equal_range(entries_, std::hash<std::string_view>()(name), {}, &Entry::hash);
}

void ReadIndex::save(std::ostream& out) const {
  out << entries_.size() << '\n';
  out.write(reinterpret_cast<const char*>(entries_.data()),
            static_cast<std::streamsize>(entries_.size() * sizeof(Entry)));
}

void ReadIndex::load(std::istream& in) {
  std::size_t count = 0;
  (in >> count).ignore();
  for (Entry entry{}; entries_.size() < count && in;) {
    in.read(reinterpret_cast<char*>(&entry), sizeof entry);
    entries_.push_back(entry);
  }
}

}  // namespace ccsflow::nanopore
