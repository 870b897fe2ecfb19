#pragma once

// What page.js draws. A section has a title, a lead, figures, plots, loci and tables.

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

/// "1 region" or "3 regions".
template <typename Count>
std::string counted(Count count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

enum class Look : char { kPlain = ' ', kAbnormal = '!', kWeak = '~' };

class Section {
 public:
  explicit Section(const std::string& title, const std::string& lead = "")
      : json_{{"title", title},         {"lead", lead},          {"figures", Json::array()},
              {"plots", Json::array()}, {"loci", Json::array()}, {"tables", Json::array()}} {}

  void figure(const std::string& label, const std::string& value) {
    json_["figures"].push_back(Json::array({label, value}));
  }
  /// A plot with nothing to draw is left out.
  void plot(const bio::Plot& plot) {
    const auto is_drawn = [](const bio::Point& point) {
      return std::isfinite(point[0] + point[1]);
    };
    if (std::ranges::any_of(plot.series, [&](const bio::Series& series) {
          return std::ranges::any_of(series.points, is_drawn);
        })) {
      json_["plots"].push_back(bio::to_svg(plot));
    }
  }

  /// A figure of single reads. A click on a row of the same place shows it.
  void locus(const std::string& place, const std::string& name, const std::string& svg) {
    json_["loci"].push_back({{"place", place}, {"name", name}, {"svg", svg}});
  }

  /// `id` names the element. Rows are kept as tab-separated text, which is the most compact, after
  /// one letter for their look.
  void table(const std::string& id, const std::string& title,
             const std::vector<std::string>& header,
             const std::vector<std::vector<std::string>>& rows,
             const std::vector<Look>& looks = {}) {
    Json lines = Json::array();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      lines.push_back(fmt::format("{}{}",
                                  static_cast<char>(looks.empty() ? Look::kPlain : looks[i]),
                                  fmt::join(rows[i], "\t")));
    }
    json_["tables"].push_back({{"id", id},
                               {"title", title},
                               {"header", header},
                               {"total", rows.size()},
                               {"rows", std::move(lines)}});
  }

  /// Columns with no value in any row are left out.
  template <typename Row>
  void table(const std::string& id, const std::string& title, const std::vector<Row>& rows,
             bio::Columns<Row> columns = Row::columns(), const std::vector<Look>& looks = {}) {
    std::erase_if(columns, [&](const bio::Column<Row>& column) {
      return std::ranges::all_of(rows, [&](const Row& row) {
        return column.text(row) == "." || column.text(row) == "NA";
      });
    });
    std::vector<std::vector<std::string>> cells;
    for (const Row& row : rows) cells.push_back(cells_of(row, columns));
    table(id, title, column_names(columns), cells, looks);
  }

  const Json& json() const { return json_; }

 private:
  Json json_;
};

}  // namespace ccsflow::report
