#pragma once

// The C++ layer over the plugin ABI. Describe stages with Stage and export them with
// CCSFLOW_PLUGIN("what the plugin does", first_stage(), second_stage()).

#include <string_view>
#include <utility>
#include <vector>

#include "ccsflow/context.hpp"

namespace ccsflow {

using Parameter = ccsflow_parameter;
using Input = ccsflow_input;
using Output = ccsflow_output;

// A null `fallback` makes the parameter required.
constexpr Parameter text(const char* name, const char* fallback, const char* help,
                         const char* choices = nullptr) {
  return {name, CCSFLOW_STRING, fallback, help, choices, nullptr, nullptr};
}
constexpr Parameter integer(const char* name, const char* fallback, const char* help,
                            const char* minimum = nullptr, const char* maximum = nullptr) {
  return {name, CCSFLOW_INTEGER, fallback, help, nullptr, minimum, maximum};
}
constexpr Parameter number(const char* name, const char* fallback, const char* help,
                           const char* minimum = nullptr, const char* maximum = nullptr) {
  return {name, CCSFLOW_NUMBER, fallback, help, nullptr, minimum, maximum};
}
constexpr Parameter flag(const char* name, const char* help) {
  return {name, CCSFLOW_BOOLEAN, "false", help, nullptr, nullptr, nullptr};
}

constexpr Input file(const char* name, const char* help) {
  return {name, help, 0, nullptr, nullptr};
}
constexpr Input files(const char* name, const char* help) {
  return {name, help, CCSFLOW_LIST, nullptr, nullptr};
}
constexpr Input optional_file(const char* name, const char* help, const char* asset = nullptr,
                              const char* asset_when = nullptr) {
  return {name, help, CCSFLOW_OPTIONAL, asset, asset_when};
}

struct Stage {
  const char* name = nullptr;
  const char* help = nullptr;
  std::vector<Input> inputs{};
  std::vector<Parameter> parameters{};
  std::vector<Output> outputs{};
  std::vector<const char*> tools{};
  /// Throw Refusal for bad input, and any other exception for a failure.
  void (*run)(const Context&) = nullptr;
  /// A sentence for the report's methods. "{TOOL}" stands for the version of one of `tools`.
  const char* methods = nullptr;
};

/// Owns the C tables for a list of stages.
class PluginTable {
 public:
  PluginTable(const char* help, std::vector<Stage> stages) : stages_(std::move(stages)) {
    for (const Stage& stage : stages_) {
      entries_.push_back({stage.name, stage.help, stage.inputs.data(), stage.inputs.size(),
                          stage.parameters.data(), stage.parameters.size(), stage.outputs.data(),
                          stage.outputs.size(), stage.tools.data(), stage.tools.size(), &run,
                          &stage});
    }
    plugin_ = {CCSFLOW_ABI_VERSION, help, entries_.data(), entries_.size(), &get_extension};
  }
  PluginTable(const PluginTable&) = delete;
  PluginTable& operator=(const PluginTable&) = delete;

  const ccsflow_plugin* get() const { return &plugin_; }

 private:
  static const void* get_extension(const ccsflow_stage* stage, const char* id) noexcept {
    const bool methods = std::string_view(id) == CCSFLOW_METHODS;
    return methods ? static_cast<const Stage*>(stage->data)->methods : nullptr;
  }

  static int run(const ccsflow_host* host, const void* data) noexcept {
    const auto fail = [host](int status, const char* why) {
      host->log(host, CCSFLOW_ERROR, why);
      return status;
    };
    try {
      static_cast<const Stage*>(data)->run(Context(host));
      return CCSFLOW_OK;
    } catch (const Refusal& error) {
      return fail(CCSFLOW_REFUSED, error.what());
    } catch (const std::bad_alloc&) {
      return fail(CCSFLOW_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception& error) {
      return fail(CCSFLOW_FAILED, error.what());
    } catch (...) {
      return fail(CCSFLOW_FAILED, "unknown exception");
    }
  }

  std::vector<Stage> stages_;
  std::vector<ccsflow_stage> entries_;
  ccsflow_plugin plugin_{};
};

}  // namespace ccsflow

#define CCSFLOW_PLUGIN(help, ...)                                          \
  extern "C" CCSFLOW_EXPORT const ccsflow_plugin* ccsflow_plugin_entry() { \
    static const ccsflow::PluginTable table(help, {__VA_ARGS__});          \
    return table.get();                                                    \
  }
