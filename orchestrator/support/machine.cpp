#include "support/machine.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ccsflow {
namespace {

/// The numbers in a control file. "max" and -1, which mean no limit, give 0.
std::array<double, 2> limits_in(const fs::path& file) {
  std::array<double, 2> numbers{};
  const Strings words = split(try_read_file(file).value_or(""), ' ');
  for (std::size_t i = 0; i < std::min(words.size(), numbers.size()); ++i) {
    numbers.at(i) = std::max(0.0, std::atof(words[i].c_str()));
  }
  return numbers;
}

void apply_group(const fs::path& group, Resources& resources) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    const double bytes = limits_in(group / name)[0];
    if (bytes > 0 && bytes < static_cast<double>(resources.memory)) {
      resources.memory = static_cast<std::uint64_t>(bytes);
    }
  }
  const std::array version1 = {limits_in(group / "cpu.cfs_quota_us")[0],
                               limits_in(group / "cpu.cfs_period_us")[0]};
  for (const auto& [quota, period] : {limits_in(group / "cpu.max"), version1}) {
    if (quota > 0 && period > 0) {
      resources.cpus = std::min(resources.cpus, static_cast<int>(std::ceil(quota / period)));
    }
  }
}

}  // namespace

Resources capped(Resources request, const Resources& limit) {
  request.cpus = std::min(request.cpus, limit.cpus);
  if (limit.memory > 0) request.memory = std::min(request.memory, limit.memory);
  if (limit.time > 0) {
    request.time = request.time > 0 ? std::min(request.time, limit.time) : limit.time;
  }
  return request;
}

Resources available_resources(const fs::path& root) {
  Resources resources;
  cpu_set_t allowed;
  resources.cpus = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : static_cast<int>(::sysconf(_SC_NPROCESSORS_ONLN));
  resources.memory =
      static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));

  // Each line is "id:controllers:path"; version 2 names no controllers.
  for (const std::string& line :
       split(try_read_file(root / "proc/self/cgroup").value_or(""), '\n')) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    const std::string controllers = line.substr(first + 1, second - first - 1);
    const Strings names = split(controllers, ',');
    if (!names.empty() && !contains(names, "memory") && !contains(names, "cpu")) continue;
    fs::path group = root / "sys/fs/cgroup" / controllers;
    apply_group(group, resources);
    for (const std::string& part : split(line.substr(second + 1), '/')) {
      apply_group(group /= part, resources);
    }
  }
  return resources;
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace ccsflow
