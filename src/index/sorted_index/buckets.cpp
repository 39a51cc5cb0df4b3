#include "index/sorted_index/buckets.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <copse/key.hpp>

#include "algorithms/scan.hpp"
#include "index/sorted_index/layout.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

constexpr std::size_t bucket_bytes = 32;
constexpr std::size_t job_bytes = 32;
// The splitters and links of further steps would not fit a GPU's local memory.
constexpr std::uint32_t step_limit = 10;
// Further steps on wide keys collide in local memory, and pay only where they leave few links.
constexpr std::uint32_t cheap_steps = 8;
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
// Skewed keys leave most buckets empty, and so out of the cache.
constexpr std::size_t most_forked_keys = std::size_t{1} << 22;
// These are as empty as the limit on memory allows: under links, keys take that room twice.
constexpr bucket_plan forked_plan{23, COPSE_LEAF_KEYS};
constexpr bucket_plan linked_plan{34, COPSE_LEAF_KEYS};
constexpr bucket_plan short_plan{23, COPSE_SHORT_LEAF_KEYS};

constexpr bucket_plan key_plan{28, COPSE_KEY_LEAF_KEYS};
// From this many narrow keys on, the builder makes every fraction exact.
constexpr std::size_t least_exact_keys = 3 << 16;

/// As in kernels/sorted_build.cl.
struct job_totals {
  std::uint32_t jobs;
  std::uint32_t buckets;
};

struct job_list {
  /// None at all, for the last level.
  explicit job_list(const context& device) : jobs(device), sizes(device) {}
  job_list(const context& device, std::size_t most)
      : jobs(region::scratch(device, most, job_bytes)),
        sizes(region::scratch(device, most, sizeof(std::uint64_t))) {}

  region jobs;
  region sizes;
};

}  // namespace

layout_choice choose_layout(const library_program& kernels, const word_entries& sorted,
                            std::uint32_t whole_shift, std::uint32_t most_steps) {
  struct overflow_counts {
    /// Keys whose bucket would overflow a leaf, and those for which a fork would not do.
    std::uint32_t of_leaves;
    std::uint32_t of_forks;
    /// A fork counts once and a link twice. The copies of one key need neither.
    std::uint32_t further_reads;
  };
  using counts = std::array<overflow_counts, step_limit + 1>;
  most_steps = std::min(most_steps, step_limit);
  const region report = region::zeroed(sorted.words.owner(), 1, sizeof(counts));
  kernels["count_overflows"](at_least(overflow_samples, most_steps + 1), sorted.words,
                             static_cast<std::uint32_t>(sorted.size), usual_plan, whole_shift,
                             overflow_samples, most_steps, report);
  const auto overflows = report.element<counts>();
  const auto mostly_forks = [&](std::uint32_t steps) {
    return overflows.at(steps).of_forks <= overflow_samples * 3 / 8;
  };
  const auto cost = [&](std::uint32_t steps) {
    return steps * overflow_samples + overflows.at(steps).further_reads * steps_per_link;
  };
  std::uint32_t best = std::max(whole_shift, longest_run_shift) - longest_run_shift;
  for (std::uint32_t steps = best + 1; steps <= most_steps; ++steps) {
    const bool allowed =
        steps <= cheap_steps || sorted.word_bytes == sizeof(std::uint32_t) || mostly_forks(steps);
    best = allowed && cost(steps) < cost(best) ? steps : best;
  }

  const bool cached = sorted.size > least_cached_keys && sorted.size <= most_cached_keys;
  const bool smooth = overflows.at(best).of_leaves <= overflow_samples / 8;
  if (smooth && sorted.word_bytes == sizeof(std::uint32_t) &&
      sorted.size <= (sorted.rows.null() ? least_exact_keys : least_cached_keys)) {
    return {best, key_plan};
  }
  if (!smooth && mostly_forks(best) && sorted.size > least_cached_keys &&
      sorted.size <= most_forked_keys) {
    return {best, forked_plan};
  }
  if (cached && sorted.word_bytes == sizeof(std::uint32_t)) {
    return {best, !smooth ? linked_plan : sorted.rows.null() ? usual_plan : short_plan};
  }
  if (cached && sorted.word_bytes == sizeof(std::uint64_t) && smooth) {
    // A leaf's low halves decide only within a segment of under 2^61 values.
    return {std::max(best, 4U), short_plan};
  }
  return {best, usual_plan};
}

std::size_t bucket_draft::bytes() const {
  std::size_t count = 0;
  for (const bucket_level& level : levels) {
    count += level.count;
  }
  return count * bucket_bytes;
}

void bucket_draft::copy_to(const region& target) const {
  std::size_t offset = 0;
  for (const bucket_level& level : levels) {
    target.from(offset).copy_from(level.buckets, level.count * bucket_bytes);
    offset += level.count * bucket_bytes;
  }
}

bucket_draft build_buckets(const library_program& kernels, const word_entries& sorted,
                           std::uint32_t shift, bucket_plan plan, std::size_t most_bytes) {
  const context& device = sorted.words.owner();
  const auto size = static_cast<std::uint32_t>(sorted.size);
  const std::size_t segments = divide_up(sorted.size, std::size_t{1} << shift);
  bucket_draft draft{region::scratch(device, segments, bucket_bytes)};
  job_list due(device, segments);
  const region totals = region::zeroed(device, most_levels, sizeof(job_totals));
  kernels["link_segments"](at_least(segments), sorted.words, size, plan, shift, totals, due.jobs,
                           due.sizes, draft.links);

  // A link or a fork starts with the complement of twice its first bucket, which must exceed every
  // rank.
  const std::size_t most_buckets = std::min<std::size_t>(
      std::min(most_bytes, device.device().max_allocation) / bucket_bytes, (npos - size) / 2);
  std::uint32_t made = 0;
  for (std::uint32_t level = 0; !due.jobs.null(); ++level) {
    const auto wanted = totals.element<job_totals>(level);
    const auto room =
        static_cast<std::uint32_t>(most_buckets - std::min<std::size_t>(most_buckets, made));
    const std::uint32_t count = level == 0 ? wanted.buckets : std::min(wanted.buckets, room);
    if (count == 0) {
      break;
    }
    const region parents = level == 0 ? draft.links : draft.levels.back().buckets;
    draft.levels.push_back({region::scratch(device, count, bucket_bytes), count});
    const job_list next =
        level + 1 < most_levels && count < room
            ? job_list(device, std::min<std::size_t>(count, sorted.size / plan.leaf_keys))
            : job_list(device);
    exclusive_scan(due.sizes, wanted.jobs);
    kernels["fill_buckets"](at_least(count), sorted.words, sorted.rows, size, plan, due.jobs,
                            due.sizes, wanted.jobs, parents, made, count, totals, level, next.jobs,
                            next.sizes, draft.levels.back().buckets);
    made += count;
    due = next;
  }
  return draft;
}

}  // namespace copse::detail
