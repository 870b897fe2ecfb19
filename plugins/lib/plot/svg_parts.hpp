#pragma once

// What all kinds of plot are made of.

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <vector>

#include "ccsflow/html.hpp"

namespace ccsflow::bio {

inline std::string svg_text(double x, double y, const char* anchor, std::string_view text,
                            std::string_view attributes = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y, anchor,
                     attributes, escape_html(text));
}

/// It stands in a page or as a file.
inline std::string svg_element(double width, double height, std::string_view body) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="system-ui,sans-serif" font-size="12" fill="#1c2733" role="img">{2}</svg>)",
      width, height, body);
}

/// 2, 5 or 10 times a power of ten, so that a range has at most about `count` steps.
inline double round_step(double range, int count) {
  const double rough = range / count;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  return power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
}

inline std::vector<double> round_ticks(double low, double high, int count) {
  const double step = round_step(high - low, count);
  std::vector<double> ticks;
  const auto last = static_cast<std::int64_t>(std::floor(high / step + 1e-9));
  for (auto i = static_cast<std::int64_t>(std::ceil(low / step - 1e-9)); i <= last; ++i) {
    ticks.push_back(static_cast<double>(i) * step);
  }
  return ticks;
}

}  // namespace ccsflow::bio
