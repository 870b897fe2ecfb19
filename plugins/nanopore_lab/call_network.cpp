#include "lib/pores/calls.hpp"
#include "nanopore_lab/signal_model.hpp"
#include "nanopore_lab/site_kmers.hpp"
#include "nanopore_lab/site_windows.hpp"
#include "nanopore_lab/stages.hpp"

namespace ccsflow::nanopore {
namespace {

class NetworkCaller {
 public:
  NetworkCaller(const Context& context, const PoreTable& table)
      : table_(table),
        base_table_(read_base_table(context, table)),
        model_(read_signal_model(context.input("model"), table)),
        seen_(table, model_.seen),
        network_(make_network({.design = model_.design, .gpu = context.flag("gpu")})) {
    if (!network_->set_weights(std::exchange(model_.weights, {}))) {
      bio::reject(context.input("model"), "its weights do not fit its sizes");
    }
  }

  std::vector<Call> calls(const SignalRead& read, bool only_seen) const {
    const ReadWindows windows(read, base_table_, table_.motif);
    std::vector<std::size_t> sites;
    Batch batch;
    for (std::size_t site = 0; site < read.sites.size(); ++site) {
      const auto window = windows.window(site);
      if (!window || (only_seen && !seen_.cover(window_context(*window, table_)))) continue;
      sites.push_back(site);
      add_window(*window, model_.design, batch);
    }
    if (sites.empty()) return {};
    std::vector<Call> result;
    for (const float logit : network_->predict(batch)) {
      result.push_back({sites[result.size()], 1, log_sigmoid(logit), log_sigmoid(-logit)});
    }
    return result;
  }

 private:
  const PoreTable& table_;
  PoreTable base_table_;
  SignalModel model_;
  SeenKmers seen_;
  std::unique_ptr<Network> network_;
};

/// Adds each run of sites that the network left out of a group, with the group's verdict.
std::vector<Call> fill_from_groups(std::vector<Call> calls, const std::vector<Call>& groups,
                                   std::size_t sites) {
  std::vector<bool> called(sites);
  for (const Call& call : calls) called[call.first_site] = true;
  for (const Call& group : groups) {
    for (std::size_t site = group.first_site; site < group.first_site + group.site_count; ++site) {
      if (called[site]) continue;
      if (site == group.first_site || called[site - 1]) {
        calls.push_back({site, 0, group.modified, group.unmodified});
      }
      ++calls.back().site_count;
    }
  }
  std::ranges::sort(calls, {}, &Call::first_site);
  return calls;
}

void call_with_network(const Context& context) {
  ReadWalk walk(context);
  const NetworkCaller network(context, walk.table());
  write_calls(context, walk, "nanopore.call_network", "network; " + chemistry_of(walk.table()),
              [&](const SignalRead& read) { return network.calls(read, false); });
}

void call_with_both(const Context& context) {
  ReadWalk walk(context);
  const NetworkCaller network(context, walk.table());
  write_calls(context, walk, "nanopore.call_combined",
              "network and profile HMM; " + chemistry_of(walk.table()),
              [&](const SignalRead& read) {
                return fill_from_groups(network.calls(read, true), hmm_calls(read, walk.table()),
                                        read.sites.size());
              });
}

Stage network_calling_stage(const char* name, const char* help, bio::Run run) {
  return calling_stage({.name = name,
                        .help = help,
                        .inputs = {file("model", "From nanopore.train_network")},
                        .parameters = {kNetworkGpu},
                        .run = run});
}

}  // namespace

Stage call_network_stage() {
  return network_calling_stage("nanopore.call_network", "Call every site with a trained network",
                               call_with_network);
}

Stage call_combined_stage() {
  Stage stage = network_calling_stage(
      "nanopore.call_combined",
      "Call with the network where it saw the k-mers, and elsewhere with the HMM", call_with_both);
  // A published table would be for another modification than the network's.
  *std::ranges::find(stage.inputs, std::string_view("table"), &Input::name) =
      file("table", "From nanopore.amortize");
  return stage;
}

}  // namespace ccsflow::nanopore
