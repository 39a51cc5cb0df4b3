#include "harness/fixture.hpp"

#include <copse/program.hpp>

#include "harness/parallel.hpp"
#include "peer_sources.hpp"

namespace bench {
namespace {

// Neither a rank nor `npos`.
constexpr u32 no_answer = copse::npos - 1;

}  // namespace

copse::kernel fixture::peer_kernel(const std::string& name) const {
  return {copse::program::from_sources(device_, peer_sources()), name};
}

bool fixture::holds_container_of(const scenario& task) const {
  return container_ && container_of(task) == container_of(container_task_);
}

std::span<u32> fixture::host_answers(std::size_t count) {
  host_answers_.resize(query_count_);
  const std::span<u32> answers(host_answers_.data(), count);
  parallel_fill(answers, [](std::size_t) { return no_answer; });
  return answers;
}

std::vector<double> fixture::time_first_runs(
    const std::function<double(const copse::context&)>& timed_run) const {
  timed_run(device_);
  return time_cold_calls([&] { return timed_run(copse::context(device_.device())); });
}

}  // namespace bench
