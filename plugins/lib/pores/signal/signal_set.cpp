#include "lib/pores/signal/signal_set.hpp"

#include <mutex>
#include <set>

#include "ccsflow/table.hpp"
#include "lib/base/parallel.hpp"

namespace ccsflow::nanopore {
namespace {

/// POD5 and FAST5 count only if there is nothing else, so that they get their message.
std::set<fs::path> signal_files_in(const fs::path& folder) {
  std::set<fs::path> readable;
  std::set<fs::path> unconverted;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink)) {
    const std::string suffix = folded(entry.path().extension().string());
    if (entry.is_directory() || entry.path().filename().string().starts_with('.')) continue;
    if (suffix == ".blow5" || suffix == ".slow5") readable.insert(entry);
    if (suffix == ".pod5" || suffix == ".fast5") unconverted.insert(entry);
  }
  if (readable.empty() && unconverted.empty()) bio::reject(folder, "it holds no SLOW5 or BLOW5");
  return readable.empty() ? unconverted : readable;
}

}  // namespace

SignalSet::SignalSet(const std::vector<fs::path>& paths) {
  for (const fs::path& path : paths) {
    for (const fs::path& file : fs::is_directory(path) ? signal_files_in(path) : std::set{path}) {
      files_.emplace_back(file);
      starts_.push_back(starts_.back() + fs::file_size(file));
    }
  }
}

std::size_t SignalSet::file_at(std::uint64_t place) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(starts_, place) - starts_.begin() - 1);
}

Signal SignalSet::read(std::uint64_t place) const {
  const std::size_t file = file_at(place);
  return files_.at(file).read(place - starts_[file]);
}

ReadIndex SignalSet::make_index(int threads) const {
  ReadIndex index;
  std::mutex mutex;
  bio::for_each_index(threads, files_.size(), [&](std::size_t file) {
    files_[file].scan([&](const std::string& read_id, std::uint64_t offset) {
      const std::scoped_lock lock(mutex);
      index.add(read_id, starts_[file] + offset);
    });
  });
  index.sort();
  const auto& entries = index.entries();
  for (std::size_t i = 1; i < entries.size(); ++i) {
    if (entries[i].hash != entries[i - 1].hash) continue;
    const std::string read_id = read(entries[i].place).read_id;
    if (read_id != read(entries[i - 1].place).read_id) continue;
    bio::reject(files_[file_at(entries[i].place)].path(), "the read {} is also earlier in {}",
                read_id, files_[file_at(entries[i - 1].place)].path().string());
  }
  return index;
}

std::optional<Signal> SignalSet::find(const ReadIndex& index, std::string_view read_id) const {
  for (const ReadIndex::Entry& entry : index.find(read_id)) {
    Signal signal = read(entry.place);
    if (signal.read_id == read_id) return signal;
  }
  return std::nullopt;
}

}  // namespace ccsflow::nanopore
