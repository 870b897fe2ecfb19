// What can be refused from the sheet, the regions and the background, before a run starts.

#include <set>

#include "cohort/background.hpp"
#include "cohort/cohort.hpp"
#include "cohort/design.hpp"
#include "cohort/stages.hpp"
#include "lib/base/typed_text.hpp"
#include "lib/genome/genome_scan.hpp"
#include "lib/stage/interfaces.hpp"

namespace ccsflow::cohort {
namespace {

constexpr Parameter kSampleListParameter =
    text("sample_list", nullptr, "The sample of each row of the sheet, as GROUP.SAMPLE");

/// A list with a line for each row, whose last lines may be empty.
std::vector<std::string> row_values(const Context& context, const char* list, std::size_t rows) {
  std::vector<std::string> values = lines_of(context.text(list));
  if (values.size() > rows) {
    throw Refusal(fmt::format("a cell of the sheet has a line break, so '{}' is too long", list));
  }
  values.resize(rows);
  return values;
}

/// Empty if the text does not say. Numbers do not: 1 is male in some codes and female in others.
std::string sex_in(const std::string& text) {
  const std::string word = folded(text);
  if (word == kFemale || word == "f" || word == "xx") return kFemale;
  return word == kMale || word == "m" || word == "xy" ? kMale : "";
}

bool is_blank(const std::string& text) {
  static const std::set<std::string> blanks = {"", ".", "_", "?", "na", "n/a", "#n/a", "nan"};
  return blanks.contains(folded(text));
}

std::string sexes_of(const Context& context, const std::vector<std::string>& samples) {
  const std::vector<std::string> cells = row_values(context, "sex_list", samples.size());
  std::map<std::string, std::string> sexes;
  std::set<std::string> unclear;
  for (std::size_t row = 0; row < samples.size(); ++row) {
    const std::string sex = sex_in(cells[row]);
    if (sex.empty()) {
      if (!is_blank(cells[row]) && folded(cells[row]) != "unknown") unclear.insert(cells[row]);
    } else if (sexes.try_emplace(samples[row], sex).first->second != sex) {
      throw Refusal(fmt::format("the sheet's Sex has {} as both female and male", samples[row]));
    }
  }
  if (!unclear.empty()) {
    context.note(fmt::format(
        "The sheet's Sex has '{}', which is neither female nor male, so the reads decide there.",
        fmt::join(unclear, "', '")));
  }
  std::string lines;
  for (const auto& [sample, sex] : sexes) lines += fmt::format("{}\t{}\n", sample, sex);
  return lines;
}

void check(const Context& context) {
  for (const fs::path& file : context.inputs("regions")) {
    expect_on_genome(read_intervals(file), file, context);
  }
  if (const auto file = context.optional_input(kBackgroundInput.name)) {
    std::vector<Interval> contigs;
    scan_genome(context, [&](const std::string& name, std::int64_t length) {
      contigs.push_back({name, 0, length});
      return true;
    });
    Background(*file).expect_contigs(contigs);
  }
  const std::vector<std::string> rows = lines_of(context.text(kSampleListParameter.name));
  const std::size_t samples = std::set(rows.begin(), rows.end()).size();
  context.metric("sexes", sexes_of(context, rows));
  context.metric("several", samples > 1 ? "true" : "false");
  context.metric("enough", samples >= kMinCohort ? "true" : "false");
}

/// The sheet from its header on. The engine has read it already, but keeps only the columns that
/// the workflow declares.
std::vector<TableLine> sheet_lines(const fs::path& sheet) {
  const std::string text = read_small_text(sheet);
  for (const char delimiter : kDelimiters) {
    std::vector<TableLine> lines;
    try {
      lines = split_table(text, delimiter, sheet);
    } catch (const Refusal&) {
      continue;  // its quotes are for another delimiter
    }
    const auto header = std::ranges::find_if(lines, [](const TableLine& line) {
      return find_column(line, {"group_id"}) != kNoColumn &&
             find_column(line, {"sample_id"}) != kNoColumn;
    });
    if (header != lines.end()) return {header, lines.end()};
  }
  reject(sheet, "it has no columns Group_ID and Sample_ID");
}

Covariate read_covariate(const fs::path& sheet, const std::string& name,
                         const std::vector<std::string>& samples) {
  const std::vector<TableLine> lines = sheet_lines(sheet);
  const TableLine& header = lines[0];
  const std::size_t column = find_column(header, {folded(name)});
  if (column == kNoColumn) {
    reject(sheet, "it has no column '{}' for --covariates; it has {}", name,
           fmt::join(header.cells, ", "));
  }
  std::map<std::string, std::set<std::string>> values;
  for (const TableLine& line : std::span(lines).subspan(1)) {
    const auto cell = [&](std::size_t i) { return i < line.cells.size() ? line.cells[i] : ""; };
    std::string value = cell(column);
    if (line.cells[0].starts_with('#') || is_blank(value)) continue;
    if (folded(name) == "sex" && !sex_in(value).empty()) value = sex_in(value);
    std::ranges::replace_if(
        value, [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, ' ');
    values[cell(find_column(header, {"group_id"})) + "." + cell(find_column(header, {"sample_id"}))]
        .insert(value);
  }
  Covariate covariate{name};
  for (const std::string& sample : samples) {
    const std::set<std::string>& own = values[sample];
    if (own.size() != 1) {
      reject(sheet, "the sample {} needs one value of the covariate {}, and has {}", sample, name,
             own.empty() ? "none" : fmt::to_string(fmt::join(own, " and ")));
    }
    covariate.values.push_back(*own.begin());
  }
  return covariate;
}

void check_design(const Context& context) {
  if (context.text("group1").empty()) {
    throw Refusal("--covariates needs --compare, and does not work with --dmr_caller dss");
  }
  const std::vector<std::string> rows = lines_of(context.text(kSampleListParameter.name));
  const std::vector<std::string> groups = row_values(context, "group_list", rows.size());
  const std::vector<std::string> types = row_values(context, "type_list", rows.size());
  std::vector<std::string> samples;
  std::set<std::string> seen;
  Values in_first_group;
  std::vector<Covariate> covariates{{"platform"}};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const bool first = groups[row] == context.text("group1");
    if ((!first && groups[row] != context.text("group2")) || !seen.insert(rows[row]).second) {
      continue;
    }
    samples.push_back(rows[row]);
    in_first_group.push_back(first ? 1 : 0);
    const bool pacbio = types[row] == "hifi" || types[row] == "ccs" || types[row] == "subreads";
    covariates[0].values.emplace_back(pacbio ? "hifi" : "nanopore");
  }
  std::string table = fmt::format("sample\t{}\n", fmt::join(samples, "\t"));
  for (const TableLine& line : split_table(context.text("covariates"), ',', "--covariates")) {
    for (const std::string& name : line.cells) {
      const Covariate& covariate =
          covariates.emplace_back(read_covariate(context.input("sheet"), name, samples));
      table += fmt::format("{}\t{}\n", name, fmt::join(covariate.values, "\t"));
      context.note(fmt::format("The comparison allows for {}, as {}.", name,
                               covariate.is_quantity() ? "a quantity" : "labels"));
    }
  }
  design_columns(in_first_group, covariates);
  context.metric("table", table);
}

}  // namespace

Stage check_stage() {
  return {.name = "check",
          .help = "Check regions and a background against the genome, and read the sheet's sexes",
          .inputs = {kReferenceInput, optional_files("regions", "BED"), kBackgroundInput},
          .parameters = {kSampleListParameter, text("sex_list", "", "The Sex of each row")},
          .run = check};
}

Stage design_stage() {
  return {.name = "design",
          .help = "Read a comparison's covariates from the sheet, and refuse it if confounded",
          .inputs = {file("sheet", "The sample sheet")},
          .parameters = {text("group1", "", "The first group's name"),
                         text("group2", "", "The second's"),
                         text("covariates", "", "Columns of the sheet, with commas between"),
                         kSampleListParameter, text("group_list", nullptr, "The group of each row"),
                         text("type_list", "", "The Type of each row")},
          .run = check_design};
}

}  // namespace ccsflow::cohort
