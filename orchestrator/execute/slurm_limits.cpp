#include "execute/slurm_limits.hpp"

#include <pwd.h>

#include <limits>

#include "support/error.hpp"

namespace ccsflow::slurm {
namespace {

constexpr Resources kUnlimited{.cpus = std::numeric_limits<int>::max()};

bool mentions(const std::string& text, const char* word) { return text.find(word) != text.npos; }

/// "UNLIMITED" and an absent field give 0, which in Resources means no limit.
std::uint64_t count_in(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); }

/// Reads DAYS-HH:MM:SS.
Millis parse_limit(const std::string& text) {
  const std::size_t dash = text.find('-');
  Millis seconds = 0;
  for (const std::string& part : split(text.substr(dash + 1), ':')) {
    seconds = 60 * seconds + std::atol(part.c_str());
  }
  return 1000 * (seconds + (dash == text.npos ? 0 : std::atol(text.c_str()) * 24 * 3600));
}

StringMap fields_of(const std::string& line, char separator) {
  StringMap fields;
  for (const std::string& word : split(line, separator)) {
    const std::size_t equals = word.find('=');
    if (equals != word.npos) fields.try_emplace(word.substr(0, equals), word.substr(equals + 1));
  }
  return fields;
}

Resources lowest(const Resources& a, const Resources& b) {
  Resources both = capped(a, b);
  if (a.memory == 0) both.memory = b.memory;
  return both;
}

Resources limit_of(std::uint64_t cpus, std::uint64_t memory, Millis time) {
  return {cpus > 0 ? static_cast<int>(cpus) : kUnlimited.cpus, memory, time};
}

/// The column of sacctmgr that holds the limit which a reason names; empty if it is not one on the
/// size or number of jobs.
std::string field_behind(const std::string& reason) {
  if (!(reason.starts_with("QOS") || reason.starts_with("Assoc")) || mentions(reason, "Min")) {
    return "";
  }
  const bool of_group = mentions(reason, "Grp");
  const std::string per = mentions(reason, "PerUser")      ? "PU"
                          : mentions(reason, "PerAccount") ? "PA"
                                                           : "";
  if (mentions(reason, "Submit")) return of_group ? "GrpSubmit" : "MaxSubmit" + per;
  if (mentions(reason, "Wall")) return of_group ? "" : "MaxWall";
  if (!mentions(reason, "Cpu") && !mentions(reason, "Mem")) return "";
  return of_group ? "GrpTRES" : mentions(reason, "PerNode") ? "MaxTRESPerNode" : "MaxTRES" + per;
}

std::vector<Strings> accounts(Strings question, std::size_t columns) {
  question.insert(question.begin(), {"sacctmgr", "--noheader", "--parsable2", "show"});
  return ask(question, columns).value_or(std::vector<Strings>{});
}

std::string user_name() {
  const passwd* user = ::getpwuid(::getuid());
  return user ? user->pw_name : environment("USER");
}

Resources fit_into(const Resources& wanted, Resources max, const Request& request) {
  if (request.memory_per_cpu > 0 && max.memory > 0) {
    max.cpus = static_cast<int>(std::clamp<std::uint64_t>(max.memory / request.memory_per_cpu, 1,
                                                          static_cast<std::uint64_t>(max.cpus)));
  }
  return capped(wanted, max);
}

bool is_less(const Resources& given, const Resources& wanted) {
  return given.cpus < wanted.cpus || given.memory < wanted.memory ||
         (given.time > 0 && (wanted.time == 0 || given.time < wanted.time));
}

}  // namespace

