#include "execute/publisher.hpp"

#include <csignal>

namespace ccsflow {
namespace {

/// Renames to NAME.LABEL, or NAME.LABEL-2 and so on, and returns the new path.
fs::path set_aside(const fs::path& path, const char* label) {
  fs::path aside = fmt::format("{}.{}", path.string(), label);
  for (int n = 2; fs::exists(fs::symlink_status(aside)); ++n) {
    aside = fmt::format("{}.{}-{}", path.string(), label, n);
  }
  fs::rename(path, aside);
  return aside;
}

}  // namespace

Publisher::Publisher(WorkFolder& work, fs::path outdir, Observer& observer)
    : work_(work), outdir_(std::move(outdir)), observer_(observer) {}

Publisher::~Publisher() = default;

template <typename Visit>
void Publisher::each_copy(const Task& task, const std::string& key, const Record& result,
                          const Visit& visit) {
  for (const auto& [output, name] : task.publish) {
    const OutputFile* main = nullptr;
    for (std::size_t i = 0; i < result.files.size(); ++i) {
      const OutputFile& file = result.files[i];
      if (file.output != output) continue;
      if (!main) main = &file;
      const fs::path target = outdir_ / (name + file.file.substr(main->file.size()));
      visit(Copy{work_.result_folder(key) / file.file,
                 target,
                 {file.state, key},
                 work_.provenance().file(target, Provenance::Role::kPublished)},
            i);
    }
  }
}

void Publisher::link(const Task& task, const std::string& key, Record& result) {
  each_copy(task, key, result, [&](Copy copy, std::size_t index) {
    try {
      carry_out(copy, true);
    } catch (const std::runtime_error&) {
      return;  // it is copied instead, and any lasting error is reported then
    }
    result.files[index].state = copy.after;
    record(copy);
  });
}

void Publisher::publish(const Task& task, const std::string& key, const Record& result) {
  each_copy(task, key, result, [&](Copy copy, std::size_t) {
    const std::scoped_lock lock(mutex_);
    queued_.push_back(std::move(copy));
  });
  if (task.publish.empty()) return;
  if (!thread_.joinable()) {
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  }
  changed_.notify_all();
}

void Publisher::withdraw(const Task& task) {
  for (const auto& [output, name] : task.publish) {
    const fs::path target = outdir_ / name;
    if (!fs::exists(target)) continue;
    // Its index, or its compressed copy, was published from the same result.
    const auto key_of = [&](const fs::path& file) {
      return work_.provenance().file(file, Provenance::Role::kPublished).value_or(KnownFile{}).key;
    };
    const std::string key = key_of(target);
    const std::vector<fs::path> neighbours(fs::directory_iterator(target.parent_path()), {});
    for (const fs::path& file : neighbours) {
      if (file.native().starts_with(target.native() + ".") && !key.empty() && key_of(file) == key) {
        set_aside(file, "outdated");
      }
    }
    observer_.note(fmt::format("{} has no result in this run; the earlier one is now {}", task.name,
                               set_aside(target, "outdated").string()));
  }
}

void Publisher::carry_out(Copy& copy, bool by_link) {
  const FileState known = copy.before ? copy.before->state : FileState{};
  const auto present = refresh(copy.target, known);
  const bool right = present && present->digest == copy.wanted.state.digest;
  if (right && !by_link) {
    copy.after = *present;
    return;
  }
  fs::create_directories(copy.target.parent_path());
  const fs::path draft =
      copy.target.parent_path() / ("." + copy.target.filename().string() + ".part");
  try {
    fs::remove_all(draft);
    if (!by_link) {
      copy_tree(copy.source, draft);
      flush_to_disk(draft);
    }
    if (refresh(copy.source, copy.wanted.state).value_or(FileState{}).digest !=
        copy.wanted.state.digest) {
      throw std::runtime_error(copy.source.string() + " was changed during the run");
    }
    if (by_link) fs::create_hard_link(copy.source, draft);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(draft, ignored);
    throw;
  }
  if (present && !right && present->digest != known.digest) {
    copy.note =
        fmt::format("{} is not as this work folder published it; it is kept as {}",
                    copy.target.string(), set_aside(copy.target, "replaced").filename().string());
  }
  move_over(draft, copy.target);
  copy.after = stat_file(copy.target).value();
  copy.after.digest = copy.wanted.state.digest;
}

void Publisher::serve(const std::stop_token& stop) {
  sigset_t all;
  sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !queued_.empty(); }) && !stop.stop_requested()) {
    Copy copy = std::move(queued_.front());
    lock.unlock();
    try {
      carry_out(copy, false);
    } catch (const std::exception& error) {
      copy.error = error.what();
    }
    lock.lock();
    queued_.pop_front();
    done_.push_back(std::move(copy));
    if (queued_.empty()) changed_.notify_all();
  }
}

void Publisher::collect(bool all) {
  std::unique_lock lock(mutex_);
  if (all) changed_.wait(lock, [this] { return queued_.empty(); });
  const std::vector<Copy> copies = std::exchange(done_, {});
  lock.unlock();
  for (const Copy& copy : copies) record(copy);
}

void Publisher::record(const Copy& copy) {
  if (!copy.note.empty()) observer_.note(copy.note);
  if (!copy.error.empty()) {
    observer_.note(fmt::format("Could not publish {}: {}", copy.target.string(), copy.error));
    failed_ = true;
    return;
  }
  published_[copy.target] = copy.after;
  if (copy.before && copy.before->state.stamp == copy.after.stamp &&
      copy.before->key == copy.wanted.key) {
    return;
  }
  work_.provenance().save_file(copy.target, Provenance::Role::kPublished,
                               {copy.after, copy.wanted.key});
}

}  // namespace ccsflow
