// Queries of a built `interval_index`, on the device.

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include <copse/copse.hpp>

#include "harness/parallel.hpp"
#include "harness/random.hpp"
#include "harness/runners.hpp"

namespace bench {
namespace {

// An interval starts every 100 positions, and two of them are 1,000 long on average: ten matches.
constexpr std::size_t spacing = 100;
constexpr std::size_t longest = 1000;

struct spans {
  spans(std::size_t count, std::size_t extent, stream use) : lows(count), highs(count) {
    parallel_fill(
        lows, [&](std::size_t i) { return static_cast<u32>(random_below(extent, use, 2 * i)); });
    parallel_fill(highs, [&](std::size_t i) {
      return lows[i] + static_cast<u32>(random_below(longest, use, 2 * i + 1));
    });
  }

  /// By low end, and then by row.
  [[nodiscard]] std::vector<copse::row> meeting(u32 low, u32 high) const {
    std::vector<copse::row> rows;
    for (copse::row row = 0; row < lows.size(); ++row) {
      if (lows[row] <= high && low <= highs[row]) {
        rows.push_back(row);
      }
    }
    std::ranges::stable_sort(rows, {}, [&](copse::row row) { return lows[row]; });
    return rows;
  }

  [[nodiscard]] copse::row innermost(u32 point) const {
    const std::vector<copse::row> rows = meeting(point, point);
    const auto depth = [&](copse::row row) { return std::tuple(~lows[row], highs[row], row); };
    return rows.empty() ? copse::npos : std::ranges::min(rows, {}, depth);
  }

  std::vector<u32> lows;
  std::vector<u32> highs;
};

measurement time_overlaps(const copse::interval_index<u32>& index, const spans& known,
                          const spans& asked) {
  const copse::array<u32> lows(index.context(), asked.lows);
  const copse::array<u32> highs(index.context(), asked.highs);
  std::optional<copse::array_matches> found;
  const auto run = [&] {
    found = index.overlaps(lows, highs);
    index.context().wait();
  };
  const std::vector<double> seconds = time_calls(run, [&] { found.reset(); });
  const auto offsets = found->offsets.to_vector();
  const auto rows = found->rows.to_vector();
  for (const copse::row i : sample_positions(lows.size(), scanned_samples)) {
    expect(std::ranges::equal(std::span(rows).first(offsets[i + 1]).subspan(offsets[i]),
                              known.meeting(asked.lows[i], asked.highs[i])),
           "the overlaps are those of a scan");
  }
  return {seconds, found->rows.size()};
}

measurement time_answers(const copse::interval_index<u32>& index, const spans& known,
                         const spans& asked, bool counting) {
  const copse::array<u32> lows(index.context(), asked.lows);
  const copse::array<u32> highs(index.context(), asked.highs);
  copse::array<u32> answers(index.context(), lows.size());
  const auto run = [&] {
    (counting ? index.count_overlaps(lows, highs, answers) : index.innermost(lows, answers)).wait();
  };
  measurement result{time_calls(run), lows.size()};
  const std::vector<u32> found = answers.to_vector();
  for (const copse::row i : sample_positions(lows.size(), scanned_samples)) {
    expect_answer(i, found[i],
                  counting ? known.meeting(asked.lows[i], asked.highs[i]).size()
                           : known.innermost(asked.lows[i]));
  }
  return result;
}

}  // namespace

measurement run_intervals(fixture& shared, const scenario& task) {
  const std::size_t extent = task.size * spacing;
  spans known(task.size, extent, stream::places);
  if (task.variant == variant::covered) {
    known.lows[0] = 0;
    known.highs[0] = static_cast<u32>(extent + longest);
  }
  const spans asked(task.batch, extent, stream::hits);
  const copse::interval_index<u32> index(shared.device(), known.lows, known.highs);
  measurement result = task.what == operation::overlaps
                           ? time_overlaps(index, known, asked)
                           : time_answers(index, known, asked, task.what != operation::innermost);
  result.bytes = index.bytes();
  result.keys = index.size();
  return result;
}

}  // namespace bench