std::optional<Limits::Cluster> Limits::read_cluster(const std::string& name) {
  const Captured config = run({"scontrol", "show", "config"}, name);
  if (mentions(config.output, "invalid entry") || mentions(config.output, "No cluster")) {
    refuse("Slurm has no cluster {} that can be reached:\n{}", name, config.output);
  }
  if (config.status != 0) return std::nullopt;
  const Captured partitions = run({"scontrol", "--all", "--oneliner", "show", "partitions"}, name);
  const Captured nodes = run({"scontrol", "--all", "--oneliner", "show", "nodes"}, name);
  if (partitions.status != 0 || nodes.status != 0) return std::nullopt;

  std::string text = config.output;
  std::erase(text, ' ');
  StringMap settings = fields_of(text, '\n');
  Cluster cluster{settings["ClusterName"],
                  std::max<std::size_t>(1, count_in(settings["MaxArraySize"]))};
  if (const auto tasks =
          count_in(fields_of(settings["SchedulerParameters"], ',')["max_array_tasks"])) {
    cluster.max_array_size = std::min(cluster.max_array_size, tasks);
  }

  // The CPUs, megabytes and GPUs that a job can have of each kind of node, by partition.
  std::map<std::string, std::set<std::tuple<std::uint64_t, std::uint64_t, bool>>> shapes;
  for (const std::string& line : split(nodes.output, '\n')) {
    StringMap node = fields_of(line, ' ');
    for (const std::string& partition : split(node["Partitions"], ',')) {
      shapes[partition].emplace(count_in(node[node.contains("CPUEfctv") ? "CPUEfctv" : "CPUTot"]),
                                count_in(node["RealMemory"]) - count_in(node["MemSpecLimit"]),
                                mentions(node["Gres"], "gpu"));
    }
  }
  for (const std::string& line : split(partitions.output, '\n')) {
    StringMap fields = fields_of(line, ' ');
    const std::string partition = fields["PartitionName"];
    if (partition.empty()) continue;
    if (fields["Default"] == "YES") cluster.default_partition = partition;
    cluster.partition_qos[partition] = fields["QoS"];
    const Resources own =
        limit_of(count_in(fields["MaxCPUsPerNode"]), count_in(fields["MaxMemPerNode"]) << 20U,
                 parse_limit(fields["MaxTime"]));
    if (shapes[partition].empty()) cluster.slots.push_back({partition, own});
    for (const auto& [cpus, megabytes, gpu] : shapes[partition]) {
      Resources max = lowest(own, limit_of(cpus, megabytes << 20U, 0));
      const std::uint64_t per_cpu = count_in(fields["MaxMemPerCPU"]) << 20U;
      max = lowest(max, limit_of(0, per_cpu * static_cast<std::uint64_t>(max.cpus), 0));
      cluster.slots.push_back({partition, max, gpu});
    }
  }
  return cluster;
}

std::vector<const Limits::Cluster*> Limits::clusters_of(const Request& request) const {
  std::vector<const Cluster*> clusters;
  for (const auto& [name, cluster] : sites_.at(request.clusters)) clusters.push_back(&cluster);
  return clusters;
}

bool Limits::load(const Request& request) {
  if (!sites_.contains(request.clusters)) {
    std::map<std::string, Cluster> site;
    for (const std::string& name : clusters_in(request.clusters)) {
      auto cluster = read_cluster(name);
      if (!cluster) return false;
      site[name] = std::move(*cluster);
    }
    sites_[request.clusters] = std::move(site);
  }
  Strings known;
  for (const Cluster* cluster : clusters_of(request)) {
    std::ranges::move(keys_of(cluster->partition_qos), std::back_inserter(known));
  }
  for (const std::string& partition : request.partitions) {
    if (contains(known, partition)) continue;
    refuse("Slurm has no partition {}{}", partition, suggestion(partition, known));
  }
  if (slots_for(request, {}).empty()) {
    refuse("Slurm has no default partition; --partition names one");
  }
  return true;
}

std::vector<Limits::Slot> Limits::slots_for(const Request& request,
                                            const Placement& placement) const {
  std::vector<Slot> slots;
  for (const Cluster* cluster : clusters_of(request)) {
    const Strings wanted =
        request.partitions.empty() ? Strings{cluster->default_partition} : request.partitions;
    for (Slot slot : cluster->slots) {
      if (!contains(wanted, slot.partition)) continue;
      const auto learned = learned_.find({placement.step, slot.partition});
      if (learned != learned_.end()) slot.max = lowest(slot.max, learned->second);
      slots.push_back(std::move(slot));
    }
  }
  if (placement.gpu && std::ranges::any_of(slots, &Slot::gpu)) {
    std::erase_if(slots, [](const Slot& slot) { return !slot.gpu; });
  }
  return slots;
}

Resources Limits::fit(const Resources& wanted, const Request& request,
                      const Placement& placement) const {
  // Too little memory or time fails a task, so the worse of those two cuts decides. Too few CPUs
  // only slow it down.
  const auto merit = [&](const Resources& given) {
    const auto share = [](auto part, auto whole) {
      return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 1.0;
    };
    const double memory = share(given.memory, wanted.memory);
    const double time = share(given.time, wanted.time);
    return std::tuple(std::min(memory, time), std::max(memory, time), given.time == 0, given.time,
                      given.cpus);
  };
  std::vector<Resources> choices;
  for (const Slot& slot : slots_for(request, placement)) {
    choices.push_back(fit_into(wanted, slot.max, request));
  }
  return choices.empty() ? wanted : *std::ranges::max_element(choices, {}, merit);
}

