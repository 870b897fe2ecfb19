#include "report/dag_picture.hpp"

#include <algorithm>

#include "report/html.hpp"

namespace ccsflow {
namespace {

constexpr int kRowHeight = 34;
constexpr int kLaneWidth = 16;
constexpr int kMargin = 24;

std::vector<const Step*> steps_to_draw(const Workflow& workflow,
                                       const std::set<std::string>& shown) {
  std::vector<const Step*> steps;
  for (const Step& step : workflow.steps) {
    if (shown.contains(step.name)) steps.push_back(&step);
  }
  return steps;
}

std::string action_of(const Step& step) {
  return (step.stage ? step.stage->full_name() : "script") +
         (step.each.empty() ? "" : fmt::format(", for each {}", fmt::join(step.each, " and ")));
}

}  // namespace

// Drawn like a commit graph: a row for each step, and a lane down which its outputs run to their
// last reader. No line then crosses a label, whatever the graph.
std::string dag_svg(const Workflow& workflow, const std::set<std::string>& shown) {
  static const Strings colours = {"#2b6cb0", "#2b7a57", "#b9770e", "#8e44ad", "#c0392b", "#117a8b"};
  const std::vector<const Step*> steps = steps_to_draw(workflow, shown);
  const auto y = [](std::size_t row) { return kMargin + static_cast<int>(row) * kRowHeight; };
  const auto x = [](std::size_t lane) { return kMargin + static_cast<int>(lane) * kLaneWidth; };

  std::vector<std::size_t> lanes;
  std::vector<std::size_t> busy_until;
  for (std::size_t row = 0; row < steps.size(); ++row) {
    std::size_t last = row;
    for (std::size_t later = row; later < steps.size(); ++later) {
      if (steps[later]->needed_steps.contains(steps[row]->name)) last = later;
    }
    auto lane = std::ranges::find_if(busy_until, [row](std::size_t until) { return until <= row; });
    if (lane == busy_until.end()) lane = busy_until.insert(lane, 0);
    *lane = last;
    lanes.push_back(static_cast<std::size_t>(lane - busy_until.begin()));
  }

  std::string lines;
  std::string nodes;
  std::size_t longest = 0;
  for (std::size_t row = 0; row < steps.size(); ++row) {
    const std::string& colour = colours[row % colours.size()];
    for (std::size_t later = row + 1; later < steps.size(); ++later) {
      if (!steps[later]->needed_steps.contains(steps[row]->name)) continue;
      lines += fmt::format("<path d='M{0} {1}V{2}C{0} {3} {0} {3} {4} {3}' stroke='{5}'/>\n",
                           x(lanes[row]), y(row), y(later) - kRowHeight / 2, y(later),
                           x(lanes[later]), colour);
    }
    const std::string action = action_of(*steps[row]);
    longest = std::max(longest, steps[row]->name.size() + action.size());
    nodes += fmt::format(
        "<circle cx='{}' cy='{}' r='6' fill='{}' stroke='#fff'/><text x='{}' y='{}'><tspan "
        "font-weight='bold'>{}</tspan>"
        "<tspan dx='10' fill='#5b6876'>{}</tspan></text>\n",
        x(lanes[row]), y(row), colour, x(busy_until.size()) + 4, y(row) + 5, steps[row]->name,
        escape_html(action));
  }
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
      "font-size='14'>\n"
      "<rect width='100%' height='100%' fill='#fff'/>\n<g fill='none' "
      "stroke-width='2'>\n{}</g>\n{}</svg>\n",
      x(busy_until.size()) + 9 * static_cast<int>(longest) + kMargin, y(steps.size()), lines,
      nodes);
}

std::string dag_dot(const Workflow& workflow, const std::set<std::string>& shown) {
  std::string text = "digraph {\n";
  for (const Step* step : steps_to_draw(workflow, shown)) {
    text += fmt::format("  \"{}\";\n", step->name);
    for (const std::string& needed : step->needed_steps) {
      if (shown.contains(needed)) text += fmt::format("  \"{}\" -> \"{}\";\n", needed, step->name);
    }
  }
  return text + "}\n";
}

}  // namespace ccsflow
