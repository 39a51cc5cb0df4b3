#include "index/sorted_index/buckets.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "algorithms/transfer.hpp"
#include "index/sorted_index/layout.hpp"
#include "memory/allocation.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

constexpr std::size_t bucket_bytes = 32;
constexpr std::size_t job_bytes = 16;
// Further steps collide in local memory, and cost more than the links that they save.
constexpr std::uint32_t step_limit = 8;
// A link has at most 2^24 buckets, which suits 2^27 keys.
constexpr std::uint32_t longest_run_shift = 27;
// Enough to know the share of overflows to within 1%.
constexpr std::uint32_t overflow_samples = 4096;
// Following a link to a second bucket takes about as long as passing this many splitters.
constexpr std::uint32_t steps_per_link = 64;
// Past this many buckets in a row, the tree is as quick.
constexpr std::size_t most_levels = 4;

// On smooth keys, about one key in thirty then lies in a bucket that overflows.
constexpr bucket_plan usual_plan{80, COPSE_LEAF_KEYS};
// Between these sizes, an index is beyond a GPU's first cache, and within its second
// even at several times the size. There, each read that emptier buckets save is a gain.
constexpr std::size_t least_cached_keys = std::size_t{1} << 16;
constexpr std::size_t most_cached_keys = std::size_t{1} << 20;
// These two are as empty as the limit on memory allows.
constexpr bucket_plan skewed_plan{34, COPSE_LEAF_KEYS};
constexpr bucket_plan short_plan{23, COPSE_SHORT_LEAF_KEYS};

struct bucket_level {
  region buckets;
  std::uint32_t count;
};

/// The jobs that one level leaves for the next. The kernels add to both counts at once.
struct job_totals {
  std::uint32_t buckets;
  std::uint32_t jobs;
};

}  // namespace

layout_choice choose_layout(const library_program& kernels, const word_entries& sorted,
                            std::uint32_t whole_shift, std::uint32_t most_steps) {
  using counts = std::array<std::uint32_t, step_limit + 1>;
  most_steps = std::min(most_steps, step_limit);
  const region report = region::zeroed(sorted.words.owner(), 1, sizeof(counts));
  kernels["count_overflows"](at_least(overflow_samples, most_steps + 1), sorted.words,
                             static_cast<std::uint32_t>(sorted.size), usual_plan, whole_shift,
                             overflow_samples, most_steps, report);
  const auto overflows = report.element<counts>();
  const auto cost = [&](std::uint32_t steps) {
    return steps * overflow_samples + overflows.at(steps) * steps_per_link;
  };
  std::uint32_t best = std::max(whole_shift, longest_run_shift) - longest_run_shift;
  for (std::uint32_t steps = best + 1; steps <= most_steps; ++steps) {
    best = cost(steps) < cost(best) ? steps : best;
  }

  const bool cached = sorted.size > least_cached_keys && sorted.size <= most_cached_keys;
  const bool smooth = overflows.at(best) <= overflow_samples / 8;
  if (cached && sorted.word_bytes == sizeof(std::uint32_t)) {
    return {best, !smooth ? skewed_plan : sorted.rows.null() ? usual_plan : short_plan};
  }
  if (cached && sorted.word_bytes == sizeof(std::uint64_t) && smooth) {
    // A leaf's low halves decide only within a segment of under 2^61 values.
    return {std::max(best, 4U), short_plan};
  }
  return {best, usual_plan};
}

std::shared_ptr<allocation> build_buckets(const library_program& kernels,
                                          const word_entries& sorted, std::uint32_t shift,
                                          layout_choice choice, const region& links,
                                          std::size_t most_bytes) {
  const context& device = sorted.words.owner();
  const auto size = static_cast<std::uint32_t>(sorted.size);
  const std::size_t segments = divide_up(sorted.size, std::size_t{1} << shift);
  region jobs = region::scratch(device, segments, job_bytes);
  const region totals = region::zeroed(device, 1, sizeof(job_totals));
  kernels["link_segments"](at_least(segments), sorted.words, size, choice.plan, shift, choice.steps,
                           totals, jobs, links);

  const std::size_t most_buckets =
      std::min(most_bytes, device.device().max_allocation) / bucket_bytes;
  std::vector<bucket_level> levels;
  std::uint32_t made = 0;
  for (auto due = totals.element<job_totals>(); due.jobs != 0;) {
    levels.push_back({region::scratch(device, due.buckets, bucket_bytes), due.buckets});
    made += due.buckets;
    const auto fill = [&](const region& next_jobs) {
      totals.fill(0, sizeof(job_totals));
      kernels["fill_buckets"](at_least(due.buckets), sorted.words, sorted.rows, size, choice.plan,
                              jobs, due.jobs, due.buckets, made, totals, next_jobs,
                              levels.back().buckets);
      return totals.element<job_totals>();
    };
    const std::size_t most_jobs =
        std::min<std::size_t>(due.buckets, sorted.size / choice.plan.leaf_keys);
    const region next_jobs = levels.size() < most_levels
                                 ? region::scratch(device, most_jobs, job_bytes)
                                 : region(device);
    const job_totals next = fill(next_jobs);
    due = next.jobs == 0 || std::size_t{made} + next.buckets <= most_buckets ? next
                                                                             : fill(region(device));
    jobs = next_jobs;
  }

  auto result = std::make_shared<allocation>(device, made * bucket_bytes);
  std::size_t first = 0;
  for (const bucket_level& level : levels) {
    copy(level.buckets, level.count, bucket_bytes, region(result, 0), first);
    first += level.count;
  }
  return result;
}

}  // namespace copse::detail
