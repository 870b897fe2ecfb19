#include <algorithm>

#include "cli/commands.hpp"
#include "store/cleaner.hpp"
#include "support/error.hpp"

namespace ccsflow {
namespace {

std::set<std::int64_t> runs_to_keep(const std::vector<RunRow>& runs, const Arguments& arguments) {
  if (!arguments.has("keep")) return current_runs(runs);
  std::set<std::int64_t> kept;
  for (const std::string& wanted : arguments.list("keep")) {
    if (wanted != "none") kept.insert(find_run(runs, wanted).id);
  }
  if (kept.empty() && arguments.one("keep") != "none") {
    refuse("--keep needs run numbers, 'last' or 'none'");
  }
  return kept;
}

int clean(const Command& command, const Strings& words) {
  const auto arguments = command.parse(words, 0);
  if (!arguments) return kExitSuccess;
  const bool deleting = arguments->has("f") && !arguments->has("n");
  WorkFolder work(existing_work_folder(*arguments),
                  deleting ? Database::Access::kWriter : Database::Access::kReader);
  const std::set<std::int64_t> kept = runs_to_keep(work.history().runs(), *arguments);
  const std::vector<Garbage> garbage = find_garbage(work, kept);
  if (deleting) remove_garbage(work, garbage);

  std::vector<Strings> rows;
  std::uintmax_t total = 0;
  for (const Garbage& item : garbage) {
    rows.push_back({fs::proximate(item.folder), format_bytes(item.bytes), item.task});
    total += item.bytes;
  }
  fmt::print("{}{} {} folders ({}), keeping what runs [{}] need.{}\n", aligned(rows),
             deleting ? "Removed" : "Would remove", garbage.size(), format_bytes(total),
             fmt::join(kept, ", "), deleting || garbage.empty() ? "" : " Add -f to remove them.");
  return kExitSuccess;
}

}  // namespace

Command clean_command() {
  return {"clean",
          "[options]",
          "Preview, or with -f remove, the task folders that no kept run needs",
          {kWorkOption,
           {"-f", "", "Remove them"},
           {"-n", "", "Only preview (the default)"},
           {"--keep", "RUN,...",
            "Keep only these runs: numbers, 'last' or 'none' (default: for each dataset, its "
            "latest successful run and all since)"}},
          clean};
}

}  // namespace ccsflow
