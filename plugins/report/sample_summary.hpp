#pragma once

// What the stage 'sample' hands to the stage 'page'.

#include <set>

#include "report/content.hpp"

namespace ccsflow::report {

/// The top of a page: what a reader must take away, and what the results are of.
struct Front {
  std::string name;
  /// Abnormal results, in plain words.
  std::vector<std::string> findings{};
  /// The other conclusions.
  std::vector<std::string> conclusions{};
  bool has_verdicts = false;  ///< on imprinting
  bool passed_qc = true;
  std::string qc{};
  std::vector<std::array<std::string, 2>> facts{};
  std::vector<std::string> notes{};
  std::set<std::string> callers{};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Front, name, findings, conclusions, has_verdicts, passed_qc, qc,
                                   facts, notes, callers)

struct SampleSummary {
  Front front;
  Json sections = Json::array();
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SampleSummary, front, sections)

}  // namespace ccsflow::report
