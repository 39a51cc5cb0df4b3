#include <fstream>
#include <iterator>
#include <numeric>

#include "column/draws.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "harness/scratch_folder.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::draws {
namespace {

/// Answers by looking at every interval.
template <class K>
struct plain_intervals {
  std::vector<K> lows;
  std::vector<K> highs;
  bool half_open;

  static bool less(const K& a, const K& b) { return comparable(a) < comparable(b); }
  [[nodiscard]] bool reaches(const K& from, const K& high) const {
    return half_open ? less(from, high) : !less(high, from);
  }

  [[nodiscard]] matches overlaps(const std::vector<K>& from, const std::vector<K>& to) const {
    row_list by_low(lows.size());
    std::iota(by_low.begin(), by_low.end(), 0);
    std::ranges::stable_sort(by_low, [&](row a, row b) { return less(lows[a], lows[b]); });
    matches found{{0}, {}};
    for (std::size_t q = 0; q < from.size(); ++q) {
      std::ranges::copy_if(by_low, std::back_inserter(found.rows), [&](row i) {
        return reaches(from[q], to[q]) && reaches(lows[i], highs[i]) && reaches(lows[i], to[q]) &&
               reaches(from[q], highs[i]);
      });
      found.offsets.push_back(found.rows.size());
    }
    return found;
  }

  [[nodiscard]] row innermost(const K& point) const {
    row best = npos;
    for (row i = 0; i < lows.size(); ++i) {
      if (!less(point, lows[i]) && reaches(point, highs[i]) &&
          (best == npos || less(lows[best], lows[i]) ||
           (!less(lows[i], lows[best]) && less(highs[i], highs[best])))) {
        best = i;
      }
    }
    return best;
  }
};

/// Ends among sorted `points`: mostly near each other, and a few far apart.
template <class K>
void draw_ends(const std::vector<K>& points, std::size_t count, generator& random,
               std::vector<K>& lows, std::vector<K>& highs) {
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = random() % points.size();
    const std::size_t length = random() % (random() % 64 == 0 ? points.size() : 4);
    lows.push_back(points[first]);
    highs.push_back(points[std::min(first + length, points.size() - 1)]);
  }
}

using chromosome_place = pair<std::uint32_t, std::int64_t>;

TEMPLATE_TEST_CASE("an interval index answers as a scan of all intervals does", "", std::uint32_t,
                   double, chromosome_place) {
  const context& device = test_device();
  const scratch_folder folder;
  generator random(21);
  for (const std::size_t count : {0U, 1U, 7U, 8U, 9U, 64U, 65U, 513U, 1500U}) {
    for (const bool half_open : {false, true}) {
      CAPTURE(count, half_open);
      auto points = column_of<TestType>(count * (count % 2 == 0 ? 1 : 50) + 3, 5000, random);
      std::ranges::sort(points, plain_intervals<TestType>::less);
      plain_intervals<TestType> plain{{}, {}, half_open};
      draw_ends(points, count, random, plain.lows, plain.highs);
      std::vector<TestType> from{points.back(), points.front()};
      std::vector<TestType> to{points.front(), points.back()};
      draw_ends(points, 200, random, from, to);
      const matches found = plain.overlaps(from, to);
      row_list counts;
      row_list inner;
      for (std::size_t q = 0; q < from.size(); ++q) {
        counts.push_back(static_cast<row>(found.offsets[q + 1] - found.offsets[q]));
        inner.push_back(plain.innermost(from[q]));
      }

      const interval_index<TestType> index(device, uploaded(plain.lows), plain.highs,
                                           {.half_open = half_open});
      index.verify();
      CHECK(index.size() == count);
      CHECK((index.overlaps(from, to) == found));
      CHECK((index.count_overlaps(from, to) == counts));
      CHECK((index.innermost(uploaded(from)).to_vector() == inner));
      CHECK(index.count_overlaps(from[9], to[9]) == counts[9]);
      CHECK(index.innermost(from[9]) == inner[9]);
      index.clone().save(folder / "file");
      const auto loaded = interval_index<TestType>::load(device, folder / "file");
      CHECK((loaded.overlaps(uploaded(from), uploaded(to)).rows.to_vector() == found.rows));
      CHECK((loaded.innermost(from) == inner));
    }
  }
}

