#include "execute/result_scope.hpp"

#include "support/layout.hpp"

namespace ccsflow {
namespace {

/// Stays the same when ccsflow or the user's files move.
std::string source_name(const fs::path& file) {
  return is_within(file, layout::data()) ? file.lexically_relative(layout::data())
                                         : file.filename();
}

/// The parameter that is the whole first folder of a result's name, if one is.
const Reference* first_folder(const Template& name) {
  const auto& parts = name.parts;
  const bool whole = parts.size() > 1 && parts[0].options.size() == 1 &&
                     parts[0].options[0].kind == Reference::Kind::kParameter &&
                     parts[1].text.starts_with('/');
  return whole ? parts[0].options.data() : nullptr;
}

/// A name that the user is free to choose tells datasets apart. A cutoff or the choice of a tool,
/// which may be in a file's name too, does not.
StringMap dataset_of(const Workflow& workflow, const Template& name) {
  StringMap dataset;
  const Reference* folder = first_folder(name);
  for (const Reference& reference : name.references()) {
    if (reference.kind != Reference::Kind::kParameter) continue;
    const Field* field = find_named(workflow.parameters, reference.name);
    if (!field || !field->choices.empty() || !workflow.values.contains(field->name)) continue;
    if (field->type == "name" || (folder && folder->name == field->name)) {
      dataset[field->name] = workflow.values.at(field->name);
    }
  }
  return dataset;
}

bool agrees(const StringMap& dataset, const StringMap& parameters) {
  return std::ranges::includes(parameters, dataset);
}

/// The published file that `name` travels with, or itself.
std::string main_file(const std::string& name, const std::map<std::string, KnownFile>& published) {
  for (std::size_t dot = name.find('.'); dot != name.npos; dot = name.find('.', dot + 1)) {
    const auto main = published.find(name.substr(0, dot));
    if (main != published.end() && main->second.key == published.at(name).key) return main->first;
  }
  return name;
}

}  // namespace

ResultScope::ResultScope(const Workflow& workflow, fs::path outdir, std::set<std::string> claimed,
                         const Strings& inputs)
    : workflow_(workflow), outdir_(std::move(outdir)), claimed_(std::move(claimed)) {
  for (const fs::path input : inputs) {
    inputs_.insert(fs::weakly_canonical(input));
    inputs_.insert(fs::weakly_canonical(input.parent_path()) / input.filename());
  }
  std::set<std::string> folders;
  for (const Step& step : workflow.steps) {
    sources_.insert(source_name(step.place.file));
    for (const Binding& result : step.publish) {
      sources_.insert(source_name(result.value.place.file));
      StringMap dataset = dataset_of(workflow, result.value);
      const Reference* folder = first_folder(result.value);
      folders.insert(folder && dataset.contains(folder->name) ? dataset[folder->name] : "");
      dataset_.merge(dataset);
    }
  }
  if (folders.size() == 1 && *folders.begin() != ".") folder_ = *folders.begin();
}

Author ResultScope::author(const Step& step, const std::string& output) const {
  const Template& name = find_named(step.publish, output)->value;
  return {workflow_.name, source_name(name.place.file), dataset_of(workflow_, name)};
}

bool ResultScope::covers(const Publication& file) const {
  const Author& author = file.author;
  return claims(file) || ((author.workflow == workflow_.name || sources_.contains(author.source)) &&
                          agrees(author.dataset, workflow_.values));
}

bool ResultScope::reads(const std::string& result) const {
  const fs::path path = outdir_ / result;
  const auto inside = inputs_.lower_bound(path);
  if (inside != inputs_.end() && is_within(*inside, path)) return true;
  fs::path folder = outdir_;
  for (const fs::path& part : fs::path(result).parent_path()) {
    if (inputs_.contains(folder /= part)) return true;
  }
  return false;
}

bool ResultScope::is_of_dataset(const std::string& name,
                                const std::set<std::string>& other_datasets) const {
  const auto is_folder = [&](const auto& entry) { return name.starts_with(entry.second + "/"); };
  const auto is_in_name = [&](const std::string& other) { return name.find(other) != name.npos; };
  return std::ranges::any_of(dataset_, is_folder) ||
         std::ranges::none_of(other_datasets, is_in_name);
}

Manifest::Entries ResultScope::recall(WorkFolder& work, Manifest& manifest) const {
  const std::map<std::string, KnownFile> published = work.provenance().published_in(outdir_);
  Manifest::Entries unlisted;
  for (const auto& [name, file] : published) {
    if (!manifest.includes(name) || manifest.entries().contains(name)) continue;
    std::error_code absent;
    const bool in_place = fs::exists(outdir_ / name, absent);
    const std::string found = in_place ? name : name + ".outdated";
    if (manifest.entries().contains(found) || !fs::exists(outdir_ / found, absent)) continue;
    unlisted[found] = {
        .result = main_file(name, published),
        .content = file.state,
        .state = in_place ? Publication::State::kCurrent : Publication::State::kOutdated,
        .work = work.root(),
        .key = file.key};
  }
  if (unlisted.empty()) return unlisted;

  // The database has the result that a file is a copy of, and the runs that used this result. Equal
  // work for two datasets is one result, so only the file's name tells those apart.
  std::map<std::string, std::int64_t> own_runs;  // by key
  std::set<std::string> other_datasets;
  for (const RunRow& run : work.history().runs()) {
    if (run.outdir != outdir_) continue;
    for (const auto& [parameter, value] : dataset_) {
      const auto other = run.parameters.find(parameter);
      if (other != run.parameters.end() && other->second != value) {
        other_datasets.insert(other->second);
      }
    }
    const bool related = run.workflow == workflow_.name ||
                         sources_.contains(run.workflow + ".toml") ||
                         sources_.contains("workflows/" + run.workflow + ".toml");
    if (!related || !agrees(dataset_, run.parameters)) continue;
    for (const std::string& key : work.history().keys(run.id)) own_runs[key] = run.id;
  }
  Manifest::Entries own;
  for (auto& [name, file] : unlisted) {
    if (!claims(file) && !(own_runs.contains(file.key) && is_of_dataset(name, other_datasets))) {
      continue;
    }
    file.run = own_runs.contains(file.key) ? own_runs[file.key] : 0;
    file.author = {workflow_.name, "", dataset_};
    own[name] = file;
  }
  return own;
}

}  // namespace ccsflow
