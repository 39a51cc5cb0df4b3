#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "algorithms/scan.hpp"
#include "algorithms/sort.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "harness/test_device.hpp"

namespace copse::test {
namespace {

using detail::region;

template <class T>
region region_with(const std::vector<T>& values) {
  return region::of(test_device(), {values.data(), nullptr, values.size()}, sizeof(T));
}

template <class T>
std::vector<T> first_of(const region& memory, std::size_t count) {
  std::vector<T> values(count);
  memory.download(values.data(), count * sizeof(T));
  return values;
}

/// Words of `lanes` 32-bit lanes each, the least significant first.
struct word_list {
  std::size_t lanes;
  std::vector<std::uint32_t> bits;

  [[nodiscard]] std::size_t size() const { return bits.size() / lanes; }

  [[nodiscard]] std::vector<std::uint32_t> stable_order() const {
    std::vector<std::uint32_t> order(size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      std::size_t lane = lanes - 1;
      while (lane > 0 && bits[a * lanes + lane] == bits[b * lanes + lane]) {
        --lane;
      }
      return bits[a * lanes + lane] < bits[b * lanes + lane];
    });
    return order;
  }

  [[nodiscard]] word_list permuted(const std::vector<std::uint32_t>& order) const {
    word_list result{lanes, {}};
    for (const std::size_t from : order) {
      result.bits.insert(result.bits.end(), &bits[from * lanes], &bits[from * lanes] + lanes);
    }
    return result;
  }
};

word_list random_words(std::size_t lanes, std::size_t size, std::uint32_t mask,
                       std::mt19937_64& random) {
  word_list words{lanes, std::vector<std::uint32_t>(lanes * size)};
  for (std::uint32_t& lane : words.bits) {
    lane = static_cast<std::uint32_t>(random()) & mask;
  }
  return words;
}

void check_sort(const word_list& words, bool with_rows) {
  const std::size_t size = words.size();
  INFO(size << " words of " << 32 * words.lanes << " bits, with rows: " << with_rows);
  std::vector<std::uint32_t> rows(size);
  std::iota(rows.rbegin(), rows.rend(), 0);
  const region given = with_rows ? region_with(rows) : region(test_device());
  const detail::word_entries sorted =
      detail::sort({region_with(words.bits), given, size, 4 * words.lanes});

  std::vector<std::uint32_t> order = words.stable_order();
  CHECK((first_of<std::uint32_t>(sorted.words, words.bits.size()) == words.permuted(order).bits));
  if (with_rows) {
    CHECK((first_of<std::uint32_t>(given, size) == rows));
    order = word_list{1, rows}.permuted(order).bits;
  }
  const bool rows_are_positions = !with_rows && std::is_sorted(order.begin(), order.end());
  REQUIRE(sorted.rows.null() == rows_are_positions);
  if (!rows_are_positions) {
    CHECK((first_of<std::uint32_t>(sorted.rows, size) == order));
  }
}

constexpr std::array<std::size_t, 3> lane_counts{1, 2, 4};

}  // namespace

TEST_CASE("the scan gives 64-bit sums of what comes before, and touches nothing after") {
  std::mt19937_64 random(81);
  for (const std::size_t count :
       {0U, 1U, 2U, 63U, 64U, 65U, 4095U, 4096U, 4097U, 262143U, 262144U, 262145U}) {
    CAPTURE(count);
    std::vector<std::uint64_t> values(count + 1);
    for (std::uint64_t& value : values) {
      value = random() >> 24;
    }
    std::vector<std::uint64_t> sums(values.size());
    std::exclusive_scan(values.begin(), values.end(), sums.begin(), std::uint64_t{0});

    const region totalled = region_with(values);
    CHECK(detail::scan_with_total(totalled, count) == sums.back());
    CHECK((first_of<std::uint64_t>(totalled, count + 1) == sums));

    const region scanned = region_with(values);
    detail::exclusive_scan(scanned, count);
    sums.back() = values.back();
    CHECK((first_of<std::uint64_t>(scanned, count + 1) == sums));
  }
}

TEST_CASE("the sort is stable, for every width and at the seams of its chunks") {
  const scoped_tuning tuned;
  tuned->brief_max_rows = GENERATE(std::size_t{0}, ~std::size_t{0});
  std::mt19937_64 random(82);
  for (const std::size_t lanes : lane_counts) {
    for (const std::size_t size : {1U, 2U, 63U, 64U, 65U, 4095U, 4096U, 4097U, 16385U, 70001U}) {
      for (const std::uint32_t mask : {0xffffffffU, 0x80000101U, 0U}) {
        check_sort(random_words(lanes, size, mask, random), random() % 2 == 0);
      }
    }
  }
}

