#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "ccsflow/plugin.h"
#include "ccsflow/refusal.hpp"

namespace ccsflow {

/// What a running stage asks of the host. Safe to share between threads.
class Context {
 public:
  using Path = std::filesystem::path;

  explicit Context(const ccsflow_host* host) : host_(host) {}

  std::string text(const char* name) const { return declared(host_->parameter(host_, name), name); }
  std::int64_t integer(const char* name) const { return std::stoll(text(name)); }
  double number(const char* name) const { return std::stod(text(name)); }
  bool flag(const char* name) const { return text(name) == "true"; }

  Path input(const char* name) const { return declared(host_->input(host_, name, 0), name); }
  std::optional<Path> optional_input(const char* name) const {
    const char* path = host_->input(host_, name, 0);
    return path ? std::optional<Path>(path) : std::nullopt;
  }
  std::vector<Path> inputs(const char* name) const {
    std::vector<Path> paths;
    while (const char* path = host_->input(host_, name, paths.size())) paths.emplace_back(path);
    return paths;
  }
  Path output(const char* name) const { return declared(host_->output(host_, name), name); }
  Path scratch() const { return host_->scratch; }
  /// Holds what an earlier attempt at this very task left in it.
  Path checkpoints() const {
    std::filesystem::create_directories(host_->checkpoints);
    return host_->checkpoints;
  }
  int threads() const { return static_cast<int>(host_->threads); }
  std::uint64_t memory() const { return host_->memory; }

  void log(const std::string& line) const { host_->log(host_, CCSFLOW_LOG, line.c_str()); }
  /// Something that the user must see.
  void note(const std::string& line) const { host_->log(host_, CCSFLOW_NOTE, line.c_str()); }
  void progress(double fraction, std::uint64_t count, const char* unit) const {
    host_->progress(host_, fraction, count, unit);
  }
  void metric(const std::string& name, const std::string& value) const {
    host_->metric(host_, name.c_str(), value.c_str());
  }
  void metric(const std::string& name, std::uint64_t count) const {
    metric(name, std::to_string(count));
  }

  struct RunningTool {
    std::string name;
    std::int64_t handle;
  };

  RunningTool start_tool(const std::string& tool, const std::vector<std::string>& arguments,
                         int stdin_fd = -1, int stdout_fd = -1) const {
    std::vector<const char*> list;
    list.reserve(arguments.size() + 1);
    for (const std::string& argument : arguments) list.push_back(argument.c_str());
    list.push_back(nullptr);
    const std::int64_t handle =
        host_->start_tool(host_, tool.c_str(), list.data(), stdin_fd, stdout_fd);
    if (handle < 0) throw std::runtime_error("could not start " + tool);
    return {tool, handle};
  }

  /// Throws unless the tool succeeded. SIGKILL is how the kernel reclaims memory.
  void wait_tool(const RunningTool& tool) const {
    constexpr int kKilled = 128 + 9;
    const int status = host_->wait_tool(host_, tool.handle);
    if (status == kKilled) throw std::bad_alloc();
    if (status != 0) {
      throw std::runtime_error(tool.name + " ended with status " + std::to_string(status));
    }
  }

  void run_tool(const std::string& tool, const std::vector<std::string>& arguments) const {
    wait_tool(start_tool(tool, arguments));
  }

 private:
  static const char* declared(const char* value, const char* name) {
    if (!value) throw std::logic_error(std::string("the stage has nothing named ") + name);
    return value;
  }

  const ccsflow_host* host_;
};

}  // namespace ccsflow
