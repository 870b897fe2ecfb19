#include "execute/one_off.hpp"

#include "execute/local_executor.hpp"

namespace ccsflow {

std::vector<Record> run_jobs(const std::vector<Job>& jobs, const fs::path& parent,
                             Observer& observer) {
  constexpr Millis kTick = 500;
  const Resources machine = available_resources();
  LocalExecutor executor(machine);
  std::vector<Record> records(jobs.size());
  Snapshot snapshot{.known = jobs.size()};
  for (std::size_t next = 0; snapshot.completed < jobs.size();) {
    for (; next < jobs.size() && executor.has_room(capped(jobs[next].resources, machine)); ++next) {
      const fs::path folder = parent / std::to_string(next);
      fs::create_directory(folder);
      write_job(folder, jobs[next]);
      executor.submit({folder, {}, capped(jobs[next].resources, machine)});
      snapshot.running.push_back({jobs[next].name, folder, now()});
    }
    for (const Report& report : executor.wait(kTick)) {
      if (report.kind != Report::Kind::kEnded) continue;
      records[std::stoul(report.folder.filename())] =
          read_record(report.folder).value_or(report.seen);
      std::erase_if(snapshot.running,
                    [&](const RunningTask& task) { return task.folder == report.folder; });
      ++snapshot.completed;
    }
    if (executor.interrupted()) throw std::runtime_error("interrupted");
    observer.update(snapshot);
  }
  return records;
}

}  // namespace ccsflow
