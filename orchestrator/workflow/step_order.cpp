#include "workflow/step_order.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

namespace ccsflow {

void order_steps(Workflow& workflow) {
  std::vector<Step>& steps = workflow.steps;
  boost::adjacency_list<> graph(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const std::string& needed : steps[i].needed_steps) {
      if (needed == steps[i].name) steps[i].place.refuse("step '{}' needs its own output", needed);
      boost::add_edge(i, workflow.step_index(needed), graph);
    }
  }
  // Tarjan's algorithm numbers a component after all that it reaches.
  std::vector<std::size_t> component(steps.size());
  std::vector<std::vector<Step>> components(boost::strong_components(
      graph, boost::make_iterator_property_map(component.begin(),
                                               boost::get(boost::vertex_index, graph))));
  for (std::size_t i = 0; i < steps.size(); ++i) {
    components[component[i]].push_back(std::move(steps[i]));
  }
  steps.clear();
  for (std::vector<Step>& members : components) {
    if (members.size() > 1) {
      members[0].place.refuse("these steps need one another in a cycle: {}",
                              fmt::join(names_of(members), ", "));
    }
    steps.push_back(std::move(members[0]));
  }
}

}  // namespace ccsflow
