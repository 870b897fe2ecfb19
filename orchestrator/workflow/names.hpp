#pragma once

#include "workflow/workflow.hpp"

namespace ccsflow {

/// Refuses a reference to something that the workflow lacks, giving the nearest valid name.
/// `script` is the shell step whose `run` holds the reference, if one does.
void expect_known(const Workflow& workflow, const Reference& reference, const Place& place,
                  const Step* script = nullptr);

/// True for braces in a script that belong to another language, such as Python's {row.name}.
bool is_foreign(const Workflow& workflow, const Reference& reference, const Step& script);

/// The declaration behind a parameter, column or metric; null if there is none.
const Field* field_of(const Workflow& workflow, const Reference& reference);
bool names_file(const Workflow& workflow, const Reference& reference);
/// The dimensions of the table, step or check that a reference reads; none for other references.
const Strings& source_dimensions(const Workflow& workflow, const Reference& reference);
/// True if the reference has at most one value for each task or row with these dimensions.
bool is_single(const Workflow& workflow, const Reference& reference, const Strings& dimensions);

}  // namespace ccsflow