TEST_CASE("ends that come in order, or are all equal, give the innermost too") {
  // By how much the low and the high end rise in two rows.
  const auto [low_step, high_step] =
      GENERATE(std::pair(0U, 0U), std::pair(0U, 2U), std::pair(1U, 0U), std::pair(1U, 2U));
  plain_intervals<row> plain{{}, {}, false};
  for (row i = 0; i < 600; ++i) {
    plain.lows.push_back(i * low_step / 2);
    plain.highs.push_back(300 + i * high_step / 2);
  }
  row_list points(1000);
  std::iota(points.begin(), points.end(), 0);
  row_list inner;
  for (const row point : points) {
    inner.push_back(plain.innermost(point));
  }
  const interval_index<row> index(test_device(), plain.lows, plain.highs);
  index.verify();
  CHECK((index.innermost(points) == inner));
  CHECK((index.overlaps(points, points) == plain.overlaps(points, points)));
}

TEST_CASE("touching intervals meet, unless they are half-open") {
  CHECK(interval_index<std::int32_t>(test_device(), {1}, {5}).count_overlaps(5, 9) == 1);
  CHECK(interval_index<std::int32_t>(test_device(), {1}, {5}, {.half_open = true})
            .count_overlaps(5, 9) == 0);
}

TEST_CASE("reversed intervals and unpaired ends are refused") {
  CHECK_REFUSED(usage_error, interval_index<row>(test_device(), {1, 5, 9}, {1, 4, 8}), "row 1",
                "reversed");
  CHECK_REFUSED(usage_error, interval_index<row>(test_device(), {1, 5}, {1}), "2 low", "1 high");
  CHECK_REFUSED(usage_error, interval_index<row>(test_device(), {1}, {1}).overlaps({1}, {1, 2}),
                "1 low", "2 high");
}

TEST_CASE("one interval that covers all is found beside each other one, also by a grouped batch") {
  constexpr row count = 100'000;
  row_list lows{0};
  row_list highs{npos};
  // With `step` 0, every low end is there twice, which takes the most memory.
  const row step = GENERATE(0U, 20U);
  for (row i = 1; i < count; ++i) {
    lows.push_back(i / 2 * 40'000 + i % 2 * step + 1);
    highs.push_back(lows.back() + 9 - i % 2);
  }
  const interval_index<row> index(test_device(), lows, highs);
  CHECK(index.bytes() <= sizeof(row) * count * 2 * 4);
  row_list gaps = highs;
  std::ranges::for_each(gaps, [](row& point) { point += 5; });
  gaps[0] = npos;
  CHECK((index.overlaps(gaps, gaps).rows == row_list(count, 0)));

  const scoped_tuning tuned;
  tuned.search().group_queries = true;
  tuned.search().group_min_index_bytes = tuned.search().group_min_queries = 0;
  const launch_count grouped("search_runs");
  row_list rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  CHECK((index.innermost(uploaded(highs)).to_vector() == rows));
  CHECK(grouped() == 1);
}

TEST_CASE(
    "a kernel counts overlaps and finds the innermost, beside a sorted index of the same width") {
  const kernel ask(program(test_device(), R"(
      #include <copse/device.h>
      kernel void ask(global const copse_interval_index_i32* blocks, global const copse_sorted_index_i32* keys, global uint* out) {
        out[0] = copse_interval_index_i32_size(blocks);
        out[1] = copse_interval_index_i32_count_overlaps(blocks, -4, 0);
        out[2] = copse_interval_index_i32_innermost(blocks, 3);
        out[3] = copse_sorted_index_i32_find(keys, 8);
      })"),
                   "ask");
  array<row> out(test_device(), 4);
  ask(ndrange{1}, interval_index<std::int32_t>(test_device(), {-9, 2, 0}, {9, 5, 7}),
      sorted_index<std::int32_t>(test_device(), {8}), out);
  CHECK(out.to_vector() == row_list{3, 2, 1, 0});
}

TEST_CASE("a file of intervals loads with its rule, and is saved again byte for byte") {
  using intervals = interval_index<std::int32_t>;
  const std::filesystem::path fixtures = COPSE_TEST_DATA "/fixtures";
  const auto bytes_in = [](const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  const scratch_folder folder;
  const auto index = intervals::load(test_device(), fixtures / "v2_half_open_i32.copse");
  CHECK(index.innermost({-9, 5, 7, 8}) == row_list{1, 0, 0, npos});
  index.save(folder / "file");
  CHECK(bytes_in(folder / "file") == bytes_in(fixtures / "v2_half_open_i32.copse"));

  CHECK_REFUSED(file_error, intervals::load(test_device(), fixtures / "v2_closed_reversed.copse"),
                "damaged", "row 0");
  CHECK_REFUSED(file_error, intervals::load(test_device(), fixtures / "v2_string_i32.copse"),
                "a dictionary");
  CHECK_REFUSED(file_error, interval_index<float>::load(test_device(), folder / "file"),
                "another key type");
  CHECK_REFUSED(file_error, dictionary<float>::load(test_device(), folder / "file"), "intervals");
}

}  // namespace
}  // namespace copse::test::draws