TEST_CASE("the scan and the sort work at the seams of their tiles") {
  const scoped_tuning tuned;
  tuned->brief_max_rows = GENERATE(std::size_t{0}, ~std::size_t{0});
  std::mt19937_64 random(84);
  for (const std::size_t tile : {512U, 1024U, 1536U, 2048U, 2560U, 6144U, 10240U}) {
    for (const std::size_t size : {tile - 1, tile, tile + 1}) {
      CAPTURE(size);
      const region ones = region_with(std::vector<std::uint64_t>(size + 1, 1));
      CHECK(detail::scan_with_total(ones, size) == size);
      for (const std::size_t lanes : lane_counts) {
        // The surplus of a tile takes the last digit too.
        check_sort(random_words(lanes, size, 0x81, random), true);
        check_sort(random_words(lanes, size, 0xff, random), false);
      }
    }
  }
}

TEST_CASE("the sort compares the few words that tie in their high digits") {
  const scoped_tuning tuned;
  tuned->brief_max_rows = GENERATE(std::size_t{0}, ~std::size_t{0});
  std::mt19937_64 random(85);
  for (const std::size_t lanes : {2U, 4U}) {
    word_list words = random_words(lanes, 60'000, 0x7fffffff, random);
    words.bits[lanes - 1] = 0xffffffff;
    // Equal words, far apart: a few of some, and more of one than are compared.
    for (std::size_t i = 0; i < 2000; ++i) {
      const std::size_t original = i < 1000 ? 0 : i % 300;
      std::copy_n(&words.bits[original * lanes], lanes, &words.bits[(1000 + 29 * i) * lanes]);
    }
    const launch_count passes("move_digits");
    const launch_count comparisons("settle_ties");
    check_sort(words, true);
    CHECK(passes() <= 4);
    CHECK(comparisons() == 1);
  }
}

TEST_CASE("the sort takes every digit after all if many words tie that were no neighbours") {
  std::mt19937_64 random(86);
  const std::size_t ties = GENERATE(256U, 257U, 600U);
  word_list words = random_words(2, 20'000, 0x7fffffff, random);
  for (std::size_t i = 0; i < ties; ++i) {
    words.bits[60 * i + 1] = 0xffffffff;
  }
  const launch_count passes("move_digits");
  const launch_count comparisons("settle_ties");
  check_sort(words, false);
  CHECK(comparisons() == 1);
  CHECK((passes() > 8) == (ties > 256));
}

TEST_CASE("a million narrow words take a pass for each byte that varies, wherever it does") {
  std::mt19937_64 random(88);
  const std::uint32_t mask = GENERATE(0xffffffffU, 0x00ff00ffU);
  word_list words = random_words(1, 1U << 20, mask, random);
  words.bits.back() |= 0x8000;
  const launch_count passes("move_digits");
  check_sort(words, false);
  CHECK(passes() == (mask == 0xffffffffU ? 4U : 3U));
}

TEST_CASE("the sort leaves its input as it is") {
  std::mt19937_64 random(87);
  const word_list words = random_words(1, 5000, 0xffffffff, random);
  const region given = region_with(words.bits);
  static_cast<void>(detail::sort({given, region(test_device()), words.size(), 4}));
  CHECK((first_of<std::uint32_t>(given, words.size()) == words.bits));
}

TEST_CASE("the sort sees one bit of one word, wherever either is") {
  constexpr std::size_t size = 4200;
  constexpr std::array<std::size_t, 5> positions{0, 63, 64, 4095, 4096};
  for (const std::size_t lanes : lane_counts) {
    for (std::size_t bit = 0; bit < 32 * lanes; ++bit) {
      CAPTURE(bit);
      word_list words{lanes, std::vector<std::uint32_t>(lanes * size)};
      words.bits[positions[bit % positions.size()] * lanes + bit / 32] = 1U << bit % 32;
      check_sort(words, false);
    }
  }
}

TEST_CASE("the sort makes no rows for sorted words, but finds one pair out of order") {
  std::mt19937_64 random(83);
  for (const std::size_t lanes : lane_counts) {
    word_list words = random_words(lanes, 8193, 0xffffffff, random);
    words = words.permuted(words.stable_order());
    check_sort(words, false);
    check_sort(words, true);
    for (const std::size_t second : {1U, 64U, 4096U, 8192U}) {
      std::vector<std::uint32_t> order = words.stable_order();
      std::swap(order[second - 1], order[second]);
      check_sort(words.permuted(order), false);
    }
  }
}

}  // namespace copse::test
