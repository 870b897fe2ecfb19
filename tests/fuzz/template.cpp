#include "execute/shell_script.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace ccsflow::fuzz {

std::vector<std::string> seeds() {
  return {"cat {in.a ?? steps.b.c} > \"{out.d}\" # {{a.b}} ${HOME}", "awk '{print $1 {params.x}}'",
          "cat <<-'END' <<B\n\t{sheet.id}\n\tEND\n`{a.b}`\nB\necho \"$(x $'{a.b}')\" $((1 << 2))"};
}

void parse(std::string_view bytes) {
  const Template parsed = parse_template(bytes, {});
  if (bytes.find("{{") == bytes.npos && parsed.source() != bytes) std::abort();
  render_script(parsed, [](const Reference&) { return Strings{"$(`'\" \n", "plain"}; });
}

}  // namespace ccsflow::fuzz