Strings Limits::partitions_for(const Resources& job, const Request& request,
                               const Placement& placement) const {
  Strings partitions = request.partitions;
  const std::vector<Slot> slots = slots_for(request, placement);
  std::erase_if(partitions, [&](const std::string& partition) {
    return std::ranges::none_of(slots, [&](const Slot& slot) {
      return slot.partition == partition && !is_less(fit_into(job, slot.max, request), job);
    });
  });
  return partitions;
}

std::size_t Limits::max_array_size(const Request& request) const {
  return std::ranges::min(clusters_of(request), {}, &Cluster::max_array_size)->max_array_size;
}

std::multimap<std::string, std::string> Limits::look_up(const std::string& field,
                                                        Objection objection,
                                                        const Request& request) const {
  const auto& site = sites_.at(request.clusters);
  const Cluster& cluster =
      site.contains(objection.cluster) ? site.at(objection.cluster) : site.begin()->second;
  const std::string user = user_name();
  if (objection.account.empty()) objection.account = request.account;
  if (objection.account.empty()) {
    for (const Strings& row : accounts({"user", user, "format=User,DefaultAccount"}, 2)) {
      objection.account = row[1];
    }
  }
  const bool of_qos = objection.reason.starts_with("QOS");
  std::multimap<std::string, std::string> values;
  Strings own_qos = split(objection.qos.empty() ? request.qos : objection.qos, ',');
  for (const Strings& row :
       accounts({"associations", "where", "cluster=" + cluster.name, "account=" + objection.account,
                 "format=User,Partition,DefaultQOS,QOS," + (of_qos ? "ID" : field)},
                5)) {
    if (!of_qos && (row[0].empty() || row[0] == user)) values.emplace(row[1], row[4]);
    if (row[0] != user || !own_qos.empty()) continue;
    own_qos = split(row[2].empty() ? row[3] : row[2], ',');
    if (contains(own_qos, "normal")) own_qos = {"normal"};
  }
  for (const Strings& row :
       of_qos ? accounts({"qos", "format=Name," + field}, 2) : std::vector<Strings>{}) {
    if (contains(own_qos, row[0])) values.emplace("", row[1]);
    for (const Slot& slot : slots_for(request, {})) {
      const auto qos = cluster.partition_qos.find(slot.partition);
      if (qos != cluster.partition_qos.end() && qos->second == row[0]) {
        values.emplace(slot.partition, row[1]);
      }
    }
  }
  return values;
}

void Limits::learn(const Objection& objection, const Resources& job, const Request& request,
                   const Placement& placement) {
  const std::string field = field_behind(objection.reason);
  if (field.empty() || !examined_
                            .insert(fmt::format("{} {} {} {} {}", placement.step, objection.reason,
                                                job.cpus, job.memory, job.time))
                            .second) {
    return;
  }
  // One limit can override another, so the job shrinks to the highest that it is over. If Slurm
  // objects again, it shrinks to the next.
  const auto values = look_up(field, objection, request);
  const auto size = [](const Resources& limit) {
    return std::tuple(limit.cpus, limit.memory, limit.time);
  };
  for (const Slot& slot : slots_for(request, placement)) {
    std::vector<Resources> exceeded;
    for (const auto& [partition, value] : values) {
      if (!partition.empty() && partition != slot.partition) continue;
      StringMap amounts = fields_of(value, ',');
      Resources limit = kUnlimited;
      if (field == "MaxWall") limit.time = parse_limit(value);
      if (mentions(objection.reason, "Cpu")) limit = limit_of(count_in(amounts["cpu"]), 0, 0);
      if (mentions(objection.reason, "Mem") && amounts.contains("mem")) {
        limit.memory = parse_memory(amounts["mem"]);
      }
      if (is_less(fit_into(job, limit, request), job)) exceeded.push_back(limit);
    }
    if (exceeded.empty()) continue;
    Resources& learned =
        learned_.try_emplace({placement.step, slot.partition}, kUnlimited).first->second;
    learned = lowest(learned, std::ranges::max(exceeded, {}, size));
  }
}

bool Limits::allows_no_jobs(const Objection& objection, const Request& request) {
  const std::string field = field_behind(objection.reason);
  const std::string question =
      fmt::format("{} {}", objection.reason, fmt::join(request.options, " "));
  if (field.empty() || examined_.contains(question)) return false;
  const auto values = look_up(field, objection, request);
  if (std::ranges::any_of(values, [](const auto& value) { return value.second == "0"; })) {
    return true;
  }
  examined_.insert(question);
  return false;
}

}  // namespace ccsflow::slurm
