#pragma once

#include "graph/lookup.hpp"

namespace ccsflow {

/// Gives a gathered column or metric one value for each gathered file, in the files' order, so that
/// a step can tell which file is whose however many rows made it and whichever tasks were skipped.
class Labeller {
 public:
  /// One entry of an input: the files of `found`, which `reference` stands for.
  struct Files {
    const Binding* input;
    const Reference* reference;
    const Found* found;
  };

  Labeller(const Workflow& workflow, const Step& step, Lookup& lookup)
      : workflow_(workflow), step_(step), lookup_(lookup) {}

  /// Null if no files go with the label, which then has a value for each of its own rows. Refuses
  /// a file with several values, and inputs that would need different lists.
  const Found* along(const Reference& label, const std::vector<Files>& files, const Place& place);

 private:
  bool goes_with(const Reference& label, const Reference& files) const;
  Found line_up(const Reference& label, const std::vector<Files>& files, const Place& place);
  Answer<std::string> label_of(const Reference& label, const Files& files, std::uint32_t row,
                               const Place& place);

  const Workflow& workflow_;
  const Step& step_;
  Lookup& lookup_;
  std::map<std::pair<std::string, std::vector<const Found*>>, Found> lined_up_;
};

}  // namespace ccsflow
