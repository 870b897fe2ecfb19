#pragma once

#include "tests/support/testing.hpp"

namespace ccsflow::test {

/// Two samples go through `upper` (which uses the tool `shout`) and `stamp`, and `total` gathers
/// them.
class Pipeline : public Sandbox {
 protected:
  Pipeline() {
    write("a.txt", std::string(100'000, 'a'));
    write("b.txt", "b");
    write("sheet.tsv", "id\tfile\nA\ta.txt\nB\tb.txt\n");
    write("bin/shout", "#!/bin/sh\ntr a-z A-Z\n");
    prepend_path(path("bin"));
    write("flow.toml", R"(
      [params]
      mark = { default = "!" }
      [tables.sheet]
      from = "sheet.tsv"
      columns = { id = "name", file = "file" }
      [steps.upper]
      each = "sheet"
      tools = ["shout"]
      out.text = "upper.txt"
      run = "shout < {sheet.file} > {out.text}"
      cpus = 1
      [steps.stamp]
      each = "sheet"
      out.text = "stamped.txt"
      run = "(tail -c 2 {steps.upper.text}; echo {params.mark}) > {out.text}"
      [steps.total]
      out.text = "total.txt"
      run = "cat {steps.stamp.text} > {out.text}"
      publish.text = "total.txt")");
  }

  std::set<std::string> run(const std::string& options = "") {
    output = ok("ccsflow run flow.toml " + options);
    return ran();
  }
  std::string total() const { return read("flow_results/total.txt"); }
  std::string folder_of(const std::string& name) const {
    for (const Json& task : last_tasks()) {
      if (task["task"] == name) return task["folder"];
    }
    return "(no such task)";
  }

  std::string output;
};

}  // namespace ccsflow::test
