#include "lib/hts/instrument.hpp"

#include "lib/hts/spot_checks.hpp"

namespace ccsflow::bio {
namespace {

std::string instrument_of_movie(std::string_view name) {
  const std::string_view serial = name.substr(0, name.find('_'));
  if (serial.starts_with("m84")) return "Revio";
  if (serial.starts_with("m21")) return "Vega";
  // A Sequel that was upgraded to a II has U after its number, and to a IIe has Ue.
  if (serial.starts_with("m54")) return serial.find('U') == serial.npos ? kSequel : kSequel2;
  return serial.starts_with("m64") ? kSequel2 : "";
}

}  // namespace

std::set<std::string> instruments_of(const fs::path& bam) {
  constexpr int kPlaces = 8;
  static const std::map<std::string, std::string> platforms = {{"SEQUEL", kSequel},
                                                               {"SEQUELII", kSequel2},
                                                               {"SEQUELIIE", kSequel2},
                                                               {"REVIO", "Revio"},
                                                               {"VEGA", "Vega"}};
  // Movie names come first: aligners have been known to make up a read group's platform.
  std::set<std::string> instruments;
  spot_check(bam, kPlaces, [&](const bam1_t& read, int) {
    instruments.insert(instrument_of_movie(name_of(read)));
    return false;
  });
  instruments.erase("");
  if (!instruments.empty()) return instruments;
  for (const std::string& group : header_lines(BamReader(bam).header(), "@RG")) {
    const auto platform = platforms.find(header_field(group, "PM"));
    instruments.insert(platform == platforms.end() ? instrument_of_movie(header_field(group, "PU"))
                                                   : platform->second);
  }
  instruments.erase("");
  return instruments;
}

}  // namespace ccsflow::bio
