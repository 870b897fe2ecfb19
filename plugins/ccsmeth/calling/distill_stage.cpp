#include <fmt/format.h>

#include "ccsmeth/calling/calling_path.hpp"
#include "ccsmeth/calling/distill.hpp"
#include "ccsmeth/stages.hpp"

namespace ccsflow::ccsmeth {
namespace {

void distill_student(const Context& context) {
  const Model model = load_read_model(context.input("model"));
  const DistillSettings settings{static_cast<std::size_t>(context.integer("cpgs")),
                                 static_cast<std::size_t>(context.integer("epochs"))};
  if (context.flag("only_if_it_pays") &&
      !distilling_pays(model, estimate_cpgs(context.input("reads")), settings)) {
    context.log("These reads are called sooner without a student.");
    return write_student(context.output("student"),
                         {.teacher = model.checksum, .reads = fingerprint(context.input("reads"))});
  }
  const Student student = distill(context, model, settings);
  write_student(context.output("student"), student);
  context.metric("teacher share", fmt::format("{:.4f}", student.teacher_share));
  context.metric("agreement with exact", student.overall.text());
  context.metric("agreement in low-pass reads", student.low_pass.text());
  context.metric("agreement in high-pass reads", student.high_pass.text());
}

}  // namespace

Stage distill_stage() {
  return {
      .name = "distill",
      .help = "Train a small, fast network to imitate a model on these reads",
      .inputs = {file("reads", "HiFi BAM with kinetics"), kReadModelInput},
      .parameters = {integer("cpgs", "300000", "The most CpGs to sample and label", "2000",
                             "1000000"),
                     integer("epochs", "15", "Passes over them", "1", "1000"),
                     flag("only_if_it_pays",
                          "Write an empty student for reads that are called sooner without one")},
      .outputs = {{"student", "model.student",
                   "The network, its teacher share and its measured agreement"}},
      .run = distill_student};
}

}  // namespace ccsflow::ccsmeth
