#include "execute/slurm_command.hpp"

#include <boost/algorithm/string/split.hpp>

#include "support/error.hpp"

namespace ccsflow::slurm {
namespace {

/// An option of sbatch that takes a value.
struct SbatchOption {
  std::string_view name;
  std::string_view shortest;  ///< sbatch accepts any unambiguous start of a name
  std::string_view letter{};
};

/// The value of the option that starts at `words[at]`, if that is this one. Moves to its last word.
std::optional<std::string> value_at(const Strings& words, std::size_t& at,
                                    const SbatchOption& option) {
  const std::string& word = words[at];
  const std::string name = word.substr(0, word.find('='));
  if (name.starts_with(option.shortest) && option.name.starts_with(name)) {
    if (name != word) return word.substr(name.size() + 1);
  } else if (option.letter.empty() || !word.starts_with(option.letter)) {
    return std::nullopt;
  } else if (word != option.letter) {
    return word.substr(option.letter.size());
  }
  if (at + 1 == words.size()) refuse("clusterOptions: {} needs a value", word);
  return words[++at];
}

std::string last_value(const Strings& words, const SbatchOption& option, std::string fallback) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (auto value = value_at(words, at, option)) fallback = std::move(*value);
  }
  return fallback;
}

/// Removes the options for memory, and returns the last as its name and value.
std::pair<std::string, std::string> take_memory(Strings& words) {
  std::pair<std::string, std::string> last{"--mem-per-cpu", environment("SBATCH_MEM_PER_CPU")};
  Strings rest;
  for (std::size_t at = 0; at < words.size(); ++at) {
    rest.push_back(words[at]);
    for (const SbatchOption& option : {SbatchOption{"--mem", "--mem"},
                                       {"--mem-per-cpu", "--mem-per-c"},
                                       {"--mem-per-gpu", "--mem-per-g"}}) {
      const auto value = value_at(words, at, option);
      if (!value) continue;
      last = {std::string(option.name), *value};
      rest.pop_back();
      break;
    }
  }
  words = std::move(rest);
  return last;
}

}  // namespace

Captured run(const Strings& command, const std::string& cluster) {
  static const Strings unwanted = {"SQUEUE_",   "SACCT_",       "SCANCEL_",
                                   "SCONTROL_", "SBATCH_WAIT=", "SBATCH_ARRAY_INX="};
  Strings words{"env"};
  for (char** entry = environ; *entry; ++entry) {
    const std::string variable = *entry;
    if (std::ranges::any_of(unwanted,
                            [&](const auto& start) { return variable.starts_with(start); })) {
      words.insert(words.end(), {"-u", variable.substr(0, variable.find('='))});
    }
  }
  words.push_back(command[0]);
  if (!cluster.empty()) words.push_back("--clusters=" + cluster);
  words.insert(words.end(), command.begin() + 1, command.end());
  return capture(words);
}

std::optional<std::vector<Strings>> ask(const Strings& command, std::size_t columns,
                                        const std::string& cluster) {
  const Captured answer = run(command, cluster);
  if (answer.status != 0) return std::nullopt;
  std::vector<Strings> rows;
  for (const std::string& line : split(answer.output, '\n')) {
    Strings cells;
    boost::split(cells, line, [](char c) { return c == '|'; });
    if (cells.size() == columns) rows.push_back(std::move(cells));
  }
  return rows;
}

Strings clusters_in(const std::string& list) {
  if (list != "all") return list.empty() ? Strings{""} : split(list, ',');
  Strings names;
  const auto rows = ask({"sacctmgr", "-nP", "show", "clusters", "format=Cluster,ControlHost"}, 2);
  for (const Strings& row : rows.value_or(std::vector<Strings>{})) {
    if (!row[1].empty()) names.push_back(row[0]);
  }
  return names.empty() ? Strings{list} : names;
}

Request::Request(const BatchSettings& settings, const Placement& placement) {
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) options.push_back(fmt::format("--{}={}", option, value));
  };
  add("partition", settings.partition);
  add("account", settings.account);
  add("qos", settings.qos);
  add("gres", placement.gpu ? settings.gres : "");
  options.insert(options.end(), settings.options.begin(), settings.options.end());
  add("partition", placement.partition);
  options.insert(options.end(), placement.options.begin(), placement.options.end());

  const std::string own_clusters = environment("SBATCH_CLUSTERS");
  clusters = last_value(options, {"--clusters", "--cluster", "-M"},
                        own_clusters.empty() ? environment("SLURM_CLUSTERS") : own_clusters);
  partitions = split(
      last_value(options, {"--partition", "--part", "-p"}, environment("SBATCH_PARTITION")), ',');
  account = last_value(options, {"--account", "--acco", "-A"}, environment("SBATCH_ACCOUNT"));
  qos = last_value(options, {"--qos", "--qo", "-q"}, environment("SBATCH_QOS"));

  const auto [memory_name, amount] = take_memory(options);
  if (amount.empty()) return;
  memory_option = memory_name + "=" + amount;
  if (memory_name == "--mem-per-cpu") {
    const bool has_unit = std::isdigit(static_cast<unsigned char>(amount.back())) == 0;
    memory_per_cpu = parse_memory(has_unit ? amount : amount + "M");
  }
}

}  // namespace ccsflow::slurm
