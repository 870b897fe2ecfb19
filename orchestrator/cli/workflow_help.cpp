#include "cli/workflow_help.hpp"

#include "workflow/parser.hpp"

namespace ccsflow {
namespace {

struct Topic {
  std::string name;
  Options options{};
};

void add_to_topic(std::vector<Topic>& topics, const std::string& name, Option option) {
  auto topic = std::ranges::find(topics, name, &Topic::name);
  if (topic == topics.end()) topic = topics.insert(topic, {name});
  topic->options.push_back(std::move(option));
}

}  // namespace

std::string describe_workflow(const Toml& document, const Options& options) {
  std::vector<Topic> topics{{"Required"}};
  for (const Field& field : declared_parameters(document)) {
    const std::string topic = document.at("params").at(field.name).text_or("topic", "Parameters");
    add_to_topic(topics, field.required() ? "Required" : topic, option_for(field));
  }
  constexpr std::string_view kSlurmMark = "Slurm: ";
  Options slurm;
  for (const Option& option : options) {
    if (option.help.starts_with(kSlurmMark)) {
      std::string& help = slurm.emplace_back(option).help;
      help.erase(0, kSlurmMark.size());
      help[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(help[0])));
    } else {
      add_to_topic(topics, "Running", option);
    }
  }
  std::string text = workflow_help(document) + "\n";
  for (const Topic& topic : topics) text += describe_options(topic.name, topic.options);
  return text + describe_options("Slurm", slurm);
}

}  // namespace ccsflow
