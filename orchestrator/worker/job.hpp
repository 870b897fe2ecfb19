#pragma once

// What the scheduler and a worker tell each other. Both messages are files in the task's folder, so
// they reach a cluster node as they reach a local process.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/digest.hpp"
#include "support/machine.hpp"

namespace ccsflow {

using StringMap = std::map<std::string, std::string>;

/// The files that ccsflow keeps in a task's folder.
namespace task_file {
inline constexpr const char* kJob = ".task.json";
inline constexpr const char* kRecord = ".result.json";
inline constexpr const char* kScript = ".command.sh";
inline constexpr const char* kRerun = ".command.run";
inline constexpr const char* kLog = ".command.log";
inline constexpr const char* kProgress = ".progress";
inline constexpr const char* kScratch = ".scratch";
inline constexpr const char* kInputs = ".in";
/// Marks an attempt that a cluster may still be running.
inline constexpr const char* kTicket = ".slurm";
inline constexpr const char* kCheckpointsSuffix = ".checkpoints";
}  // namespace task_file

/// Paths in a job are absolute, or relative to its folder when they lie in the work folder.
struct JobFile {
  std::string path;
  FileState state{};   ///< what the key was made from; an empty digest is not checked
  std::string link{};  ///< the name by which a script knows the file
};

struct Job {
  std::string name;
  std::string library{};  ///< empty for a shell step
  std::string stage{};
  StringMap parameters{};
  std::map<std::string, Strings> inputs{};
  std::vector<JobFile> files{};  ///< everything that the result depends on
  StringMap outputs{};
  std::map<std::string, Strings> tools{};  ///< the words that start each tool
  Resources resources{};
  bool gpu = false;
  std::string checkpoints{};  ///< shared by the attempts at one key
  std::string destination{};  ///< the folder takes this name once the task has succeeded
};

enum class Outcome { kSucceeded, kFailed, kRefused, kOutOfMemory, kOutOfTime, kStopped, kLost };

struct Usage {
  Millis started = 0;
  Millis finished = 0;
  Millis cpu = 0;
  std::uint64_t peak_resident = 0;
  std::uint64_t peak_virtual = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
};

/// An output's own file comes first, then those that travel with it.
struct OutputFile {
  std::string output;
  std::string file;
  FileState state;
  bool removed = false;  ///< deleted by cleanup, with its digest kept
};

struct Record {
  Outcome outcome = Outcome::kFailed;
  int exit_status = 0;
  std::string message{};
  std::vector<OutputFile> files{};
  Usage usage{};
  StringMap metrics{};
  Strings notes{};
};

struct Progress {
  double fraction = 0;
  std::uint64_t count = 0;
  std::string unit;
  Millis elapsed = 0;  ///< since the stage began
};

void write_job(const fs::path& folder, const Job& job);
Job read_job(const fs::path& folder);

std::string record_text(const Record& record);
std::optional<Record> parse_record(const std::string& text);
void write_record(const fs::path& folder, const Record& record);
/// Nothing if the record is absent or incomplete.
std::optional<Record> read_record(const fs::path& folder);

void write_progress(const fs::path& folder, const Progress& progress);
std::optional<Progress> read_progress(const fs::path& folder);

}  // namespace ccsflow
