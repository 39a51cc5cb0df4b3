#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <copse/copse.hpp>

#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "harness/scratch_folder.hpp"
#include "harness/test_device.hpp"
#include "index/point_index/tuning.hpp"
#include "io/column_file.hpp"

namespace copse::test::spatial {
namespace {

constexpr float endless = std::numeric_limits<float>::infinity();
constexpr double no_period = std::numeric_limits<double>::infinity();
constexpr float no_number = std::numeric_limits<float>::quiet_NaN();
using space = point<float, 3>;
using place = point<float, 2>;
using row_list = std::vector<row>;

bool has_doubles() { return !strict::current_pose().few_features; }

/// Treats a few hundred queries as millions: cuts them into pieces, orders them, searches each
/// range whole, and gives the longer lists to the sort.
class small_thresholds {
 public:
  small_thresholds() {
    general_->column_piece_bytes = 1000;
    own_.least_ordered_queries = 20;
    own_.most_range_parts = 0;
    own_.most_counted_matches = 20;
  }
  small_thresholds(const small_thresholds&) = delete;
  small_thresholds& operator=(const small_thresholds&) = delete;
  ~small_thresholds() { own_ = saved_; }

  void keep_batches_whole() { general_->column_piece_bytes = 1 << 20; }
  /// Draws how ranges are ordered, cut and shared out. Gives the most giants that a batch may have.
  std::size_t cut_giants(std::mt19937& random) {
    own_.most_giants = std::size_t{4} << random() % 3;
    own_.most_range_parts = own_.most_giants << (2 + random() % 3);
    own_.most_lone_matches = 20;
    own_.most_lone_effort = 1 + random() % 4;
    own_.shared_count_bits = static_cast<std::uint32_t>(3 + random() % 4);
    own_.least_ordered_queries = random() % 2 == 0 ? 20 : 1000;
    return own_.most_giants;
  }
  /// Takes every batch of queries for a hard one.
  void always_aid() {
    own_.least_tried_queries = 1;
    own_.easy_effort = own_.easy_effort_per_neighbour = 0;
    own_.aid_effort = -1;
  }
  void never_aid() { own_.least_tried_queries = SIZE_MAX; }

