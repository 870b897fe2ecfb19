#include "workflow/sheet.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace ccsflow::fuzz {

std::vector<std::string> seeds() {
  return {"id\ttype\tpath\na\thifi\tinput\n", "id type path share\na ccs ./input 0.5\n",
          "\xEF\xBB\xBFRun 7\r\n\r\n#Path;ID;Type;count\r\n\"input\"; \"a \"\"b\" ;HiFi;+3\r\n",
          "type,id,path,note\nhifi,a,input,\"x,\ny\"\n# b\n,,,\n"};
}

void parse(std::string_view bytes) {
  static const std::vector<Field> columns = {
      {.name = "id", .type = "name", .unique = true},
      {.name = "type", .choices = {"hifi", "ccs"}},
      {.name = "path", .type = "file", .unique = true},
      {.name = "share", .type = "number", .maximum = 1, .optional = true},
      {.name = "count", .type = "integer", .fallback = "1"}};
  for (const Strings& row : read_sheet(file_holding(bytes), columns, fs::current_path())) {
    if (row.size() != columns.size() || row[0].find('/') != std::string::npos) std::abort();
  }
}

}  // namespace ccsflow::fuzz
