#include "lib/base/text_file.hpp"
#include "lib/hts/instrument.hpp"
#include "lib/stage/interfaces.hpp"
#include "lib/stage/tool_files.hpp"

namespace ccsflow::clair3 {
namespace {

using namespace bio;

constexpr const char* kTool = "clair3";

/// Prints the first of its arguments that is a model: a path, or a name among Clair3's own.
constexpr const char* kFindModel = R"sh(
program=$(command -v "$0") && own=$(dirname "$program")
for model in "$@"; do
  for folder in "$model" "$own/models/$model" "$own/../models/$model" "/opt/models/$model"; do
    if [ -e "$folder/pileup.index" ] || [ -e "$folder/pileup.pt" ]; then (cd "$folder" && pwd -P); exit 0; fi
  done
done
)sh";

std::vector<std::string> models_for(const Context& context, const std::vector<fs::path>& bams) {
  if (!context.text("model").empty()) {
    return {context.text("model"), fs::path(context.text("model")).filename()};
  }
  std::set<std::string> instruments;
  for (const fs::path& bam : bams) instruments.merge(instruments_of(bam));
  if (instruments.empty()) {
    reject(bams.at(0),
           "its instrument is unknown, so name Clair3's model with --clair3_hifi_model");
  }
  const bool newer = instruments.size() > instruments.count(kSequel) + instruments.count(kSequel2);
  return newer ? std::vector<std::string>{"hifi_revio"}
               : std::vector<std::string>{"hifi_sequel2", "hifi"};
}

/// The model's folder, as Clair3 sees it in its environment.
std::string find_model(const Context& context) {
  std::vector<std::string> candidates;
  if (const auto folder = context.optional_input("model_folder")) {
    fs::create_directory_symlink(fs::canonical(*folder),
                                 candidates.emplace_back(context.scratch() / "model"));
  } else {
    candidates = models_for(context, context.inputs("reads"));
  }
  std::vector<std::string> arguments = {"-c", kFindModel, "run_clair3.sh"};
  arguments.insert(arguments.end(), candidates.begin(), candidates.end());
  const fs::path answer = context.scratch() / "model.txt";
  {
    const std::unique_ptr<std::FILE, decltype(&std::fclose)> out(std::fopen(answer.c_str(), "we"),
                                                                 &std::fclose);
    check_write(out != nullptr, answer);
    context.wait_tool(context.start_tool("clair3:sh", arguments, -1, ::fileno(out.get())));
  }
  LineReader lines(answer);
  const auto found = lines.next();
  if (!found) {
    throw Refusal(
        fmt::format("Clair3 has no model {}; --clair3_hifi_model takes a folder that holds one",
                    context.optional_input("model_folder").value_or(candidates[0]).string()));
  }
  return context.optional_input("model_folder") ? candidates[0] : std::string(*found);
}

/// The words with which Clair3's steps report a crash that its script does not pass on.
void expect_clean_log(const fs::path& log) {
  if (!fs::exists(log)) return;
  for (LineReader lines(log); const auto line = lines.next();) {
    for (const std::string_view sign :
         {"Traceback (most recent call last)", "Segmentation fault", "core dumped", "Killed"}) {
      if (line->find(sign) != line->npos) lines.reject_line("{}", *line);
    }
  }
}

void call(const Context& context) {
  if (context.scratch().native().find_first_of(" \t\n'\"$`\\;&|()<>*?") != std::string::npos) {
    throw Refusal(
        "Clair3 cannot work in a folder whose path has spaces or shell characters; choose another "
        "work folder");
  }
  auto [reference, reads] = AlignedSample(context, context.text("shard"));
  const std::string model = find_model(context);
  const std::vector<bool> wanted = contigs_to_call(reads, context);
  const fs::path bam = context.scratch() / "reads.bam";
  BamWriter merged(bam, reads.header(), BamWriter::Purpose::kIndexed, context.threads());
  for (int contig = 0; (contig = reads.next_contig()) >= 0;) {
    const Record read = reads.next();
    if (wanted[static_cast<std::size_t>(contig)]) merged.write(*read);
  }
  merged.close();

  // The sample's name is set afterwards, because Clair3 puts its arguments into shell commands.
  // Its own choice of contigs knows only names such as chr1 and 1, so the BAM makes the choice.
  const fs::path folder = context.scratch() / "clair3";
  const std::vector<std::string> arguments = {
      "--bam_fn=" + bam.string(),
      "--ref_fn=" + staged_reference(context, reference).string(),
      fmt::format("--threads={}", context.threads()),
      "--platform=hifi",
      "--model_path=" + model,
      "--output=" + folder.string(),
      "--include_all_ctgs"};
  context.run_tool(kTool, arguments);

  const fs::path answer = folder / "merge_output.vcf.gz";
  from_tool("Clair3", answer, [&] {
    expect_clean_log(folder / "run_clair3.log");
    VcfReader in(answer);
    const VcfHeader header =
        renamed_header(repeatable_header(in.header()).get(), context.text("sample"));
    VcfWriter out(context.output("vcf"), header.get());
    context.metric("variants", copy_records(in, out));
    out.close();
  });
  context.metric("model", fs::path(model).filename().string());
}

Stage with_model(Stage stage) {
  stage.inputs.push_back(optional_file("model_folder", "A model that is not among Clair3's own"));
  stage.parameters.push_back(
      text("model", "",
           "One of Clair3's own models, by name or by its path there (default: by instrument)"));
  return stage;
}

void check(const Context& context) {
  const std::string model = context.text("model");
  const fs::path here = model;
  const bool own_folder = here.is_absolute() && fs::is_directory(here);
  if (own_folder && !fs::exists(here / "pileup.index") && !fs::exists(here / "pileup.pt")) {
    reject(here, "it holds no Clair3 model");
  }
  prepare_for_cram(context);
  if (!own_folder) find_model(context);
  context.metric("folder", own_folder ? here.string() : "");
  context.metric("name", own_folder ? "" : model);
}

}  // namespace

CCSFLOW_PLUGIN("Variant calling with Clair3",
               with_model(with_methods(variant_stage("Call variants", {kTool}, call),
                                       "Variants were called with Clair3 {clair3}.")),
               with_model({.name = "check",
                           .help = "Make sure that Clair3 has a model for these reads",
                           .inputs = {files("reads", "BAM or CRAM"), kCramReferenceInput},
                           .tools = {kTool},
                           .run = check}))

}  // namespace ccsflow::clair3
