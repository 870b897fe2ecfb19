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

void Checks::answer(Expander& expander) {
  const TaskGraph& graph = expander.graph();
  Problems problems;
  std::set<std::string> unanswered;
  for (const Step& step : expander.workflow().steps) {
    if (!step.is_check) continue;
    const bool ready = std::ranges::none_of(step.needed_steps,
                                            [&](auto& name) { return unanswered.contains(name); });
    const TaskId first = graph.task_count();
    if (ready) problems.attempt([&] { expander.expand(step); });
    if (!expander.expansion(step)) {
      unanswered.insert(step.name);
      continue;
    }

    std::vector<Job> jobs;
    Strings new_questions;
    std::map<TaskId, std::string> questions;
    for (TaskId id = first; id < graph.task_count(); ++id) {
      const Task& task = graph.task(id);
      if (task.kind != Task::Kind::kReal) continue;
      Job job = stage_job(*step.stage, task.stage_parameters(), catalog_.tools);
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
      expander.set_facts(id, record.metrics);
      if (record.outcome == Outcome::kSucceeded) continue;
      unanswered.insert(step.name);
      problems.add(record.outcome == Outcome::kRefused
                       ? record.message
                       : fmt::format("check {} failed: {}", graph.task(id).name, record.message));
    }
  }
  problems.raise();
}

}  // namespace ccsflow
