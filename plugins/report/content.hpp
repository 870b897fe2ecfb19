#pragma once

// What page.js draws. A section has a title, a lead, figures, plots and tables.

#include <nlohmann/json.hpp>

#include "lib/plot/svg_plot.hpp"
#include "lib/tables/typed_table.hpp"

namespace ccsflow::report {

using Json = nlohmann::json;

/// Bytes that are not UTF-8, as in a name from an old spreadsheet, are replaced.
inline std::string to_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

inline std::string percent(double part, double whole) {
  return whole > 0 ? fmt::format("{:.1f}%", 100 * part / whole) : "none";
}

inline std::string bases_text(double bases) {
  return bases >= 1e9   ? fmt::format("{:.1f} Gb", bases / 1e9)
         : bases >= 1e6 ? fmt::format("{:.1f} Mb", bases / 1e6)
                        : fmt::format("{:.1f} kb", bases / 1e3);
}

class Section {
 public:
  explicit Section(const std::string& title, const std::string& lead = "")
      : json_{{"title", title},
              {"lead", lead},
              {"figures", Json::array()},
              {"plots", Json::array()},
              {"tables", Json::array()}} {}

  void figure(const std::string& label, const std::string& value) {
    json_["figures"].push_back(Json::array({label, value}));
  }
  void plot(const bio::Plot& plot) { json_["plots"].push_back(bio::to_svg(plot)); }

  /// `id` lets the script find it. Rows are kept as tab-separated text, which is the most compact.
  void table(const std::string& id, const std::string& title,
             const std::vector<std::string>& heading,
             const std::vector<std::vector<std::string>>& rows) {
    Json lines = Json::array();
    for (const auto& row : rows) lines.push_back(fmt::format("{}", fmt::join(row, "\t")));
    json_["tables"].push_back({{"id", id},
                               {"title", title},
                               {"heading", heading},
                               {"total", rows.size()},
                               {"rows", std::move(lines)}});
  }
  void table(const std::string& id, const std::string& title, const bio::HeadingTable& from,
             const std::vector<std::string>& columns = {}) {
    if (columns.empty()) return table(id, title, from.heading(), from.rows());
    std::vector<std::vector<std::string>> rows;
    for (const auto& row : from.rows()) {
      auto& cells = rows.emplace_back();
      for (const std::string& column : columns) cells.push_back(from.text(row, column));
    }
    table(id, title, columns, rows);
  }

  template <typename Row>
  void table(const std::string& id, const std::string& title, const std::vector<Row>& rows,
             const bio::Columns<Row>& columns = Row::columns()) {
    std::vector<std::vector<std::string>> cells;
    for (const Row& row : rows) cells.push_back(cells_of(row, columns));
    table(id, title, column_names(columns), cells);
  }

  const Json& json() const { return json_; }

 private:
  Json json_;
};

}  // namespace ccsflow::report
