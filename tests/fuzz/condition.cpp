#include "workflow/condition.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace ccsflow::fuzz {

std::vector<std::string> seeds() {
  return {"params.a && !(checks.b.c == 'x' || {sheet.d} != \"y\")", "true || any(a.b == -1.5)"};
}

void parse(std::string_view bytes) {
  const Condition condition = parse_condition(bytes, {});
  const auto early = condition.holds([](const Reference&) { return std::nullopt; });
  const auto late = condition.holds([](const Reference& name) { return name.name; });
  // An answer that was given before the values were known must stand.
  if (!late || (early && early != late)) std::abort();
}

}  // namespace ccsflow::fuzz
