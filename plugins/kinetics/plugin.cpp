// These stages decode existing calls. They are kept out of ccsmeth.so, so that a change to decoding
// does not make anyone call 5mC again.

#include "kinetics/stages.hpp"

namespace ccsflow::ccsmeth {

CCSFLOW_PLUGIN("Compares HiFi reads' kinetics with the calls that they have", inspect_stage(),
               features_stage())

}  // namespace ccsflow::ccsmeth
