#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ccsflow {

/// Milliseconds: a span, or a moment counted from the Unix epoch.
using Millis = std::int64_t;

Millis now();

/// Reads "12 GB", "12.GB", "1.5G" or bare bytes, in powers of 1024.
std::uint64_t parse_memory(std::string_view text);
/// Reads "6.h", "500 sec", "1h 30m" or "06:00:00".
Millis parse_duration(std::string_view text);

std::string format_bytes(std::uint64_t bytes);  ///< "29.8 MB"
std::string format_duration(Millis span);       ///< "352ms", "5.3s", "1m 30s"
std::string format_count(double count);         ///< "12.3k"
/// Local time in a strftime pattern.
std::string format_time(Millis moment, const char* pattern = "%Y-%m-%d %H:%M:%S");

}  // namespace ccsflow
