#include "lib/stage/interfaces.hpp"
#include "lib/stage/sample_reads.hpp"
#include "minimap2/align.hpp"

namespace ccsflow::minimap2 {
namespace {

Stage with_preset(Stage stage) {
  stage.parameters.push_back(text("preset", "map-hifi", "The kind of reads", "map-hifi|map-ont"));
  return stage;
}

}  // namespace

CCSFLOW_PLUGIN("Alignment with minimap2",
               with_preset(bio::index_stage("Index a reference", "minimap2", build_index)),
               with_preset(bio::for_sample_reads(bio::with_methods(
                   bio::align_stage("Align and sort reads, keeping their tags", "minimap2", align),
                   "Reads were aligned with minimap2 {minimap2}."))))

}  // namespace ccsflow::minimap2
