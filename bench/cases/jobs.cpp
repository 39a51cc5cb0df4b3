// Whole jobs: an index is built from shuffled keys and used once.

#include <optional>
#include <type_traits>
#include <vector>

#include "harness/dispatch.hpp"
#include "harness/runners.hpp"
#include "harness/sampling.hpp"
#include "peers/thrust_peer.hpp"

namespace bench {
namespace {

/// The steps of `thrust_job`, on keys and queries in arrays or in vectors.
template <class Build, class Keys>
class copse_job {
 public:
  copse_job(const copse::context& device, const Build& build, const Keys& keys, const Keys& queries)
      : device_(device), build_(build), keys_(keys), queries_(queries) {}

  void build() { index_.emplace(build_(device_, keys_)); }
  void find() { rows_.emplace(index_->find(queries_)); }
  void wait() const { device_.wait(); }
  [[nodiscard]] std::vector<copse::row> sample() const { return sample_of(*rows_); }

  void discard() {
    if constexpr (on_device) {
      if (rows_) {
        // Zeroes them: the next job may get this memory, with the right answers in it.
        rows_->resize(0);
        rows_->resize(queries_.size());
      }
    }
    rows_.reset();
    index_.reset();
    wait();
  }

 private:
  static constexpr bool on_device = std::is_same_v<Keys, copse::array<u64>>;

  const copse::context& device_;
  const Build& build_;
  const Keys& keys_;
  const Keys& queries_;
  std::optional<std::invoke_result_t<Build, copse::context, Keys>> index_;
  std::optional<std::conditional_t<on_device, copse::array<copse::row>, std::vector<copse::row>>>
      rows_;
};

void run_whole(auto& job) {
  job.build();
  job.find();
  job.wait();
}

measurement time_job(auto& job, std::size_t queries) {
  const auto discard = [&] { job.discard(); };
  // Timed by itself, since a wait in the middle would slow the job.
  const auto build = [&] {
    job.build();
    job.wait();
  };
  const double build_seconds = median_of(time_calls(build, discard));
  measurement result{time_calls([&] { run_whole(job); }, discard), queries};
  result.counters["build_ms"] = build_seconds * 1e3;
  return result;
}

bool on_arrays(const scenario& task) {
  return task.variant == variant::arrays || task.variant == variant::first_arrays;
}

/// Calls `run(job)`, with the job's input in place and the device idle, and checks its answers.
void with_job(const copse::context& device, workload<u64>& work, const scenario& task,
              const auto& build, const auto& run) {
  const std::vector<u64>& queries = work.queries(task);
  const auto run_on = [&](const auto& keys, const auto& batch) {
    copse_job job(device, build, keys, batch);
    job.wait();
    run(job);
    work.check(task, queries, job.sample());
    job.discard();
  };
  if (on_arrays(task)) {
    run_on(copse::array<u64>(device, work.shuffled_keys()), copse::array<u64>(device, queries));
  } else {
    run_on(work.shuffled_keys(), queries);
  }
}

measurement time_thrust_job(workload<u64>& work, const scenario& task) {
  const std::vector<u64>& queries = work.queries(task);
  const auto job =
      make_thrust_job(untyped(work.shuffled_keys()), untyped(queries), on_arrays(task));
  measurement result = time_job(*job, queries.size());
  work.check(task, queries,
             sample_of(queries.size(), [&](std::size_t i) { return job->answer(i); }));
  return result;
}

}  // namespace

measurement run_job(fixture& shared, const scenario& task) {
  workload<u64>& work = shared.data<u64>(task);
  if (task.who == contender::thrust) {
    return time_thrust_job(work, task);
  }
  return with_builder<u64>(task.who, [&](const auto& build) {
    measurement result{{}, task.batch};
    if (task.variant == variant::arrays || task.variant == variant::vectors) {
      with_job(shared.device(), work, task, build,
               [&](auto& job) { result = time_job(job, task.batch); });
      return result;
    }
    result.seconds = shared.time_first_runs([&](const copse::context& device) {
      double seconds = 0;
      with_job(device, work, task, build,
               [&](auto& job) { seconds = seconds_of([&] { run_whole(job); }); });
      return seconds;
    });
    return result;
  });
}

}  // namespace bench
