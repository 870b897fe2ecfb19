#pragma once

#include <map>
#include <optional>

#include "catalog/assets.hpp"
#include "graph/task_graph.hpp"

namespace ccsflow {

/// The tasks of one step: task `first + i` has the scope `scope.rows[i]`.
struct Expansion {
  Relation scope;
  TaskId first = 0;
};

/// What references are looked up in.
struct Sources {
  std::map<std::string, Relation> tables;
  std::map<std::string, Expansion> steps;
  std::map<TaskId, StringMap> facts;  ///< the metrics of each check that passed
};

/// Gives the tasks of one step their inputs, parameters and result names.
class Binder {
 public:
  Binder(const Workflow& workflow, const Sources& sources, const Step& step, const Relation& scope,
         TaskGraph& graph, Assets& assets);

  Task bind(const Row& row);

 private:
  /// The rows or tasks that a reference stands for. Tasks with equal matches share one.
  struct Found {
    std::shared_ptr<const Values> values{};  ///< null if the reference has no value
    std::vector<Member> outputs{};
    bool unknown = false;
    bool refused = false;  ///< it is unknown because a check failed
    TaskId writer = kNoTask;
    std::optional<ListId> list{};

    bool present() const { return values != nullptr; }
  };

  Found& find(const Reference& reference);
  Found collect(const Reference& reference, const Matcher::Matches& matches) const;
  Found& first_present(const Template::Part& part);
  std::optional<std::string> text_of(const Template& text, bool as_result_name = false);
  bool applies(const Condition& condition);

  std::optional<ListId> list_of(const Binding& input);
  ListId outside_list(const Strings& paths, const fs::path& base);
  bool bind_parameters();
  bool bind_inputs();
  void bind_results();

  const Workflow& workflow_;
  const Sources& sources_;
  const Step& step_;
  const Relation& scope_;
  TaskGraph& graph_;
  Assets& assets_;

  std::map<std::string, Matcher> matchers_;
  std::map<std::pair<std::string, const Matcher::Matches*>, Found> found_;
  std::map<std::string, std::shared_ptr<const Values>> stage_values_;
  std::map<std::string, ListId> single_files_;
  Found unknown_{.unknown = true};

  const Row* row_ = nullptr;
  Task task_;
  bool met_refusal_ = false;
  bool met_unknown_ = false;  ///< since the present binding began
};

}  // namespace ccsflow
