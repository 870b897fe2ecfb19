#include "execute/batch_executor.hpp"

#include "tests/support/testing.hpp"

namespace ccsflow::test {

/// The least that a batch system must offer. It holds up to five jobs, and runs none.
class SmallQueue final : public BatchSystem {
 public:
  std::string name() const override { return "The queue"; }
  bool prepare(const Placement& /*placement*/) override { return true; }
  Resources fit(const Resources& request, const Placement& /*placement*/) const override {
    return request;
  }
  std::size_t max_array_size(const Placement& /*placement*/) const override { return 8; }
  BatchAnswer submit(const BatchJob& job) override {
    sizes_tried.push_back(job.count);
    if (jobs.size() + job.count > 5) return {BatchAnswer::Kind::kFull, {}, "no room"};
    BatchAnswer answer{BatchAnswer::Kind::kAccepted};
    for (std::size_t i = 0; i < job.count; ++i) {
      jobs[{job.name, i}] = {answer.ids.emplace_back(std::to_string(++last_id_))};
    }
    return answer;
  }
  std::optional<JobQueue> queue(const std::string& /*site*/) override { return jobs; }
  bool cancel(const Strings& ids) override {
    std::erase_if(jobs, [&](const auto& job) { return contains(ids, job.second.id); });
    return true;
  }

  JobQueue jobs;
  std::vector<std::size_t> sizes_tried;

 private:
  int last_id_ = 0;
};

using Batch = Sandbox;

TEST_F(Batch, AnySystemGetsArraysThatFitAndAdoption) {
  SmallQueue system;
  Observer quiet;
  const BatchSettings settings{.poll_interval = 3'600'000};
  {
    BatchExecutor killed(system, settings, {}, path(), quiet);
    for (int i = 0; i < 20; ++i) {
      fs::create_directory(path(std::to_string(i)));
      killed.submit({path(std::to_string(i)), {"step"}});
    }
    killed.wait(0);
  }
  EXPECT_EQ(system.jobs.size(), 5);
  EXPECT_THAT(system.sizes_tried, ElementsAre(8, 4, 8, 4, 2, 1, 2, 1));

  BatchExecutor next(system, settings, {}, path(), quiet);
  const std::vector<fs::path> survivors = next.survivors();
  EXPECT_THAT(survivors,
              UnorderedElementsAre(path("0"), path("1"), path("2"), path("3"), path("4")));
  for (const fs::path& folder : survivors) next.adopt({folder});
  next.stop_all();
  EXPECT_THAT(system.jobs, IsEmpty());
}

}  // namespace ccsflow::test
