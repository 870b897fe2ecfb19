#include "workflow/toml_values.hpp"

namespace ccsflow {

Field parse_field(const Toml& node) {
  expect_identifier(node);
  if (!node.is_table()) {
    return {node.name, typed(node, node.text(), {.name = "", .choices = field_types()})};
  }
  node.allow_only(
      {"type", "default", "help", "topic", "choices", "min", "max", "optional", "unique"});
  Field field{
      .name = node.name, .help = node.text_or("help", ""), .choices = node.texts("choices")};
  field.type = typed_or(node, "type", {.name = "", .choices = field_types()}, "string");
  field.optional = typed_or(node, "optional", of_type("boolean"), "false") == "true";
  field.unique = typed_or(node, "unique", of_type("boolean"), "false") == "true";
  if (node.find("min")) field.minimum = std::stod(typed_or(node, "min", of_type("number"), ""));
  if (node.find("max")) field.maximum = std::stod(typed_or(node, "max", of_type("number"), ""));
  if (const Toml* fallback = node.find("default")) {
    // A default file need not exist unless it is used.
    const std::string& text = fallback->text();
    field.fallback = (field.is_file() || field.type == "files") && !text.starts_with(kAssetScheme)
                         ? absolute_from(fallback->place.folder(), text).string()
                         : typed(*fallback, text, field);
  }
  return field;
}

}  // namespace ccsflow
