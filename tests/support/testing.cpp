#include "tests/support/testing.hpp"

#include <thread>

#include "ccsflow/refusal.hpp"
#include "support/layout.hpp"
#include "support/process.hpp"
#include "support/process_tree.hpp"

namespace ccsflow::test {

fs::path source_dir() { return SOURCE_DIR; }

fs::path data(const std::string& path) {
  return absolute_from(source_dir(), environment("CCSFLOW_TEST_DATA")) / path;
}

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "";
}

bool eventually(const std::function<bool()>& condition) {
  for (const Millis deadline = now() + 180'000; now() < deadline;) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

Table parse_table(const std::string& text) {
  Table rows;
  for (const std::string& line : split(text, '\n')) rows.push_back(split(line, '\t'));
  return rows;
}

Sandbox::Sandbox() {
  exports_ = {{"PATH", environment("PATH")},
              {"DATA", data("")},
              {"SOURCE", source_dir()},
              {"CCSFLOW_OFFLINE", "1"},
              {"CCSFLOW_ASSETS", data("assets")},
              {"CCSFLOW_PLUGIN_PATH", ""},
              {"XDG_CACHE_HOME", layout::prefix() / "test-cache"},
              {"LC_ALL", "C.UTF-8"}};
  prepend_path(layout::prefix() / "test-tools/bin");
  prepend_path(layout::prefix() / "bin");
  ::setenv("CCSFLOW_OFFLINE", "1", 1);
  ::setenv("XDG_CACHE_HOME", exports_["XDG_CACHE_HOME"].c_str(), 1);
  adopt_orphans();
}

Sandbox::~Sandbox() { kill_descendants(); }

std::string Sandbox::prologue() const {
  std::string text = "set -eo pipefail\n";
  for (const auto& [name, value] : exports_) {
    text += fmt::format("export {}={}\n", name, shell_quote(value));
  }
  return text + "cd " + shell_quote(folder_.path().native()) + "\n";
}

Sandbox::Result Sandbox::sh(const std::string& script) const {
  const Captured result = capture({"bash", "-c", prologue() + script});
  return {result.status, result.output};
}

std::string Sandbox::fails(int status, const std::string& script) const {
  const Result result = sh(script);
  EXPECT_EQ(result.status, status) << script << "\n" << result.output;
  return result.output;
}

std::string Sandbox::ok(const std::string& script) const { return fails(0, script); }

pid_t Sandbox::start(const std::string& command) {
  return start_process(
      {{"bash", "-c", prologue() + "exec >> background.log 2>&1\nexec " + command}});
}

void Sandbox::write(const fs::path& name, const std::string& text) const {
  fs::create_directories(path(name).parent_path());
  write_file(path(name), text, text.starts_with("#!") ? 0777 : 0666);
}

std::string Sandbox::read(const fs::path& name) const {
  return try_read_file(path(name)).value_or("(missing)");
}

Json Sandbox::last_tasks(const std::string& work) const {
  return Json::parse(ok("ccsflow log last --json -w " + work));
}

std::set<std::string> Sandbox::ran(const std::string& work) const {
  std::set<std::string> names;
  for (const Json& task : last_tasks(work)) {
    if (task["status"] != "CACHED") names.insert(task["task"].get<std::string>());
  }
  return names;
}

void Sandbox::install_stand_ins() {
  ok("cp -r $SOURCE/tests/stand_ins/bin stand_ins; mkdir -p stand_ins/models/hifi_{sequel2,revio};"
     "touch stand_ins/models/hifi_{sequel2,revio}/{pileup,full_alignment}.index");
  prepend_path(path("stand_ins"));
}

void Sandbox::unaligned_sample(const std::string& name) const {
  ok(R"sh(
    in=$DATA/hifi/)sh" +
     name + R"sh(/reads.bam
    { samtools view -H "$in" | grep '^@RG'
      samtools view -u -x HP -x PS -x PC "$in" | samtools fastq -T '*' 2> /dev/null | samtools import -T '*' - | grep -v '^@'
    } | samtools view -b -o reads.bam)sh");
  write("sheet.tsv", "Group_ID\tSample_ID\tType\tPath\nG\tS\thifi\treads.bam\n");
}

}  // namespace ccsflow::test