 private:
  scoped_tuning general_;
  detail::point_tuning& own_ = detail::tuning_of<detail::point_tuning>(test_device());
  detail::point_tuning saved_ = own_;
};

/// Gives a coordinate from a number that is uniform below 1, and its row and axis.
using shape = std::function<double(double, std::size_t, std::size_t)>;

template <class T, std::size_t D>
std::vector<point<T, D>> drawn(const shape& made, std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<point<T, D>> points(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t axis = 0; axis < D; ++axis) {
      points[i][axis] = static_cast<T>(made(std::generate_canonical<double, 53>(random), i, axis));
    }
  }
  return points;
}

double evenly(double chance, std::size_t /*row*/, std::size_t /*axis*/) { return chance; }

double either_zero(double chance, std::size_t /*row*/, std::size_t /*axis*/) {
  return chance < 0.5 ? -0.0 : 0.0;
}

const std::map<std::string, shape>& shapes() {
  static const std::map<std::string, shape> all{
      {"uniform", evenly},
      {"equal", [](double, auto, auto) { return 0.25; }},
      {"zeros", either_zero},
      {"lattice", [](double chance, auto, auto) { return std::floor(chance * 8) / 8; }},
      {"line", [](double, auto i, auto axis) { return double(i * 37 % 1000 * (axis + 1)) / 3000; }},
      {"stray", [](double chance, auto i, auto) { return i == 7 ? 1e30 : chance; }},
      {"far", [](double chance, auto, auto) { return 1e7 * (chance - 0.5); }},
      {"magnitudes", [](double chance, auto, auto) { return std::pow(10, 60 * chance - 30); }},
      {"tiny", [](double chance, auto, auto) { return 1e-28 * chance; }}};
  return all;
}

row_list counts_of(const matches& found) {
  row_list counts;
  for (std::size_t i = 1; i < found.offsets.size(); ++i) {
    counts.push_back(static_cast<row>(found.offsets[i] - found.offsets[i - 1]));
  }
  return counts;
}

row_list rows_of(const matches& found, std::size_t query) {
  return {found.rows.data() + found.offsets[query], found.rows.data() + found.offsets[query + 1]};
}

row_pairs pairs_in(const matches& around_each) {
  row_pairs pairs;
  for (row left = 0; left + 1 < around_each.offsets.size(); ++left) {
    for (const row right : rows_of(around_each, left)) {
      if (left < right) {
        pairs.left.push_back(left);
        pairs.right.push_back(right);
      }
    }
  }
  return pairs;
}

/// Compares each search, as a batch and on the host, with the reference.
template <class T, std::size_t D>
void check_searches(const std::vector<point<T, D>>& points, const std::vector<point<T, D>>& queries,
                    const point_index_options& options, std::initializer_list<std::size_t> ks) {
  const point_index<T, D> index(test_device(), points, options);
  const point_reference<T, D> plain(points, options);
  index.verify();
  for (const std::size_t k : ks) {
    CAPTURE(k);
    CHECK(index.nearest(queries, k) == plain.nearest(queries, k));
    CHECK(index.nearest(queries[0], k) == plain.nearest({queries.data(), 1}, k));
  }
  // A radius that is some point's own distance shows whether it counts as within.
  const auto reached = plain.nearest({queries.data(), 1}, 30).distances;
  const std::size_t k = *std::data(ks);
  for (const double radius : {0.0, double{reached.front()}, double{reached.back()}}) {
    CAPTURE(radius);
    const matches expected = plain.within(queries, radius);
    CHECK(index.within(queries, radius) == expected);
    CHECK(index.count_within(queries, radius) == counts_of(expected));
    CHECK(index.within(queries[0], radius) == rows_of(expected, 0));
    CHECK(index.nearest(queries, k, radius) == plain.nearest(queries, k, radius));
  }
}

template <class T, std::size_t D>
void check_boxes(const std::vector<point<T, D>>& points, const std::vector<point<T, D>>& lows,
                 const std::vector<point<T, D>>& highs, const point_index_options& options) {
  const point_index<T, D> index(test_device(), points, options);
  const matches expected = point_reference<T, D>(points, options).in_box(lows, highs);
  CHECK(index.in_box(lows, highs) == expected);
  CHECK(index.count_in_box(lows, highs) == counts_of(expected));
  for (std::size_t i = 0; i < lows.size(); ++i) {
    CHECK(index.in_box(lows[i], highs[i]) == rows_of(expected, i));
  }
}

TEST_CASE("the reference for points gives the answers that can be worked out by hand", "[points]") {
  const std::vector<place> points{{3, 4}, {0, 0}, {-3, 4}, {9, 0}};
  const std::vector<place> origin{{0, 0}};
  const point_reference<float, 2> plain(points);
  CHECK(plain.nearest(origin, 5) ==
        neighbour_list<float>{{1, 0, 2, 3, npos}, {0, 5, 5, 9, endless}});
  CHECK(plain.neighbours(1).rows == row_list{1, 0, 1, 0});
  CHECK(plain.within(origin, 5) == matches{{0, 3}, {0, 1, 2}});
  CHECK(plain.in_box(origin, std::vector<place>{{9, 3}}).rows == row_list{1, 3});
  CHECK(point_reference<float, 2>(points, {metric::manhattan}).distance({0, 0}, 0) == 7);
  CHECK(point_reference<float, 2>(points, {metric::chebyshev}).distance({0, 0}, 0) == 4);
  CHECK(point_reference<float, 2>(points, {.period = {10}}).distance({21, 0}, 3) == 2);
  CHECK(plain.distance({1e30F, 0}, 1) == 1e30F);
  CHECK(point_reference<float, 2>(points, {metric::great_circle}).distance({0, 90}, 1) ==
        10'007'557.2F);
}

TEST_CASE("searches of points of any shape are those of comparing every point", "[points]") {
  for (const auto& [name, made] : shapes()) {
    for (const std::string& asked : {name, std::string("uniform"), std::string("far")}) {
      CAPTURE(name, asked);
      check_searches(drawn<float, 3>(made, 1500, 1), drawn<float, 3>(shapes().at(asked), 24, 2), {},
                     {1, 5, 6, 7, 8, 70});
    }
  }
}

TEST_CASE("long lists of the nearest are exact, also for an ordered batch", "[points]") {
  for (const auto& [name, made] : shapes()) {
    const auto points = drawn<float, 3>(made, 1500, 1);
    const point_index<float, 3> index(test_device(), points);
    const point_reference<float, 3> plain(points);
    small_thresholds small;
    small.keep_batches_whole();
    for (const std::string& asked : {name, std::string("far")}) {
      CAPTURE(name, asked);
      auto queries = drawn<float, 3>(shapes().at(asked), 40, 2);
      queries[3][1] = no_number;
      CHECK(index.nearest(queries, 30) == plain.nearest(queries, 30));
      CHECK(index.nearest(queries, 17, 0.125) == plain.nearest(queries, 17, 0.125));
    }
    const auto few = drawn<float, 3>(made, name == "tiny" ? 20 : 300, 1);
    CHECK(point_index<float, 3>(test_device(), few).neighbours(32) ==
          point_reference<float, 3>(few).neighbours(32));
  }
}

/// Points on a line, a plane or a curve through the unit cube, none along an axis.
template <class T>
std::vector<point<T, 3>> slanted(const std::string& name, std::size_t count) {
  auto points = drawn<T, 3>(evenly, count, 1);
  for (auto& [x, y, z] : points) {
    y = name == "plane" ? y : name == "line" ? x * 3 / 5 : std::sin(3 * x);
    z = 1 - x / 3 - y / 2;
  }
  return points;
}

template <class T, std::size_t D>
void check_aided(const std::vector<point<T, D>>& points, std::vector<point<T, D>> queries,
                 const point_index_options& options, std::initializer_list<std::size_t> ks) {
  const point_index<T, D> index(test_device(), points, options);
  queries[3][0] = no_number;
  small_thresholds small;
  small.always_aid();
  for (const std::size_t k : ks) {
    CAPTURE(k);
    // The host searches without aids. Unlike the reference, it has the same bits on a sphere.
    const double radius = index.nearest(queries[0], k).distances[k / 2];
    for (const double most : {no_period, radius}) {
      const launch_count builds("place_points");
      const neighbour_list<T> found = index.nearest(queries, k, most);
      // Each layer is a tree, and so is that of the distinct places.
      CHECK((builds() != 0 || points.size() < 100));
      if (options.metric != metric::great_circle) {
        CHECK(found == point_reference<T, D>(points, options).nearest(queries, k, most));
        continue;
      }
      neighbour_list<T> expected;
      for (const auto& query : queries) {
        const neighbour_list<T> one = index.nearest(query, k, most);
        expected.rows.insert(expected.rows.end(), one.rows.begin(), one.rows.end());
        expected.distances.insert(expected.distances.end(), one.distances.begin(),
                                  one.distances.end());
      }
      CHECK(found == expected);
    }
  }
}

/// Each query lies ten times further out than the last, up to 10^`most`.
shape ever_further(std::size_t most) {
  return [=](double chance, std::size_t i, auto) {
    return (chance - 0.5) * std::pow(10, double(i % most));
  };
}

TEST_CASE("the aids for hard queries change no answer", "[points]") {
  auto queries = drawn<float, 3>(evenly, 40, 2);
  for (const auto& more :
       {drawn<float, 3>(ever_further(39), 39, 3), drawn<float, 3>(ever_further(9), 27, 4),
        drawn<float, 3>(shapes().at("lattice"), 14, 5)}) {
    queries.insert(queries.end(), more.begin(), more.end());
  }
  for (const auto& [name, made] : shapes()) {
    CAPTURE(name);
    check_aided(drawn<float, 3>(made, 3000, 1), queries, {}, {1, 7});
  }
  for (const char* name : {"line", "plane", "curve"}) {
    CAPTURE(name);
    check_aided(slanted<float>(name, 20'000), queries, {}, {1, 7});
  }
  check_aided(slanted<float>("line", 5), queries, {}, {7});
}

TEST_CASE("with the default thresholds, a long batch gets the aids that suit it", "[points]") {
  const std::size_t size =
      detail::tuning_of<detail::point_tuning>(test_device()).least_tried_queries;
  const auto aids_for = [&](const std::vector<space>& points, const shape& of_queries,
                            std::size_t k = 1) {
    const point_index<float, 3> index(test_device(), points);
    const auto queries = drawn<float, 3>(of_queries, size, 2);
    const launch_count flats("fit_flats");
    const launch_count places("spread_twins");
    const launch_count trees("place_points");
    auto found = index.nearest(queries, k);
    found.rows.resize(100 * k);
    found.distances.resize(100 * k);
    CHECK(found == point_reference<float, 3>(points).nearest({queries.data(), 100}, k));
    return std::string(places() != 0 ? "places " : "") + (flats() != 0 ? "flats " : "") +
           (places() == 0 && trees() != 0 ? "layers " : "");
  };
  const auto uniform = drawn<float, 3>(evenly, 20'000, 1);
  CHECK(aids_for(uniform, evenly).empty());
  CHECK_THAT(aids_for(slanted<float>("line", 20'000), evenly), ContainsSubstring("flats"));
  CHECK_THAT(aids_for(drawn<float, 3>(shapes().at("lattice"), 20'000, 1),
                      [](double chance, auto, auto) { return (std::floor(chance * 8) + 0.5) / 8; }),
             ContainsSubstring("places"));
  const auto remote = [](double chance, auto, auto) { return 1e10 * (chance - 0.5); };
  CHECK_THAT(aids_for(uniform, remote, 7), ContainsSubstring("layers"));
}

// The limit binds scratch only on a GPU, or under a pose of one.
TEST_CASE("hard queries fit in any memory in which they fit without aids", "[points]") {
  const auto points = drawn<float, 3>(shapes().at("lattice"), 3000, 1);
  const auto queries = drawn<float, 3>(evenly, 12'000, 2);
  const point_index<float, 3> index(test_device(), points);
  const auto answer_in = [&](std::size_t bytes) -> std::optional<neighbour_list<float>> {
    {
      // This empties the pool.
      const strict::scoped_fault full(strict::fault::allocation, 1, true);
      REQUIRE_THROWS_AS(array<char>(test_device(), 7'777'777), out_of_memory);
    }
    strict::pose limited = strict::current_pose();
    limited.memory = bytes;
    const strict::scoped_pose posed(limited);
    try {
      return index.nearest(queries, 7);
    } catch (const out_of_memory&) {
      return std::nullopt;
    }
  };
  small_thresholds small;
  small.keep_batches_whole();
  small.never_aid();
  const neighbour_list<float> expected = index.nearest(queries, 7);
  constexpr std::size_t step = 128 << 10;
  std::size_t bytes = step;
  while (!answer_in(bytes)) {
    bytes += step;
  }
  small.always_aid();
  // The limit rises until the aids fit too.
  for (const launch_count spreads("spread_twins"); spreads() == 0; bytes += step) {
    CAPTURE(bytes);
    const bool is_right = answer_in(bytes) == expected;
    REQUIRE(is_right);
    REQUIRE(bytes < strict::held().bytes + (8 << 20));
  }
}

TEST_CASE("the aids for hard queries are exact in other metrics, and in doubles", "[points]") {
  const auto grid = [](double chance, auto, auto axis) {
    return std::round((chance - 0.5) * 12) * (axis == 0 ? 15 : 29);
  };
  const auto polar = [](double chance, auto, auto axis) {
    return axis == 0 ? 90 - 15 * chance : 360 * chance;
  };
  check_aided(drawn<float, 2>(grid, 2000, 1), drawn<float, 2>(polar, 30, 2), {metric::great_circle},
              {1, 5});
  for (const shape& made : {shape(grid), shape(evenly)}) {
    check_aided(drawn<float, 2>(made, 2000, 1), drawn<float, 2>(ever_further(12), 36, 2),
                {metric::chebyshev, {1, no_period}}, {5});
  }
  if (has_doubles()) {
    check_aided(slanted<double>("plane", 3000), drawn<double, 3>(ever_further(20), 40, 2), {},
                {70});
  }
}

/// The lists of the `chosen` queries, in that order.
matches picked(const matches& all, const row_list& chosen) {
  matches some{{0}, {}};
  for (const row query : chosen) {
    const row_list rows = rows_of(all, query);
    some.rows.insert(some.rows.end(), rows.begin(), rows.end());
    some.offsets.push_back(some.rows.size());
  }
  return some;
}

TEST_CASE("any number of giant ranges in a long batch are counted and listed with the rest",
          "[points]") {
  // Batches are drawn from these ranges. The first ones are giants, all of about the same size.
  constexpr row giant_kinds = 8;
  constexpr row kinds = 40;
  const auto points = drawn<float, 3>(evenly, 13'000, 1);
  const auto places =
      drawn<float, 3>([](double chance, auto, auto) { return 0.3 + 0.15 * chance; }, kinds, 2);
  std::vector<float> radii;
  std::vector<space> corners;
  matches in_balls{{0}, {}};
  const point_reference<float, 3> plain(points);
  for (const auto& [x, y, z] : places) {
    const float size = radii.size() < giant_kinds ? 0.3F : 0.03F;
    radii.push_back(size);
    corners.push_back({x + 1.5F * size, y + 1.5F * size, z + 1.5F * size});
    const row_list rows = plain.within(std::vector<space>{{x, y, z}}, size).rows;
    in_balls.rows.insert(in_balls.rows.end(), rows.begin(), rows.end());
    in_balls.offsets.push_back(in_balls.rows.size());
  }
  const matches in_boxes = plain.in_box(places, corners);
  const point_index<float, 3> index(test_device(), points);

  // Around its own points, the giants are those in a dense clump.
  const auto clumped = drawn<float, 3>(
      [](double chance, auto i, auto) { return i % 8 == 0 ? 0.5 + chance / 8 : chance; }, 1600, 3);
  const row_pairs pairs = pairs_in(point_reference<float, 3>(clumped).within(clumped, 0.0625));
  const point_index<float, 3> clumped_index(test_device(), clumped);

  small_thresholds small;
  small.keep_batches_whole();
  std::size_t rounds_with_shared_giants = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const std::size_t giants = random() % (small.cut_giants(random) + 2);
    CAPTURE(seed, giants);
    row_list chosen(20 + random() % 60);
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      chosen[i] = static_cast<row>(i < giants ? random() % giant_kinds
                                              : giant_kinds + random() % (kinds - giant_kinds));
      std::swap(chosen[i], chosen[random() % (i + 1)]);
    }
    const auto of_chosen = [&](const auto& all) {
      std::decay_t<decltype(all)> some;
      some.reserve(chosen.size());
      for (const row kind : chosen) {
        some.push_back(all[kind]);
      }
      return some;
    };
    const matches balls = picked(in_balls, chosen);
    const matches boxes = picked(in_boxes, chosen);
    const launch_count searches("collect_ranges");
    CHECK(index.within(of_chosen(places), of_chosen(radii)) == balls);
    // The batch and its giants each take two launches to count, and one to list.
    rounds_with_shared_giants += searches() == 6 ? 1U : 0U;
    CHECK(index.count_within(of_chosen(places), of_chosen(radii)) == counts_of(balls));
    CHECK(index.in_box(of_chosen(places), of_chosen(corners)) == boxes);
    CHECK(index.count_in_box(of_chosen(places), of_chosen(corners)) == counts_of(boxes));
    CHECK(clumped_index.pairs_within(0.0625) == pairs);
  }
  CHECK(rounds_with_shared_giants >= 5);
}

TEST_CASE("a tree of points is right at every size", "[points]") {
  const auto queries = drawn<float, 3>(evenly, 33, 2);
  for (const std::size_t size : {0U, 1U, 2U, 31U, 32U, 33U, 48U, 49U, 97U, 1025U, 40'000U}) {
    CAPTURE(size);
    const auto points = drawn<float, 3>(evenly, size, 1);
    check_searches(points, queries, {}, {7, size == 1025 ? 1024U : 1});
    CHECK(point_index<float, 3>(test_device(), points).bytes() <=
          std::max<std::size_t>(size * sizeof(space) * 5 / 2, 8 << 10));
  }
}

TEST_CASE("every metric is exact, also on axes that wrap", "[points]") {
  const auto wider = [](double chance, auto, auto) { return std::floor(chance * 192) / 64 - 1; };
  const auto points = drawn<float, 2>(wider, 2000, 1);
  const auto queries = drawn<float, 2>(wider, 50, 2);
  check_searches(points, queries, {metric::manhattan}, {5});
  check_searches(points, queries, {metric::chebyshev, {1, no_period}}, {5});
  check_searches(drawn<float, 2>(evenly, 2000, 1), queries, {.period = {0.7}}, {5});
}

TEST_CASE("a zero of either sign is the same coordinate in every metric", "[points]") {
  const auto mostly_zero = [](double chance, auto, auto) { return std::round(chance * 1.2 - 0.6); };
  const auto queries = drawn<float, 2>(either_zero, 12, 2);
  for (const auto& points : {std::vector<place>(200), std::vector<place>(200, {-0.0F, -0.0F}),
                             drawn<float, 2>(mostly_zero, 200, 1)}) {
    for (const point_index_options& options :
         {point_index_options{metric::manhattan}, {metric::chebyshev, {3, no_period}}}) {
      check_searches(points, queries, options, {5});
      CHECK(point_index<float, 2>(test_device(), points, options).pairs_within(-0.0) ==
            pairs_in(point_reference<float, 2>(points, options).within(points, 0)));
    }
    check_boxes(points, queries, drawn<float, 2>(either_zero, 12, 3), {metric::great_circle});
  }
}

TEST_CASE("points have from 1 to 16 dimensions", "[points]") {
  const auto line = drawn<float, 1>(evenly, 5000, 1);
  check_searches(line, drawn<float, 1>(evenly, 20, 2), {}, {1});
  CHECK(point_index<float, 1>(test_device(), line).bytes() <= line.size() * sizeof(float) * 5 / 2);
  check_searches(drawn<float, 16>(evenly, 500, 1), drawn<float, 16>(evenly, 20, 2), {}, {1});
}

TEST_CASE("doubles tell centimetres apart far from zero, or the device says that it has none",
          "[points]") {
  const auto survey = [](double chance, auto, auto) { return 6e6 + std::floor(chance * 30) / 100; };
  const auto points = drawn<double, 3>(survey, 2000, 1);
  if (!has_doubles()) {
    CHECK_THAT(message_of<no_device>([&] { return point_index<double, 3>(test_device(), points); }),
               ContainsSubstring("float64") && ContainsSubstring("float32"));
    return;
  }
  check_searches(points, drawn<double, 3>(survey, 30, 2), {}, {7, 70});
  const auto spread = [](double chance, auto, auto) { return std::pow(10, 600 * chance - 300); };
  check_searches(drawn<double, 3>(spread, 500, 1), drawn<double, 3>(spread, 30, 2), {}, {7});
}

template <class T>
void check_great_circle(const shape& of_points, const shape& of_queries) {
  const auto points = drawn<T, 2>(of_points, 1000, 1);
  const auto queries = drawn<T, 2>(of_queries, 20, 2);
  const point_index<T, 2> index(test_device(), points, {metric::great_circle});
  const point_reference<T, 2> plain(points, {metric::great_circle});
  index.verify();
  const neighbour_list<T> nearest = index.nearest(queries);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    // A search for all the points skips none.
    const neighbour_list<T> all = index.nearest(queries[i], points.size());
    T worst = 0;
    for (std::size_t rank = 0; rank < points.size(); ++rank) {
      const T truth = plain.distance(queries[i], all.rows[rank]);
      worst = std::max(worst, std::abs(all.distances[rank] - truth) / std::max<T>(truth, 1));
    }
    CHECK(worst < 8 * std::numeric_limits<T>::epsilon());
    CHECK(std::pair(nearest.rows[i], nearest.distances[i]) ==
          std::pair(all.rows[0], all.distances[0]));
    for (const T radius : {all.distances[20], all.distances[900]}) {
      row_list inside(all.rows.begin(),
                      all.rows.begin() + (std::ranges::upper_bound(all.distances, radius) -
                                          all.distances.begin()));
      std::ranges::sort(inside);
      CHECK(index.within(std::vector{queries[i]}, radius).rows == inside);
    }
  }
}

TEST_CASE("great_circle finds the true nearest at the ends of the earth", "[points]") {
  const auto around = [](double north, double east, double height, double width) -> shape {
    return [=](double chance, auto, auto axis) {
      return axis == 0 ? std::clamp(north + (chance - 0.5) * height, -90.0, 90.0)
                       : east + (chance - 0.5) * width;
    };
  };
  const shape everywhere = around(0, 0, 180, 1000);
  for (const auto& [points, queries] :
       std::vector<std::array<shape, 2>>{{everywhere, everywhere},
                                         {around(10, 180, 0.1, 0.1), around(10, -180, 0.1, 0.1)},
                                         {around(90, 0, 1, 360), around(90, 0, 1, 360)},
                                         {around(-90, 0, 1, 360), everywhere},
                                         {around(48, 2, 0.1, 0.1), around(-48, -178, 0.2, 0.2)},
                                         {around(90, 0, 0, 360), everywhere},
                                         {around(30, 0, 0, 360), around(-90, 0, 0, 360)},
                                         {either_zero, either_zero},
                                         {around(48, 2, 0, 0), everywhere}}) {
    check_great_circle<float>(points, queries);
    if (has_doubles()) {
      check_great_circle<double>(points, queries);
    }
  }
}

TEST_CASE("each point's own neighbours and pairs leave the point out", "[points]") {
  for (const char* name : {"uniform", "equal", "lattice", "stray"}) {
    CAPTURE(name);
    const auto points = drawn<float, 3>(shapes().at(name), 400, 1);
    const point_index<float, 3> index(test_device(), points);
    const point_reference<float, 3> plain(points);
    CHECK(index.neighbours(1) == plain.neighbours(1));
    CHECK(index.device_neighbours(70).rows.to_vector() == plain.neighbours(70).rows);
    CHECK(index.pairs_within(0.125) == pairs_in(plain.within(points, 0.125)));
    const small_thresholds small;
    CHECK(index.neighbours(7) == plain.neighbours(7));
    CHECK(index.device_pairs_within(0.5).right.to_vector() ==
          pairs_in(plain.within(points, 0.5)).right);
  }
}

TEST_CASE("boxes are closed, may be infinite, and run past the end of an axis that wraps",
          "[points]") {
  const auto lattice = drawn<float, 3>(shapes().at("lattice"), 3000, 1);
  auto lows = drawn<float, 3>(shapes().at("lattice"), 40, 2);
  auto highs = drawn<float, 3>([](double chance, auto, auto) { return 0.5 + chance / 2; }, 40, 3);
  lows.insert(lows.end(), {{-endless, -endless, -endless}, lattice[0], {no_number, 0, 0}});
  highs.insert(highs.end(), {{endless, endless, endless}, lattice[0], {1, 1, 1}});
  check_boxes(lattice, lows, highs, {});
  const small_thresholds small;
  check_boxes(lattice, lows, highs, {});

  const auto globe =
      drawn<float, 2>([](double chance, auto,
                         auto axis) { return std::round((chance - 0.5) * (axis ? 36 : 18)) * 10; },
                      3000, 1);
  check_boxes<float, 2>(globe, {{-100, 170}, {0, 0}, {0, -180}, {0, 170}, {0, -550}, {0, -endless}},
                        {{100, 190}, {40, 180}, {40, 180}, {40, -170}, {0, -500}, {0, 0}},
                        {metric::great_circle});
  const point_index<float, 2> two(test_device(), {{0, -175}, {0, 0}}, {metric::great_circle});
  CHECK(two.in_box(place{0, 170}, place{0, 190}) == row_list{0});
}

TEST_CASE("every calling form of a point_index gives the same answers", "[points]") {
  const context& device = test_device();
  const small_thresholds small;
  const auto points = drawn<float, 3>(evenly, 2000, 1);
  auto queries = drawn<float, 3>(evenly, 300, 2);
  queries[3][1] = no_number;
  queries[4][2] = endless;
  const point_reference<float, 3> plain(points);
  const neighbour_list<float> nearest = plain.nearest(queries, 7);
  const matches near = plain.within(queries, 0.125);
  const point_index<float, 3> index(device, array<space>(device, points));
  const array<space> batch(device, queries);

  CHECK(index.nearest(queries, 7) == nearest);
  CHECK(index.nearest(batch, 7).distances.to_vector() == nearest.distances);
  CHECK(index.within(queries, 0.125) == near);
  CHECK(index.within(queries, std::vector(queries.size(), 0.125F)) == near);
  CHECK(index.within(batch, 0.125).offsets.to_vector() == near.offsets);
  CHECK(index.within(std::vector<space>(), 1) == matches{{0}, {}});
  CHECK(index.nearest(std::vector<space>(), 2).rows.empty());

  array<row> rows(device, 9);
  array<float> distances(device, 7);
  index.nearest(batch.slice(5, 1), 7, 9, rows.slice(1, 7), distances).wait();
  const row_list written = rows.to_vector();
  CHECK(row_list(&written[1], &written[8]) == plain.nearest({&queries[5], 1}, 7).rows);
  CHECK(written.front() + written.back() == 0);
  row_list counts(queries.size());
  index.count_within(queries, 0.125, counts);
  CHECK(counts == counts_of(near));

  std::vector<column> axes;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::vector<std::optional<double>> values;
    values.reserve(queries.size());
    for (const space& one : queries) {
      values.push_back(std::isnan(one[axis]) ? std::nullopt : std::optional<double>(one[axis]));
    }
    axes.emplace_back(device, values);
  }
  CHECK(index.nearest(axes, 7).rows.to_vector() == nearest.rows);
  CHECK(index.within(axes, column(device, std::vector(queries.size(), 0.125))).rows.to_vector() ==
        near.rows);
  CHECK(index.clone().nearest(queries, 7) == nearest);
}

TEST_CASE("a radius is compared exactly with the distances", "[points]") {
  const point_index<float, 3> index(test_device(), {{0.1F, 0, 0}});
  CHECK(index.count_within({{0, 0, 0}}, 0.1) == row_list{0});
  CHECK(index.count_within({{0, 0, 0}}, 0.1F) == row_list{1});
  CHECK(index.count_within({{0, 0, 0}}, column(test_device(), {0.1})) == row_list{0});
  CHECK(index.count_within({0, 0, 0}, 1e300) == 1);
}

TEST_CASE("a user's kernel finds the nearest point, and visits those within a radius", "[points]") {
  const context& device = test_device();
  const program own(device, R"(
    #include <copse/device.h>
    kernel void ask(global const copse_point_index_f32_3* index, global const float* queries,
                    global copse_row* rows, global float* distances, global uint* sums) {
      const size_t i = get_global_id(0);
      const float query[3] = {queries[3 * i], queries[3 * i + 1], queries[3 * i + 2]};
      float distance;
      rows[i] = copse_point_index_f32_3_nearest(index, query, INFINITY, &distance);
      distances[i] = distance;
      sums[i] = copse_point_index_f32_3_count_within(index, query, 0.25F);
      copse_point_index_f32_3_walk walk = copse_point_index_f32_3_within(index, query, 0.25F);
      for (copse_row row; copse_point_index_f32_3_next(&walk, &row, &distance);) {
        sums[i] += distance <= 0.25F ? row : 0;
      }
    })");
  const auto points = drawn<float, 3>(evenly, 3000, 1);
  const auto queries = drawn<float, 3>(evenly, 64, 2);
  const array<float> flat(device, std::span(queries[0].data(), 3 * queries.size()));
  array<row> rows(device, queries.size());
  array<row> sums(device, queries.size());
  array<float> distances(device, queries.size());
  const kernel ask(own, "ask");
  for (const point_index_options& options :
       {point_index_options{}, point_index_options{metric::manhattan, {1}}}) {
    ask(ndrange(queries.size()), point_index<float, 3>(device, points, options), flat, rows,
        distances, sums);
    const point_reference<float, 3> plain(points, options);
    CHECK(neighbour_list<float>{rows.to_vector(), distances.to_vector()} == plain.nearest(queries));
    const matches near = plain.within(queries, 0.25);
    row_list expected = counts_of(near);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      for (const row found : rows_of(near, i)) {
        expected[i] += found;
      }
    }
    CHECK(sums.to_vector() == expected);
  }
  const point_index<float, 2> flat_index(device, {{0, 0}});
  CHECK_THAT(message_of<usage_error>(
                 [&] { return ask(ndrange(1), flat_index, flat, rows, distances, sums); }),
             ContainsSubstring("copse_point_index_f32_2"));
}

TEST_CASE("bad points, options and queries are refused with their cause", "[points]") {
  const context& device = test_device();
  using flat = point_index<float, 2>;
  const auto refusal = [](auto action) { return message_of<usage_error>(action); };
  const auto build = [&](const std::vector<place>& points, const point_index_options& options) {
    return refusal([&] { return flat(device, points, options); });
  };
  CHECK_THAT(build({{0, 0}, {0, no_number}, {endless, 0}}, {}), ContainsSubstring("row 1 has"));
  CHECK_THAT(build({{90, 0}, {-91, 0}}, {metric::great_circle}),
             ContainsSubstring("latitude of row 1"));
  CHECK_THAT(build({}, {metric::great_circle, {360}}), ContainsSubstring("no period"));
  CHECK_THAT(build({}, {.period = {1, 2, 3}}), ContainsSubstring("3 periods"));
  CHECK_THAT(build({}, {.period = {0}}), ContainsSubstring("positive"));
  CHECK_THAT(refusal([&] { return point_index<float, 3>(device, {}, {metric::great_circle}); }),
             ContainsSubstring("a latitude and a longitude"));
  const column gap(device, std::vector<std::optional<int>>{1, 2, std::nullopt});
  CHECK_THAT(refusal([&] {
               return flat(device, std::vector{gap, gap});
             }),
             ContainsSubstring("row 2 has"));
  CHECK_THAT(refusal([&] { return flat(device, gap); }), ContainsSubstring("1 dimensions"));

  const flat index(device, {{0, 0}}, {metric::great_circle});
  const std::vector<place> two{{0, 0}, {1, 1}};
  const column tenth(device, {0.1});
  const column text(device, {"a"});
  row_list short_output(1);
  CHECK_THAT(refusal([&] { return index.nearest(two, 0); }), ContainsSubstring("k is 0"));
  CHECK_THAT(refusal([&] { return index.nearest(two[0], SIZE_MAX); }), ContainsSubstring("1024"));
  CHECK_THAT(refusal([&] { return index.nearest(two, 1, -1); }), ContainsSubstring("max_distance"));
  CHECK_THAT(refusal([&] { return index.pairs_within(no_number); }), ContainsSubstring("radius"));
  CHECK_THAT(refusal([&] {
               return index.within(two, {1, -1});
             }),
             ContainsSubstring("radius of query 1"));
  CHECK_THAT(refusal([&] { return index.within(two, {1}); }), ContainsSubstring("1 radii"));
  CHECK_THAT(refusal([&] { return index.in_box(two, std::vector<place>()); }),
             ContainsSubstring("0 high"));
  CHECK_THAT(refusal([&] {
               return index.nearest({{0, 0}, {120, 30}});
             }),
             ContainsSubstring("latitude of query 1"));
  CHECK_THAT(refusal([&] { return index.nearest(place{120, 30}); }), ContainsSubstring("latitude"));
  CHECK_THAT(refusal([&] { return index.count_within(two, 1, short_output); }),
             ContainsSubstring("must have 2"));
  CHECK_THAT(refusal([&] {
               return index.nearest(std::vector{tenth, tenth});
             }),
             ContainsSubstring("no exact value"));
  CHECK_THROWS_AS(index.nearest(std::vector{text, text}), type_error);
  CHECK_THROWS_AS(index.nearest(array<place>(context(device.device()), two)), usage_error);
}

TEST_CASE("too many matches of points are counted and refused", "[points]") {
  const std::vector<space> equal(400'000);
  const point_index<float, 3> index(test_device(), equal);
  CHECK_THAT(message_of<out_of_memory>([&] { return index.within(equal, 0); }),
             ContainsSubstring("160000000000 matches"));
  CHECK_THAT(message_of<out_of_memory>([&] { return index.device_pairs_within(1); }),
             ContainsSubstring("79999800000 matches"));
}

TEST_CASE("a file of points keeps them with their options, and is no other's", "[points]") {
  const context& device = test_device();
  const scratch_folder folder;
  using flat = point_index<float, 2>;
  const auto points = drawn<float, 2>(evenly, 500, 1);
  const flat index(device, points, {.period = {0.7, no_period}});
  index.save(folder / "points");
  const flat loaded = flat::load(device, folder / "points");
  CHECK(loaded.options() == point_index_options{metric::euclidean, {0.7F, no_period}});
  CHECK(loaded.nearest(points, 5) == index.nearest(points, 5));
  const flat released = flat::load(device, COPSE_TEST_DATA "/fixtures/v2_points_f32.copse");
  CHECK(released.nearest({0.5F, 0}, 3) == neighbour_list<float>{{0, 1, 2}, {1, 2.25F, 3.125F}});
  flat(device, {}, {metric::great_circle}).save(folder / "empty");
  CHECK(flat::load(device, folder / "empty").options().metric == metric::great_circle);

  const auto refusal = [](auto action) { return message_of<file_error>(action); };
  CHECK_THAT(refusal([&] { return point_index<float, 3>::load(device, folder / "points"); }),
             ContainsSubstring("2 numbers of f32"));
  CHECK_THAT(refusal([&] { return interval_index<float>::load(device, folder / "points"); }),
             ContainsSubstring("it holds points"));
  sorted_index<float>(device, {1}).save(folder / "keys");
  CHECK_THAT(refusal([&] { return flat::load(device, folder / "keys"); }),
             ContainsSubstring("another container"));

  const auto forged = [&](float value, const char* note, const char* other_note) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    const detail::saved_column axis{detail::key_type_of<float>(), {bytes.begin(), bytes.end()}};
    detail::saved_columns content{detail::saved_container::points, 1, {axis, axis}};
    content.columns[0].note = note;
    content.columns[1].note = other_note;
    write_columns(folder / "forged", content);
    return refusal([&] { return flat::load(device, folder / "forged"); });
  };
  CHECK_THAT(forged(no_number, "euclidean", "euclidean"), ContainsSubstring("damaged: row 0"));
  CHECK_THAT(forged(91, "great_circle", "great_circle"), ContainsSubstring("latitude"));
  CHECK_THAT(forged(0, "cosine", "cosine"), ContainsSubstring("metric"));
  for (const char* note : {"manhattan", "euclidean -1", "euclidean 1x", "euclidean ", ""}) {
    CHECK_THAT(forged(0, "euclidean", note), ContainsSubstring("damaged"));
  }
}

}  // namespace
}  // namespace copse::test::spatial
