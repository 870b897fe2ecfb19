#include "support/field.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <cmath>
#include <cstring>

#include "ccsflow/table.hpp"
#include "support/error.hpp"

namespace ccsflow {
namespace {

template <typename Number>
std::string canonical_number(const Field& field, std::string_view text, const char* kind) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const auto real = static_cast<double>(value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(real)) {
    refuse("'{}' is not {}", text, kind);
  }
  if (field.minimum && real < *field.minimum) refuse("{} is below {}", text, *field.minimum);
  if (field.maximum && real > *field.maximum) refuse("{} is above {}", text, *field.maximum);
  return fmt::to_string(value);
}

std::string canonical_boolean(const std::string& text) {
  if (contains({"true", "yes", "on", "1"}, folded(text))) return "true";
  if (contains({"false", "no", "off", "0"}, folded(text))) return "false";
  refuse("'{}' is neither true nor false", text);
}

std::string canonical_file(const std::string& text, const fs::path& base) {
  if (text.starts_with(kAssetScheme)) return text;
  if (text.empty()) refuse("the file name is empty");
  const fs::path path = absolute_from(base, text);
  if (::access(path.c_str(), R_OK) != 0) refuse("{}: {}", path.string(), std::strerror(errno));
  return path;
}

/// One on each line, with none twice.
std::string canonical_files(const std::string& text, const fs::path& base) {
  Strings files;
  for (const std::string& name : text.empty() ? Strings{""} : split(text, '\n')) {
    const std::string file = canonical_file(name, base);
    if (!contains(files, file)) files.push_back(file);
  }
  return fmt::to_string(fmt::join(files, "\n"));
}

void check_name(const std::string& text) {
  const bool unsafe = std::ranges::any_of(
      text, [](char c) { return c == '/' || std::iscntrl(static_cast<unsigned char>(c)) != 0; });
  if (unsafe || text.empty() || text.starts_with('.')) {
    refuse(
        "'{}' cannot be part of a file name: it must not be empty, start with a dot, or hold a "
        "slash, tab or line break",
        text);
  }
}

std::string choose(const Field& field, const std::string& text) {
  if (contains(field.choices, text)) return text;
  for (const std::string& choice : field.choices) {
    if (folded(choice) == folded(text)) return choice;
  }
  refuse("'{}' is not one of {}{}", text, fmt::join(field.choices, ", "),
         suggestion(text, field.choices));
}

}  // namespace

const Strings& field_types() {
  static const Strings types = {"string",  "name", "integer", "number",
                                "boolean", "file", "files",   "path"};
  return types;
}

std::string canonical_value(const Field& field, const std::string& text, const fs::path& base) {
  if (boost::locale::conv::utf_to_utf<char>(text) != text) refuse("'{}' is not UTF-8 text", text);
  std::string value = text;
  if (field.type == "integer") {
    value = canonical_number<std::int64_t>(field, text, "a whole number");
  }
  if (field.type == "number") value = canonical_number<double>(field, text, "a number such as 0.2");
  if (field.type == "boolean") value = canonical_boolean(text);
  if (field.type == "file" || field.type == "path") value = canonical_file(text, base);
  if (field.type == "files") value = canonical_files(text, base);
  if (field.type == "name") check_name(text);
  return field.choices.empty() ? value : choose(field, value);
}

}  // namespace ccsflow
