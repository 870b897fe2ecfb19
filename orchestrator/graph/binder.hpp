#pragma once

#include "catalog/assets.hpp"
#include "graph/labels.hpp"

namespace ccsflow {

/// Makes the tasks of one step: for each row of its scope, the inputs, parameters and result names.
///
/// Every question about a row has three possible answers: a value, no value, or not known yet (a
/// Gap). No value for something that is required skips the task. A gap makes it a placeholder that
/// waits for the task that writes the missing rows; a gap from a failed check skips it, since the
/// run will be refused anyway. The Lookup answers names and conditions, and the Labeller lines
/// gathered columns up with gathered files.
///
/// Files are chosen first and listed last, so a task that is skipped adds no list to the graph and
/// downloads no asset. Tasks with equal answers share their lists and values.
class Binder {
 public:
  Binder(const Workflow& workflow, const Sources& sources, const Step& step, const Relation& scope,
         TaskGraph& graph, Assets& assets);

  Task bind(const Row& row);

 private:
  using SharedValues = std::shared_ptr<const Values>;
  using Parameters = std::vector<std::pair<std::string, SharedValues>>;

  /// The entries of `in` that apply to a row and have a value.
  struct Inputs {
    std::vector<Labeller::Files> named;
    std::vector<std::pair<const Binding*, std::string>> written;  ///< paths made from text
    std::map<std::string, std::size_t> counts;  ///< by input, including those not known yet
  };

  const Found& value_of(const Template::Part& part, const Place& place, const Row& row,
                        const Inputs& inputs);
  Labeller::Files files_of(const Binding& input, const Row& row);
  Answer<SharedValues> values_of(const Binding& binding, const Row& row, const Inputs& inputs);
  Answer<SharedValues> parameter(const std::string& name, const Row& row, const Inputs& inputs);
  SharedValues for_stage(const Field& field, const Values& values, const Place& place);

  /// These two give nothing if the task lacks something that it needs.
  Answer<std::optional<Inputs>> choose_inputs(const Row& row);
  Answer<std::optional<Parameters>> choose_parameters(const Row& row, const Inputs& inputs);

  ListId outside_list(const Strings& paths, const fs::path& base);
  ListId list_of(const Labeller::Files& files);
  void add_inputs(Task& task, const Inputs& inputs);
  void add_awaited(Task& task, const Row& row);
  Gap add_results(Task& task, const Row& row);

  const Step& step_;
  TaskGraph& graph_;
  Assets& assets_;
  Lookup lookup_;
  Labeller labeller_;

  std::map<const Found*, ListId> lists_;
  std::map<std::string, ListId> single_files_;
  std::map<std::vector<TaskId>, ListId> awaited_lists_;
  std::map<std::string, SharedValues> stage_values_;
};

}  // namespace ccsflow
