#pragma once

#include "report/crate.hpp"

namespace ccsflow {

/// Writes the trace, report, timeline, DAG picture and RO-Crate into OUTDIR/pipeline_info.
/// `copies` gives further paths for "trace", "report", "timeline" and "dag".
void write_pipeline_info(const Workflow& workflow, const RunRow& run,
                         const std::vector<TaskRow>& tasks, const RunContents& contents,
                         const StringMap& copies);

/// Writes the DAG in the format that the file's name asks for: .svg, .html or .dot.
void write_dag(const fs::path& file, const Workflow& workflow, const std::set<std::string>& steps);

}  // namespace ccsflow
