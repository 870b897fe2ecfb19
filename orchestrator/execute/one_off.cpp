#include "execute/one_off.hpp"

#include "execute/job_builder.hpp"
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
      executor.submit({folder, "", capped(jobs[next].resources, machine)});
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

void Checks::answer(Expander& expander, Problems& problems) {
  const TaskGraph& graph = expander.graph();
  for (const Step& step : expander.workflow().steps) {
    if (!step.is_check || !expander.can_expand(step)) continue;
    const TaskId first = graph.task_count();
    problems.attempt([&] { expander.expand(step); });

    std::vector<Job> jobs;
    Strings new_questions;
    std::map<TaskId, std::string> questions;
    for (TaskId id = first; id < graph.task_count(); ++id) {
      const Task& task = graph.task(id);
      if (task.kind != Task::Kind::kReal) continue;
      Job job;
      problems.attempt(
          [&] { job = stage_job(*step.stage, task.stage_parameters(), catalog_.tools); });
      if (job.name.empty()) break;  // a tool is missing
      FieldDigest question;
      question.add(job.name);
      for (const auto& [name, value] : job.parameters) question.add(value);
      for (const auto& [name, list] : task.inputs) {
        for (const Member& member : graph.list(list).members) {
          question.add(name).add(job.inputs[name].emplace_back(member.name));
        }
      }
      if (!answers_.try_emplace(questions[id] = question.finish()).second) continue;
      jobs.push_back(std::move(job));
      new_questions.push_back(questions[id]);
    }

    if (!jobs.empty()) {
      Observer quiet;
      const std::vector<Record> records = run_jobs(jobs, TemporaryFolder().path(), quiet);
      for (std::size_t i = 0; i < records.size(); ++i) {
        for (const std::string& note : records[i].notes) observer_.note(note);
        answers_[new_questions[i]] = records[i];
      }
    }
    for (const auto& [id, question] : questions) {
      const Record& record = answers_[question];
      if (record.outcome == Outcome::kSucceeded) {
        expander.set_facts(id, record.metrics);
        continue;
      }
      problems.add(record.outcome == Outcome::kRefused
                       ? record.message
                       : fmt::format("check {} failed: {}", graph.task(id).name, record.message));
    }
  }
}

}  // namespace ccsflow
