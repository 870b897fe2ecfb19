// These stages decode existing calls. They are kept out of the libraries that make calls, so that a
// change to decoding does not make anyone call 5mC again.

#include "inspect/stages.hpp"

CCSFLOW_PLUGIN("Looks at the calls that reads already have, to route them or to label examples",
               ccsflow::ccsmeth::inspect_stage(), ccsflow::nanopore::inspect_stage(),
               ccsflow::ccsmeth::features_stage())
