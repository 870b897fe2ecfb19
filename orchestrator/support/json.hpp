#pragma once

#include <nlohmann/json.hpp>

namespace ccsflow {

using Json = nlohmann::json;

/// Logs and tool messages may hold any bytes; what is not UTF-8 is replaced.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace ccsflow
