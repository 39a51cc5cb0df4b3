// Every query of every index against the reference, over key types, sizes, shapes and paths.

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "index/agreement.hpp"

namespace copse::test {
namespace {

/// Builds every index from `keys`, each from the host or from an array, and compares it.
void check_every_index(key_type type, const places& keys, random_bits& random,
                       std::size_t query_count) {
  const oracle all(keys);
  const key_column column(type, keys, random);
  for (const index_kind kind : all_kinds) {
    const form way = batch_forms[random() % 2];
    INFO(name_of(kind) << " of " << keys.size() << " " << detail::name_of(type)
                       << " keys, from: " << name_of(way));
    CHECK(compare(subject::build(kind, column, way), oracle_for(kind, all), random, query_count) ==
          same);
  }
}

/// Calls `check(tested, right, keys, random)` for each index of each of `types`.
template <class Check>
void for_each_index(std::span<const key_type> types, shape keys_shape, std::size_t size,
                    const Check& check) {
  random_bits random(size);
  for (const key_type type : types) {
    const places keys = keys_shaped(keys_shape, type, size, random);
    const oracle all(keys);
    for (const index_kind kind : all_kinds) {
      check(subject::build(kind, {type, keys, random}), oracle_for(kind, all), keys, random);
    }
  }
}

constexpr std::array host_only{form::host};
constexpr std::array device_only{form::device};

void group_every_batch(const scoped_tuning& tuned) {
  tuned.search().group_queries = true;
  tuned.search().group_min_index_bytes = 0;
  tuned.search().group_min_queries = 0;
}

/// The kernels that answer one piece of a batch as it comes.
std::size_t direct_searches() {
  return strict::launches_of("search") + strict::launches_of("search_ahead") +
         strict::launches_of("search_abreast");
}

/// Each call costs the driver a build, so it is used on several shapes of keys.
void check_fitted(index_kind kind, key_type type, query asked, bool grouped, random_bits& random) {
  const scoped_tuning tuned;
  tuned->fitted_min_queries = 0;
  if (grouped) {
    group_every_batch(tuned);
    tuned.search().resident_search = false;  // Or a small B+ tree would be copied instead.
  }
  for (const shape keys_shape : {shape::uniform, shape::nested, shape::repeated, shape::ends}) {
    INFO(name_of(keys_shape) << (grouped ? ", grouped" : ""));
    const places keys = keys_shaped(keys_shape, type, 5000, random);
    const subject tested = subject::build(kind, {type, keys, random});
    const oracle right = oracle_for(kind, oracle(keys));
    for (const std::size_t count : {1U, 70001U}) {
      const places lows = queries_for(keys, type, count, random);
      const launch_count runs("search_runs");
      CHECK(compare_query(tested, right, asked, lows, lows, random, device_only) == same);
      CHECK((runs() != 0) == (grouped && asked != query::count_range));
    }
  }
}

}  // namespace

TEST_CASE("every index of every key type answers as the reference, on keys of every shape") {
  random_bits random(1);
  for (const key_type type : key_types) {
    for (const shape keys_shape : shapes) {
      INFO(name_of(keys_shape));
      const std::size_t size = 1000 + random() % 3000;
      check_every_index(type, keys_shaped(keys_shape, type, size, random), random, 500);
    }
  }
}

TEST_CASE("deep indexes answer as the reference, on keys of every shape", "[unposed]") {
  random_bits random(2);
  for (const key_type type : key_widths) {
    for (const shape keys_shape : shapes) {
      INFO(name_of(keys_shape));
      const std::size_t size = 66000 + random() % 10000;
      check_every_index(type, keys_shaped(keys_shape, type, size, random), random, 4000);
    }
  }
}

TEST_CASE("sizes at the seams of nodes, buckets, levels and tiles answer as the reference") {
  std::vector<std::size_t> sizes(34);
  std::iota(sizes.begin(), sizes.end(), 0);
  // Powers of 2, and full trees whose leaves hold 8, 14 or 15 keys under fan-outs of 8, 9, 15, 16.
  for (const std::size_t seam : {56U, 64U, 72U, 81U, 120U, 128U, 225U, 240U, 256U, 512U, 648U, 729U,
                                 1024U, 2048U, 3375U, 3840U, 4096U, 5832U, 8192U}) {
    sizes.insert(sizes.end(), {seam - 1, seam, seam + 1});
  }
  random_bits random(3);
  for (const key_type type : key_widths) {
    for (const std::size_t size : sizes) {
      check_every_index(type, distinct_keys(type, size, random), random, 100);
    }
  }
}

TEST_CASE("small indexes of every shape answer as the reference") {
  random_bits random(4);
  for (const key_type type : key_widths) {
    for (const shape keys_shape : shapes) {
      INFO(name_of(keys_shape));
      for (const std::size_t size : {2U, 9U, 17U, 130U}) {
        check_every_index(type, keys_shaped(keys_shape, type, size, random), random, 100);
      }
    }
  }
}

TEST_CASE("runs of equal keys that end at and around the seams answer as the reference") {
  random_bits random(5);
  for (const key_type type : key_widths) {
    for (const std::size_t run : {2U, 7U, 8U, 9U, 15U, 16U, 17U, 64U, 65U, 257U}) {
      places keys;
      places values = distinct_keys(type, 20, random);
      values.insert(values.end(), {place{0, 0}, last_place(type)});
      for (const place value : values) {
        keys.insert(keys.end(), run, value);
      }
      std::shuffle(keys.begin(), keys.end(), random);
      check_every_index(type, keys, random, 200);
    }
  }
}

TEST_CASE(
    "an index that holds only the smallest or only the largest key answers as the reference") {
  random_bits random(6);
  for (const key_type type : key_types) {
    for (const place key : {place{0, 0}, last_place(type)}) {
      check_every_index(type, places(1, key), random, 50);
      check_every_index(type, places(100, key), random, 50);
    }
  }
}

TEST_CASE("keys build the same index in any order, with or without rows, from host or array") {
  random_bits random(7);
  for (const key_type type : key_widths) {
    places keys = keys_shaped(shape::clustered, type, 5000, random);
    const auto check_order = [&](const char* order) {
      INFO(order);
      const key_column column(type, keys, random);
      const std::vector<row> rows = random_rows(keys.size(), random);
      const oracle numbered(keys);
      const oracle given(keys, rows);
      for (const index_kind kind : all_kinds) {
        for (const form keys_way : batch_forms) {
          INFO("keys: " << name_of(keys_way));
          CHECK(compare(subject::build(kind, column, keys_way), oracle_for(kind, numbered), random,
                        100, host_only) == same);
          for (const form rows_way : batch_forms) {
            INFO("rows: " << name_of(rows_way));
            CHECK(compare(subject::build(kind, column, rows, keys_way, rows_way),
                          oracle_for(kind, given), random, 100, host_only) == same);
          }
        }
      }
    };
    check_order("shuffled");
    std::sort(keys.begin(), keys.end());
    check_order("sorted");
    std::rotate(keys.begin(), keys.begin() + 1, keys.end());
    check_order("sorted but for the last");
    std::rotate(keys.begin(), keys.end() - 4097, keys.end());
    check_order("sorted but for one step at the edge of a tile");
    std::sort(keys.rbegin(), keys.rend());
    check_order("reversed");
  }
}

TEST_CASE("batches at the seams of work-groups and tiles are answered in full") {
  for_each_index(
      key_widths, shape::uniform, 1000,
      [](const subject& tested, const oracle& right, const places& keys, random_bits& random) {
        for (const std::size_t count :
             {0U, 1U, 2U, 3U, 255U, 256U, 257U, 2047U, 2048U, 2049U, 4097U, 8191U, 8192U, 8193U}) {
          const places lows = queries_for(keys, tested.type, count, random);
          CHECK(compare_answers(tested, right, lows, random, batch_forms) == same);
        }
      });
}

TEST_CASE("host batches get the same answers searched in place or staged in pieces") {
  for_each_index(
      key_widths, shape::lognormal, 2000,
      [](const subject& tested, const oracle& right, const places& keys, random_bits& random) {
        const scoped_tuning tuned;
        const auto check = [&](std::size_t count) {
          const places lows = queries_for(keys, tested.type, count, random);
          CHECK(compare_answers(tested, right, lows, random, host_only) == same);
        };
        // A device with memory of its own may not reach the host's at all.
        tuned->search_host_memory = test_device().device().shares_host_memory;
        check(1001);
        tuned->search_host_memory = false;
        for (const std::size_t piece : {1000U, 4096U, 1U << 20}) {
          CAPTURE(piece);
          tuned->staging_bytes = piece;
          for (const std::size_t count : {0U, 1U, 1024U, 3001U}) {
            check(count);
          }
        }
      });
}

TEST_CASE("builds from the host give the same index when staged in pieces") {
  const scoped_tuning tuned;
  tuned->search_host_memory = false;
  tuned->staging_bytes = 1000;
  random_bits random(8);
  for (const key_type type : key_widths) {
    const places keys = keys_shaped(shape::clustered, type, 3001, random);
    const std::vector<row> rows = random_rows(keys.size(), random);
    for (const index_kind kind : all_kinds) {
      CHECK(compare(subject::build(kind, {type, keys, random}, rows),
                    oracle_for(kind, {keys, rows}), random) == same);
      // The keys alone take more pieces than this.
      const strict::scoped_fault twelfth(strict::fault::enqueue, 12);
      CHECK_THROWS_WITH(subject::build(kind, {type, keys, random}),
                        ContainsSubstring("clEnqueueWriteBuffer"));
    }
  }
}

TEST_CASE("grouped searches give the same answers, for random, sorted and equal queries") {
  const auto check = [](const subject& tested, const oracle& right, const places& keys,
                        random_bits& random) {
    const scoped_tuning tuned;
    group_every_batch(tuned);
    places lows = queries_for(keys, tested.type, 9001, random);
    const auto check_order = [&](const char* order) {
      INFO(order);
      tuned.search().group_max_queries = random() % 2 == 0 ? 4000 : lows.size();
      const launch_count grouped("search_runs");
      CHECK(compare_answers(tested, right, lows, random, device_only) == same);
      CHECK(grouped() != 0);
    };
    check_order("random");
    std::sort(lows.begin(), lows.end());
    check_order("sorted");
    std::fill(lows.begin(), lows.end(), keys[0]);
    check_order("equal");
  };
  for_each_index(key_widths, shape::uniform, 20000, check);
  for_each_index(key_widths, shape::nested, 5000, check);
}

TEST_CASE("grouped searches work for every key type, and on tiny indexes and batches",
          "[unposed]") {
  const auto check = [](const subject& tested, const oracle& right, const places& keys,
                        random_bits& random) {
    const scoped_tuning tuned;
    group_every_batch(tuned);
    tuned.search().group_max_queries = 256;
    for (const std::size_t count : {0U, 1U, 513U}) {
      const places lows = queries_for(keys, tested.type, count, random);
      CHECK(compare_answers(tested, right, lows, random, batch_forms) == same);
    }
  };
  for_each_index(key_types, shape::ends, 300, check);
  for_each_index(key_widths, shape::uniform, 0, check);
  for_each_index(key_widths, shape::uniform, 1, check);
}

TEST_CASE("an index large enough for the most groups gives the same answers") {
  const scoped_tuning tuned;
  group_every_batch(tuned);
  random_bits random(25);
  const key_type type = key_widths[0];
  const places keys = distinct_keys(type, 600000, random);
  const subject tested = subject::build(index_kind::bst, {type, keys, random});
  const places lows = queries_for(keys, type, 50000, random);
  CHECK(compare_query(tested, oracle(keys), query::floor, lows, lows, random, device_only) == same);
}

TEST_CASE("kernels fitted to a query and key type give the same answers") {
  random_bits random(26);
  check_fitted(index_kind::sorted_index, {scalar::f32}, query::upper_bound, false, random);
  check_fitted(index_kind::compact_index, {scalar::u32, scalar::i64}, query::floor, false, random);
  check_fitted(index_kind::hash_table, {scalar::f64}, query::contains, false, random);
  check_fitted(index_kind::btree, {scalar::i32, scalar::f32}, query::ceiling, true, random);
}

TEST_CASE("fitted kernels give the same answers to every query of every index", "[.][large]") {
  random_bits random(27);
  std::size_t turn = 0;
  for (const bool grouped : {false, true}) {
    for (const index_kind kind : all_kinds) {
      for (const query asked : queries_of(kind)) {
        check_fitted(kind, key_types[turn++ * 5 % key_types.size()], asked, grouped, random);
      }
    }
  }
}

TEST_CASE("a large batch searches a small btree through a flat copy, which shows its edits") {
  const scoped_tuning tuned;
  tuned->fitted_min_queries = 0;
  random_bits random(28);
  const key_type type{scalar::i32};
  places keys = distinct_keys(type, 600, random);
  subject tested = subject::build(index_kind::btree, {type, keys, random});
  const launch_count copies("fill_tree");
  for (int round = 0; round < 2; ++round) {
    const places lows = queries_for(keys, type, 10'000, random);
    CHECK(compare_query(tested, oracle(keys), query::floor, lows, lows, random, device_only) ==
          same);
    tested.apply(edit::erase, {type, {keys.back()}, random}, {}, form::host);
    keys.pop_back();
  }
  CHECK(copies() == 2);
}

TEST_CASE("a host batch is staged in pieces, which are not grouped") {
  for_each_index(
      key_widths, shape::clustered, 3000,
      [](const subject& tested, const oracle& right, const places& keys, random_bits& random) {
        const scoped_tuning tuned;
        group_every_batch(tuned);
        tuned.search().group_max_queries = 700;
        tuned->search_host_memory = false;
        tuned->staging_bytes = 8192;
        const places lows = queries_for(keys, tested.type, 4500, random);
        const launch_count grouped("search_runs");
        const std::size_t before = direct_searches();
        CHECK(compare_answers(tested, right, lows, random, host_only) == same);
        CHECK(direct_searches() - before >= 3 * (queries_of(tested.kind).size() - 1));
        CHECK(grouped() == 0);
      });
}

TEST_CASE("one range may hold every entry, between ranges that hold none") {
  random_bits random(9);
  for (const key_type type : key_widths) {
    const places keys = distinct_keys(type, 200000, random);
    const oracle right(keys);
    const place first{0, 0};
    const place last = last_place(type);
    const places lows{last, first, last, last, keys[0], first, last};
    const places highs{first, last, first, first, keys[0], keys[1], first};
    for (const index_kind kind : ordered_kinds) {
      const subject tested = subject::build(kind, {type, keys, random});
      for (const form way : batch_forms) {
        CHECK(compare_ranges(tested, right, lows, highs, way, random) == same);
      }
    }
  }
}

TEST_CASE("ranges that are all empty give zero offsets and no rows") {
  const key_column keys(std::vector<std::uint32_t>{10, 20});
  const key_column lows(std::vector<std::uint32_t>{0, 11, 20, 21});
  const key_column highs(std::vector<std::uint32_t>{9, 19, 10, 99});
  for (const index_kind kind : ordered_kinds) {
    for (const form way : batch_forms) {
      const matches found = subject::build(kind, keys).range(lows, highs, way);
      CHECK(found.offsets == std::vector<std::uint64_t>(5, 0));
      CHECK(found.rows.empty());
    }
  }
}

TEST_CASE("more matches than the device holds is out_of_memory, naming their number") {
  constexpr std::size_t size = 1 << 17;
  const std::size_t count =
      std::max<std::size_t>(test_device().device().max_allocation / sizeof(row), 1ULL << 32) /
          size +
      1;
  random_bits random(10);
  const key_type type = key_widths[0];
  const places keys = distinct_keys(type, size, random);
  const key_column lows(type, places(count, place{0, 0}), random);
  const key_column highs(type, places(count, last_place(type)), random);
  for (const index_kind kind : ordered_kinds) {
    const subject tested = subject::build(kind, {type, keys, random});
    for (const form way : batch_forms) {
      CHECK_THAT(message_of<out_of_memory>([&] { return tested.range(lows, highs, way); }),
                 ContainsSubstring(std::to_string(count * size) + " matches"));
    }
    CHECK(compare(tested, oracle(keys), random) == same);
  }
}

}  // namespace copse::test
