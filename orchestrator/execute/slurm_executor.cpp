#include "execute/slurm_executor.hpp"

#include <sstream>
#include <thread>

#include "support/error.hpp"

namespace ccsflow {
namespace {

constexpr std::size_t kLargestArray = 1000;  // Slurm's default limit

std::pair<std::string, std::size_t> read_ticket(const fs::path& folder) {
  std::pair<std::string, std::size_t> ticket;
  std::istringstream(try_read_file(folder / task_file::kTicket).value_or("")) >> ticket.first >>
      ticket.second;
  return ticket;
}

/// Asks a few times, in case the controller is restarting.
template <typename Question>
auto insist(const Question& question) {
  constexpr int kTries = 4;
  auto answer = question();
  for (int attempt = 1; !answer && attempt < kTries; ++attempt) {
    std::this_thread::sleep_for(std::chrono::seconds(attempt));
    answer = question();
  }
  return answer;
}

/// Listing a folder makes NFS drop what it has cached about it.
void refresh_listing(const fs::path& folder) {
  std::error_code absent;
  const fs::directory_iterator listing(folder, absent);
}

bool has_succeeded(const Submission& task) {
  return !fs::exists(task.folder) && read_record(task.destination).has_value();
}

}  // namespace

SlurmExecutor::SlurmExecutor(slurm::Settings settings, const Resources& limit, fs::path attempts,
                             Observer& observer)
    : settings_(std::move(settings)), attempts_(std::move(attempts)), observer_(observer) {
  const auto largest = insist([&] { return slurm::query_limits(settings_); });
  if (!largest) refuse("Slurm's controller does not answer sinfo");
  limit_ = capped(*largest, limit);
}

std::vector<fs::path> SlurmExecutor::survivors() {
  std::vector<fs::path> folders;
  for (const auto& entry : fs::directory_iterator(attempts_)) {
    if (fs::exists(entry.path() / task_file::kTicket)) folders.push_back(entry.path());
  }
  const auto queue = folders.empty() ? std::nullopt : insist(slurm::query_queue);
  std::erase_if(folders, [&](const fs::path& folder) {
    if (!queue) return false;
    const auto job = queue->find(read_ticket(folder));
    const bool over = job == queue->end() || !job->second.active();
    if (over) fs::remove(folder / task_file::kTicket);
    return over;
  });
  return folders;
}

void SlurmExecutor::adopt(const Submission& submission) {
  const auto [name, index] = read_ticket(submission.folder);
  // With no ticket left, the job has just finished, or else a poll will find it lost.
  jobs_.emplace(submission.folder, Tracked{submission, name.empty() ? "gone" : name, index});
}

void SlurmExecutor::accept(Tracked& job, const std::string& id) {
  if (std::exchange(job.id, id) != id) {
    reports_.push_back({job.submission.folder, Report::Kind::kAccepted, id});
  }
}

void SlurmExecutor::end(const Tracked& job, Record seen, bool certain) {
  const fs::path folder = job.submission.folder;
  std::error_code moved;
  fs::remove(folder / task_file::kTicket, moved);
  reports_.push_back({.folder = folder, .seen = std::move(seen), .certain = certain});
  jobs_.erase(folder);
}

void SlurmExecutor::lost_contact(bool lost) {
  if (lost && !unreachable_) {
    observer_.note("Slurm does not answer, or takes no more jobs for now; waiting for it.");
  }
  unreachable_ = lost;
}

void SlurmExecutor::submit_together(const std::vector<Tracked*>& jobs) {
  const Submission& first = jobs[0]->submission;
  const std::string name =
      fmt::format("ccsflow-{}-{}", first.step,
                  digest_of(first.folder.native() + std::to_string(now())).substr(0, 12));
  std::vector<Submission> tasks;
  for (Tracked* job : jobs) {
    job->name = name;
    job->index = tasks.size();
    job->submitted = now();
    write_file(job->submission.folder / task_file::kTicket,
               fmt::format("{} {}\n", name, job->index));
    tasks.push_back(job->submission);
  }
  const slurm::Answer answer = slurm::submit(name, tasks, settings_);
  lost_contact(answer.kind == slurm::Answer::Kind::kUnclear);
  for (Tracked* job : jobs) {
    if (answer.kind == slurm::Answer::Kind::kAccepted) {
      accept(*job, jobs.size() > 1 ? fmt::format("{}_{}", answer.text, job->index) : answer.text);
    }
    if (answer.kind == slurm::Answer::Kind::kRejected) {
      end(*job, {.outcome = Outcome::kRefused, .message = answer.text}, true);
    }
  }
}

void SlurmExecutor::submit_new() {
  std::map<std::tuple<std::string, int, std::uint64_t, Millis>, std::vector<Tracked*>> groups;
  for (auto& [folder, job] : jobs_) {
    const Resources& needs = job.submission.resources;
    auto& group = groups[{job.submission.step, needs.cpus, needs.memory, needs.time}];
    if (job.name.empty() && group.size() < kLargestArray) group.push_back(&job);
  }
  for (const auto& [needs, jobs] : groups) {
    if (!jobs.empty() && !unreachable_) submit_together(jobs);
  }
}

void SlurmExecutor::settle(Tracked& job, const std::string& state) {
  refresh_listing(attempts_);
  refresh_listing(job.submission.folder);
  refresh_listing(job.submission.destination.parent_path());
  if (job.ended == 0) job.ended = now();
  if (has_succeeded(job.submission)) return end(job, {}, false);
  if (const auto verdict = state.empty() ? std::nullopt : slurm::verdict(state)) {
    return end(job, *verdict, true);
  }
  const auto record = read_record(job.submission.folder);
  // A worker that did not exit with 0 moves no folder, so only its record can still be on the way.
  const Millis patience =
      state == "FAILED" ? settings_.exit_read_timeout / 3 : settings_.exit_read_timeout;
  if ((record && record->outcome != Outcome::kSucceeded) || now() - job.ended >= patience) {
    end(job, {.outcome = Outcome::kLost, .message = "its job ended without leaving a result"},
        false);
  }
}

void SlurmExecutor::poll() {
  const auto queue = slurm::query_queue();
  last_poll_ = now();
  lost_contact(!queue);
  if (!queue) return;
  std::map<fs::path, std::string> ended;
  Strings vanished;
  for (auto& [folder, job] : jobs_) {
    const auto status = queue->find({job.name, job.index});
    if (status != queue->end()) {
      accept(job, status->second.id);
      if (!status->second.active()) ended[folder] = status->second.state;
    } else if (!job.id.empty() || (job.submitted == 0 && !job.name.empty())) {
      ended[folder] = "";
      if (!job.id.empty()) vanished.push_back(job.id);
    } else if (now() - job.submitted >= 2 * settings_.poll_interval) {
      job.name.clear();  // sbatch's answer was unclear, and Slurm has no such job
    }
  }
  StringMap accounted = slurm::query_accounting(vanished);
  for (const auto& [folder, state] : ended) {
    Tracked& job = jobs_.at(folder);
    const slurm::JobStatus late{job.id, accounted[job.id]};
    settle(job, state.empty() && !late.active() ? late.state : state);
  }
}

std::vector<Report> SlurmExecutor::wait(Millis timeout) {
  signals_.wait(0);
  if (!interrupted()) submit_new();
  // Slurm's own commands are children too, and their ends are no news.
  for (const Millis until = now() + std::min(timeout, settings_.poll_interval);
       reports_.empty() && !interrupted() && now() < until;) {
    signals_.wait(std::clamp<Millis>(until - now(), 0, timeout));
  }
  std::vector<const Tracked*> succeeded;
  for (const auto& [folder, job] : jobs_) {
    if (!job.name.empty() && has_succeeded(job.submission)) succeeded.push_back(&job);
  }
  for (const Tracked* job : succeeded) end(*job, {}, false);
  if (!jobs_.empty() && !interrupted() && now() - last_poll_ >= settings_.poll_interval) poll();
  return std::exchange(reports_, {});
}

void SlurmExecutor::stop_all() {
  const bool cancelled = insist([&] {
    const auto queue = slurm::query_queue();
    Strings ids;
    for (const auto& [folder, job] : jobs_) {
      const auto status =
          queue ? queue->find({job.name, job.index}) : slurm::Queue::const_iterator();
      if (queue && status != queue->end() && status->second.active()) {
        ids.push_back(status->second.id);
      }
    }
    return queue && slurm::cancel(ids);
  });
  if (!cancelled) {
    observer_.note(
        "Slurm does not answer, so its jobs were not cancelled. The same command adopts them.");
  }
  for (const auto& [folder, job] : std::exchange(jobs_, {})) {
    std::error_code moved;
    if (cancelled) fs::remove(folder / task_file::kTicket, moved);
    reports_.push_back(
        {.folder = folder, .seen = {.outcome = Outcome::kStopped, .message = "stopped"}});
  }
}

}  // namespace ccsflow
