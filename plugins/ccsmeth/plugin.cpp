#include "ccsmeth/stages.hpp"

namespace ccsflow::ccsmeth {

CCSFLOW_PLUGIN("5mCpG from HiFi kinetics, with ccsmeth's models", check_stage(), call_mods_stage(),
               distill_stage(), train_stage(), train_site_stage())

}  // namespace ccsflow::ccsmeth
