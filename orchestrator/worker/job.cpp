#include "worker/job.hpp"

#include "support/error.hpp"
#include "support/json.hpp"

namespace ccsflow {

NLOHMANN_JSON_SERIALIZE_ENUM(Outcome, {{Outcome::kFailed, "failed"},
                                       {Outcome::kSucceeded, "succeeded"},
                                       {Outcome::kRefused, "refused"},
                                       {Outcome::kOutOfMemory, "out of memory"},
                                       {Outcome::kOutOfTime, "out of time"},
                                       {Outcome::kStopped, "stopped"},
                                       {Outcome::kLost, "lost"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileState, digest, stamp, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Resources, cpus, memory, time)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobFile, path, state, link)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Job, name, library, stage, parameters, inputs,
                                                files, outputs, tools, resources, gpu, checkpoints,
                                                destination)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Usage, started, finished, cpu, peak_resident, peak_virtual,
                                   bytes_read, bytes_written)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutputFile, output, file, state, removed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Record, outcome, exit_status, message, files, usage,
                                                metrics, notes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, fraction, count, unit, elapsed)

namespace {

constexpr int kFormatVersion = 1;

template <typename Message>
std::string message_text(const Message& message, int indent = -1) {
  Json json = message;
  json["format"] = kFormatVersion;
  return to_text(json, indent);
}

/// A message cut short is not valid JSON, which is what makes writing it in place safe.
template <typename Message>
std::optional<Message> parse_message(const std::string& text) {
  const Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) return std::nullopt;
  try {
    if (json.at("format") > kFormatVersion) refuse("the work folder is from a newer ccsflow");
    return json.get<Message>();
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

template <typename Message>
void write_message(const fs::path& path, const Message& message) {
  write_file(path, message_text(message, 1) + "\n");
}

template <typename Message>
std::optional<Message> read_message(const fs::path& path) {
  const auto text = try_read_file(path);
  return text ? parse_message<Message>(*text) : std::nullopt;
}

}  // namespace

std::string record_text(const Record& record) { return message_text(record); }

std::optional<Record> parse_record(const std::string& text) { return parse_message<Record>(text); }

void write_job(const fs::path& folder, const Job& job) {
  write_message(folder / task_file::kJob, job);
}

Job read_job(const fs::path& folder) {
  auto job = read_message<Job>(folder / task_file::kJob);
  if (!job) refuse("{} is not a task folder", folder.string());
  return std::move(*job);
}

void write_record(const fs::path& folder, const Record& record) {
  write_message(folder / task_file::kRecord, record);
}

std::optional<Record> read_record(const fs::path& folder) {
  return read_message<Record>(folder / task_file::kRecord);
}

void write_progress(const fs::path& folder, const Progress& progress) {
  write_message(folder / task_file::kProgress, progress);
}

std::optional<Progress> read_progress(const fs::path& folder) {
  return read_message<Progress>(folder / task_file::kProgress);
}

}  // namespace ccsflow
