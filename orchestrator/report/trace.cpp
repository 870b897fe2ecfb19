#include "report/trace.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ccsflow {

const Strings& trace_columns() {
  static const Strings columns = {"task_id",  "hash",      "native_id", "name",     "status",
                                  "exit",     "submit",    "duration",  "realtime", "%cpu",
                                  "peak_rss", "peak_vmem", "rchar",     "wchar"};
  return columns;
}

Strings trace_values(const TaskRow& task) {
  const Usage& usage = task.record.usage;
  // A cached task shows the run that made its result.
  const Millis submitted = task.status == status::kCached ? usage.started : task.submitted;
  const Millis real = usage.finished - usage.started;
  const bool ended = usage.finished > 0;
  const bool measured = usage.peak_resident > 0;
  const auto given = [](bool known, const std::string& text) { return known ? text : "-"; };
  std::string name = task.name;
  std::ranges::replace_if(
      name, [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, ' ');
  return {
      std::to_string(task.id),
      task.key.substr(0, 2) + "/" + task.key.substr(2, 6),
      given(!task.native_id.empty(), task.native_id),
      name,
      task.status,
      given(ended, std::to_string(task.record.exit_status)),
      fmt::format("{}.{:03}", format_time(submitted), submitted % 1000),
      given(ended, format_duration(usage.finished - std::min(submitted, usage.started))),
      given(ended, format_duration(real)),
      given(measured, fmt::format("{:.1f}%", 100.0 * static_cast<double>(usage.cpu) /
                                                 static_cast<double>(std::max<Millis>(real, 1)))),
      given(measured, format_bytes(usage.peak_resident)),
      given(usage.peak_virtual > 0, format_bytes(usage.peak_virtual)),
      given(measured, format_bytes(usage.bytes_read)),
      given(measured, format_bytes(usage.bytes_written))};
}

std::string trace_text(const std::vector<TaskRow>& tasks) {
  std::string text = fmt::format("{}\n", fmt::join(trace_columns(), "\t"));
  for (const TaskRow& task : tasks) {
    text += fmt::format("{}\n", fmt::join(trace_values(task), "\t"));
  }
  return text;
}

}  // namespace ccsflow
