#include "store/history.hpp"

#include "support/error.hpp"
#include "support/json.hpp"

namespace ccsflow {

const RunRow& find_run(const std::vector<RunRow>& runs, const std::string& name) {
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    if (name == "last" || name == std::to_string(run->id)) return *run;
  }
  refuse("there is no run '{}'; 'ccsflow log' lists them", name);
}

std::map<std::string, double> History::step_durations(const std::string& workflow) {
  std::map<std::string, double> durations;
  database_.query(
      "SELECT step, avg(json_extract(record, '$.usage.finished') - json_extract(record, "
      "'$.usage.started')) FROM tasks"
      " WHERE status = ? AND run IN (SELECT id FROM runs WHERE workflow = ?) GROUP BY run, step "
      "ORDER BY run",
      {status::kCompleted, workflow}, [&](Columns row) {
        const std::string step = row.text();
        durations[step] = static_cast<double>(row.integer());
      });
  return durations;
}

void History::begin(RunRow& run) {
  database_.write(
      "UPDATE tasks SET status = ?2 WHERE status = ?1 AND run IN (SELECT id FROM runs WHERE status "
      "= ?1)",
      {status::kRunning, status::kAborted});
  database_.write("UPDATE runs SET status = ?2 WHERE status = ?1",
                  {status::kRunning, status::kAborted});
  database_.write("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
                  {run.workflow, run.subject, run.command, run.folder, run.outdir,
                   to_text(run.parameters), run.host, run.version, run.started, run.status});
  run.id = database_.last_id();
}

void History::end(const RunRow& run) {
  database_.write("UPDATE runs SET finished = ?, status = ? WHERE id = ?",
                  {run.finished, run.status, run.id});
}

void History::save(std::int64_t run, const TaskRow& task) {
  const bool own_record = task.status != status::kCached && task.status != status::kRunning;
  database_.write(
      "INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {run, task.id, task.name, task.step, task.key, task.status, task.attempt, task.reason,
       task.folder, task.native_id, task.submitted, task.resources.cpus,
       static_cast<std::int64_t>(task.resources.memory), task.resources.time,
       own_record ? record_text(task.record) : ""});
}

std::vector<RunRow> History::runs() {
  std::vector<RunRow> runs;
  database_.query("SELECT * FROM runs ORDER BY id", {}, [&](Columns row) {
    runs.push_back({row.integer(), row.text(), row.text(), row.text(), row.text(), row.text(),
                    Json::parse(row.text()).get<StringMap>(), row.text(), row.text(), row.integer(),
                    row.integer(), row.text()});
  });
  return runs;
}

std::vector<TaskRow> History::tasks(std::int64_t run) {
  std::vector<TaskRow> tasks;
  database_.query(
      "SELECT id, name, step, key, status, attempt, reason, folder, native_id, submitted, cpus, "
      "memory,"
      " time_limit, CASE status WHEN ?2 THEN results.record ELSE tasks.record END"
      " FROM tasks LEFT JOIN results USING (key) WHERE tasks.run = ?1 ORDER BY id",
      {run, status::kCached}, [&](Columns row) {
        tasks.push_back({row.integer(), row.text(), row.text(), row.text(), row.text(),
                         row.integer(), row.text(), row.text(), row.text(), row.integer(),
                         Resources{static_cast<int>(row.integer()),
                                   static_cast<std::uint64_t>(row.integer()), row.integer()},
                         parse_record(row.text()).value_or(Record{})});
      });
  return tasks;
}

Strings History::keys(std::int64_t run) {
  Strings keys;
  database_.query("SELECT key FROM tasks WHERE run = ?", {run},
                  [&](Columns row) { keys.push_back(row.text()); });
  return keys;
}

std::unordered_map<std::string, std::string> History::latest_keys() {
  std::unordered_map<std::string, std::string> keys;
  database_.query("SELECT name, key FROM tasks WHERE status IN (?, ?) ORDER BY run, id",
                  {status::kCompleted, status::kCached}, [&](Columns row) {
                    const std::string name = row.text();
                    keys[name] = row.text();
                  });
  return keys;
}

}  // namespace ccsflow
