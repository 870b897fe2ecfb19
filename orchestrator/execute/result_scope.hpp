#pragma once

#include "store/manifest.hpp"
#include "store/work_folder.hpp"
#include "workflow/workflow.hpp"

namespace ccsflow {

/// Which of the files in a results folder a run answers for.
///
/// A run answers for what it is going to publish, and for what was published for the same dataset
/// by the same workflow or by a workflow file that it includes too. So a workflow that includes
/// another speaks for both, while the included one leaves the additions alone.
class ResultScope {
 public:
  /// `claimed` are the result names known before the run, and `inputs` the files that it reads.
  ResultScope(const Workflow& workflow, fs::path outdir, std::set<std::string> claimed = {},
              const Strings& inputs = {});

  const fs::path& outdir() const { return outdir_; }
  /// The dataset's own top-level folder, if all of the run's results go there.
  const std::string& folder() const { return folder_; }

  Author author(const Step& step, const std::string& output) const;
  bool claims(const Publication& file) const { return claimed_.contains(file.result); }
  bool covers(const Publication& file) const;
  /// True if the run reads this result, or a folder around it, or a file in it.
  bool reads(const std::string& result) const;

  /// What the work folder's database says was published here and this run answers for, but the
  /// manifest lacks: it was deleted, or the files are older than manifests.
  Manifest::Entries recall(WorkFolder& work, Manifest& manifest) const;

 private:
  /// True if the file belongs to this run's dataset, given the runs that published here.
  bool is_of_dataset(const std::string& name, const std::set<std::string>& other_datasets) const;

  const Workflow& workflow_;
  fs::path outdir_;
  std::set<std::string> claimed_;
  std::set<fs::path> inputs_;
  std::set<std::string> sources_;
  StringMap dataset_;
  std::string folder_;
};

}  // namespace ccsflow
