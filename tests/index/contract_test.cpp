// What every index promises, with literal values: edge cases, misuse, lifetimes and memory.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/catch.hpp"
#include "index/agreement.hpp"

namespace copse::test {
namespace {

using words = std::vector<std::uint32_t>;
constexpr key_type u32_keys{scalar::u32};

/// Checks the answers of each index that has the query, in each calling form.
void check_literal(const key_column& keys, query asked, const key_column& queries,
                   const answers& wanted, std::span<const index_kind> kinds = all_kinds) {
  for (const index_kind kind : kinds) {
    const std::vector<query> offered = queries_of(kind);
    if (std::count(offered.begin(), offered.end(), asked) == 0) {
      continue;
    }
    const subject tested = subject::build(kind, keys);
    for (const form way : all_forms) {
      INFO(tested.name() << " " << name_of(asked) << ", " << name_of(way));
      CHECK(tested.ask(asked, queries, way) == wanted);
    }
  }
}

/// Whole numbers as keys of any type; both parts of a pair get the number.
places numbers(key_type type, const words& values) {
  const auto at = [](scalar part, std::uint32_t value) -> std::uint64_t {
    return place_of_zero(part) +
           (part == scalar::none  ? 0
            : part == scalar::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
            : part == scalar::f64 ? std::bit_cast<std::uint64_t>(static_cast<double>(value))
                                  : value);
  };
  places keys;
  for (const std::uint32_t value : values) {
    keys.push_back({at(type.first, value), at(type.second, value)});
  }
  return keys;
}

template <class Float>
void check_zeros_and_nans() {
  using limits = std::numeric_limits<Float>;
  const Float nan = limits::quiet_NaN();
  const key_column keys(std::vector<Float>{-limits::infinity(), Float(-0.0), 0, 1, nan});
  const key_column queries(std::vector<Float>{0, Float(-0.0), nan, -nan, limits::signaling_NaN(),
                                              limits::infinity(), -limits::denorm_min()});
  check_literal(keys, query::lower_bound, queries, {1, 1, 4, 4, 4, 4, 1});
  check_literal(keys, query::upper_bound, queries, {3, 3, 5, 5, 5, 4, 1});
  check_literal(keys, query::count, queries, {2, 2, 1, 1, 1, 0, 0});
  check_literal(keys, query::find, queries, {1, 1, 4, 4, 4, npos, npos});
  check_literal(keys, query::ceiling, queries, {1, 1, 4, 4, 4, 4, 1});
  check_literal(keys, query::floor, queries, {2, 2, 4, 4, 4, 3, 0}, sorted_kinds);
  check_literal(keys, query::floor, queries, {1, 1, 4, 4, 4, 3, 0}, editable_kinds);
}

subject small_index(index_kind kind) { return subject::build(kind, key_column(words{30, 10, 20})); }

void check_still_small(const subject& tested) {
  CHECK(compare_content(tested, {{{10, 0}, {20, 0}, {30, 0}}, {1, 2, 0}}) == same);
  CHECK(tested.ask(query::find, key_column(words{10, 20, 30, 40}), form::device) ==
        answers{1, 2, 0, npos});
}

detail::typed_column column_of(const array<std::uint32_t>& elements) {
  return detail::batch<std::uint32_t>(elements).get();
}
detail::typed_column column_of(std::span<const std::uint32_t> elements) {
  return detail::batch<std::uint32_t>(elements).get();
}

template <class Keys, class Out>
event find_into(const subject& tested, const Keys& keys, Out&& out) {
  const std::array columns{column_of(keys)};
  return tested.index.answer(query::find, columns, detail::output_of<row>(out));
}

/// Enough for an index's header and for rounding to whole nodes.
constexpr double fixed_bytes = 4096;

}  // namespace

TEST_CASE("no key value is reserved") {
  random_bits random(31);
  for (const key_type type : key_types) {
    const place last = last_place(type);
    const place before_last =
        type.second == scalar::none ? place{last.first - 1, 0} : place{last.first, last.second - 1};
    const key_column extremes(type, {place{0, 0}, before_last, last}, random);
    check_literal(extremes, query::find, extremes, {0, 1, 2});
    const key_column others(type, numbers(type, {1, 5}), random);
    check_literal(others, query::find, extremes, {npos, npos, npos});
    check_literal(others, query::contains, extremes, {0, 0, 0});

    const key_column zero(type, numbers(type, {0}), random);
    check_literal(zero, query::find, zero, {0});
    check_literal(others, query::find, zero, {npos});
  }
}

TEST_CASE("the largest key is not taken for padding") {
  random_bits random(32);
  for (const key_type type : key_types) {
    places keys = numbers(type, {1, 5});
    keys.push_back(last_place(type));
    const key_column largest(type, {keys.back()}, random);
    check_literal({type, keys, random}, query::lower_bound, largest, {2});
    check_literal({type, keys, random}, query::upper_bound, largest, {3});
    check_literal({type, keys, random}, query::floor, largest, {2});
    keys.pop_back();
    check_literal({type, keys, random}, query::upper_bound, largest, {2});
    check_literal({type, keys, random}, query::floor, largest, {1});
    check_literal({type, keys, random}, query::ceiling, largest, {npos});
  }
}

TEST_CASE("queries at and beyond the ends of the keys") {
  random_bits random(33);
  words values(1000);
  std::iota(values.begin(), values.end(), 1);
  for (const key_type type : key_types) {
    const key_column keys(type, numbers(type, values), random);
    const key_column queries(type, numbers(type, {0, 1, 1000, 1001}), random);
    check_literal(keys, query::lower_bound, queries, {0, 0, 999, 1000});
    check_literal(keys, query::floor, queries, {npos, 0, 999, 999});
    check_literal(keys, query::ceiling, queries, {0, 0, 999, npos});
  }
}

TEST_CASE("no keys give all misses, and no queries an empty answer") {
  random_bits random(34);
  for (const key_type type : key_types) {
    const key_column none(type, 0);
    const key_column some(type, {place{0, 0}, numbers(type, {7})[0], last_place(type)}, random);
    for (const query asked : queries_of(index_kind::sorted_index)) {
      const bool gives_row =
          asked == query::find || asked == query::floor || asked == query::ceiling;
      check_literal(none, asked, some, answers(3, gives_row ? npos : 0));
      check_literal(some, asked, none, {});
    }
  }
}

TEST_CASE("zeros of both signs are equal, and all NaNs are equal and last") {
  check_zeros_and_nans<float>();
  check_zeros_and_nans<double>();
}

TEST_CASE("a million equal keys, or NaNs, build and are all found", "[unposed]") {
  constexpr std::uint32_t count = 1000000;
  random_bits random(35);
  answers all_rows(count);
  std::iota(all_rows.begin(), all_rows.end(), 0);
  for (const auto& [type, key] :
       {std::pair{u32_keys, place{7, 0}},
        std::pair{key_type{scalar::f64}, last_place(key_type{scalar::f64})}}) {
    const key_column keys(type, places(count, key), random);
    const key_column queries(type, {place{6, 0}, key}, random);
    for (const index_kind kind : all_kinds) {
      const subject tested = subject::build(kind, keys, batch_forms[random() % 2]);
      INFO(tested.name());
      CHECK(tested.index.size() == (keeps_equal_keys(kind) ? count : 1));
      CHECK(tested.ask(query::find, queries, form::device) == answers{npos, 0});
      if (keeps_equal_keys(kind)) {
        CHECK(tested.ask(query::count, queries, form::device) == answers{0, count});
        CHECK(tested.ask(query::floor, queries, form::device) == answers{npos, count - 1});
        const matches found = tested.range(queries, queries, form::device);
        CHECK(found.offsets == std::vector<std::uint64_t>{0, 0, count});
        CHECK(compare_lists(found.rows, all_rows) == same);
      }
    }
  }
}

TEST_CASE("a search sees every edit before it, and none after it") {
  for (const index_kind kind : editable_kinds) {
    for (const form way : all_forms) {
      subject tested = small_index(kind);
      INFO(tested.name() << ", " << name_of(way));
      const array<std::uint32_t> queries(test_device(), {10, 20, 25});
      std::vector<array<row>> found;
      const auto search = [&] { find_into(tested, queries, found.emplace_back(test_device(), 3)); };
      search();
      tested.apply(edit::insert, key_column(words{25}), {3}, way);
      search();
      tested.apply(edit::insert_or_assign, key_column(words{20}), {9}, way);
      search();
      tested.apply(edit::erase, key_column(words{10}), {}, way);
      search();
      CHECK(found[0].to_vector() == answers{1, 2, npos});
      CHECK(found[1].to_vector() == answers{1, 2, 3});
      CHECK(found[2].to_vector() == answers{1, 9, 3});
      CHECK(found[3].to_vector() == answers{npos, 9, 3});
    }
  }
}

TEST_CASE("an index and its queries may be destroyed, or the index grown, under a search") {
  words keys(200000);
  std::iota(keys.begin(), keys.end(), 0);
  const words reversed(keys.rbegin(), keys.rend());
  words more(keys.size());
  std::iota(more.begin(), more.end(), 200000);
  for (const index_kind kind : all_kinds) {
    INFO(name_of(kind));
    array<row> found(test_device(), keys.size());
    find_into(subject::build(kind, key_column(reversed)), array(test_device(), keys), found);
    // Memory that was freed too early would be handed out again here.
    const array<row> filler(test_device(), words(keys.size(), 1));
    subject next = subject::build(kind, key_column(keys));
    CHECK(compare_lists(found.to_vector(), reversed) == same);

    if (!keeps_equal_keys(kind)) {
      find_into(next, array(test_device(), keys), found);
      next.apply(edit::insert, key_column(more), more, form::host);
      CHECK(compare_lists(found.to_vector(), keys) == same);
    }
  }
}

TEST_CASE("an index keeps no link to the array it was built from") {
  for (const index_kind kind : all_kinds) {
    INFO(name_of(kind));
    array<std::uint32_t> keys(test_device(), {10, 20, 30});
    array<row> rows(test_device(), {1, 2, 0});
    const subject tested{
        kind, u32_keys, {test_device(), descriptor_of(kind), column_of(keys), column_of(rows)}};
    CHECK(keys.to_vector() == words{10, 20, 30});
    keys.write()[0] = 99;
    rows.write()[0] = 99;
    check_still_small(tested);
  }
}

TEST_CASE("npos as a row is a usage_error, and changes nothing") {
  for (const std::size_t count : {1U, 5U, 3000U}) {
    words values(count);
    std::iota(values.begin(), values.end(), 100);
    const key_column keys(values);
    values.back() = npos;
    for (const index_kind kind : all_kinds) {
      for (const form way : batch_forms) {
        INFO(name_of(kind) << ", " << count << " rows, " << name_of(way));
        CHECK_THAT(
            message_of<usage_error>([&] { return subject::build(kind, keys, values, way, way); }),
            ContainsSubstring("npos"));
        if (!keeps_equal_keys(kind)) {
          subject tested = small_index(kind);
          for (const edit change : {edit::insert, edit::insert_or_assign}) {
            CHECK_THROWS_AS(tested.apply(change, keys, values, way), usage_error);
            CHECK_THROWS_AS(tested.apply(change, key_column(words{10}), {npos}, form::one_by_one),
                            usage_error);
          }
          check_still_small(tested);
        }
      }
    }
  }
}

TEST_CASE("keys with too few or too many rows are a usage_error that names both numbers") {
  const key_column keys(words(17, 5));
  for (const index_kind kind : all_kinds) {
    for (const form way : batch_forms) {
      for (const words& rows : {words{}, words(16), words(18)}) {
        INFO(name_of(kind) << ", " << name_of(way));
        CHECK_THAT(
            message_of<usage_error>([&] { return subject::build(kind, keys, rows, way, way); }),
            ContainsSubstring("17") && ContainsSubstring(std::to_string(rows.size())));
        if (!keeps_equal_keys(kind)) {
          subject tested = small_index(kind);
          CHECK_THROWS_AS(tested.apply(edit::insert, keys, rows, way), usage_error);
          CHECK_THROWS_AS(tested.apply(edit::insert_or_assign, key_column(words{}), words(1), way),
                          usage_error);
          check_still_small(tested);
        }
      }
    }
  }
}

TEST_CASE("low and high bounds of different lengths are a usage_error") {
  const key_column two(words{1, 2});
  const key_column three(words{1, 2, 3});
  for (const index_kind kind : ordered_kinds) {
    const subject tested = small_index(kind);
    for (const form way : batch_forms) {
      CHECK_THROWS_AS(tested.ask(query::count_range, two, three, way), usage_error);
      CHECK_THROWS_AS(tested.ask(query::count_range, three, two, way), usage_error);
      CHECK_THROWS_AS(tested.range(two, three, way), usage_error);
      CHECK_THROWS_AS(tested.range(key_column(words{}), two, way), usage_error);
    }
  }
}

TEST_CASE("an output of the wrong size is a usage_error, and is left alone") {
  const words queries(17, 10);
  for (const index_kind kind : all_kinds) {
    const subject tested = small_index(kind);
    for (const std::size_t size : {0U, 16U, 18U}) {
      words host(size, 5);
      array<row> device(test_device(), host);
      CHECK_THAT(message_of<usage_error>([&] { return find_into(tested, queries, host); }),
                 ContainsSubstring("17") && ContainsSubstring(std::to_string(size)));
      CHECK_THROWS_AS(find_into(tested, array(test_device(), queries), device), usage_error);
      CHECK(host == words(size, 5));
      CHECK(device.to_vector() == host);
    }
  }
}

TEST_CASE("an output that overlaps its batch is a usage_error, but one that touches it is not") {
  for (const index_kind kind : all_kinds) {
    const subject tested = small_index(kind);
    INFO(tested.name());
    words host(12, 10);
    const auto four_from = [&](std::size_t first) { return std::span(host).subspan(first, 4); };
    for (const std::size_t first : {1U, 4U, 7U}) {
      CHECK_THAT(message_of<usage_error>(
                     [&] { return find_into(tested, four_from(4), four_from(first)); }),
                 ContainsSubstring("overlap"));
    }
    find_into(tested, four_from(4), four_from(0));
    find_into(tested, four_from(4), four_from(8));
    CHECK(host == words{1, 1, 1, 1, 10, 10, 10, 10, 1, 1, 1, 1});

    array<std::uint32_t> device(test_device(), {10, 20});
    CHECK_THROWS_AS(find_into(tested, device, device), usage_error);
    if (kind != index_kind::hash_table) {
      const array<std::uint32_t> lows(test_device(), 2);
      const std::array arrays{column_of(lows), column_of(device)};
      CHECK_THROWS_AS(
          tested.index.answer(query::count_range, arrays, detail::output_of<row>(device)),
          usage_error);
      const std::array spans{column_of(four_from(0)), column_of(four_from(4))};
      CHECK_THROWS_AS(
          tested.index.answer(query::count_range, spans, {{&host[7], nullptr, 4}, u32_keys}),
          usage_error);
    }
    CHECK(device.to_vector() == words{10, 20});
  }
}

TEST_CASE("an array of another context is a usage_error, and each context works by itself") {
  std::optional<context> other(test_device().device());
  const array<std::uint32_t> foreign(*other, {10, 25});
  const array<std::uint32_t> own(test_device(), {10, 25});
  array<row> foreign_out(*other, 2);
  array<row> own_out(test_device(), 2);
  for (const index_kind kind : all_kinds) {
    subject tested = small_index(kind);
    INFO(tested.name());
    CHECK_THAT(message_of<usage_error>([&] { return find_into(tested, foreign, own_out); }),
               ContainsSubstring("context"));
    CHECK_THROWS_AS(find_into(tested, own, foreign_out), usage_error);
    CHECK_THROWS_AS(any_index(test_device(), descriptor_of(kind), column_of(foreign), {}),
                    usage_error);
    CHECK_THROWS_AS(
        any_index(test_device(), descriptor_of(kind), column_of(own), column_of(foreign)),
        usage_error);
    if (kind != index_kind::hash_table) {
      CHECK_THROWS_AS(tested.index.range(column_of(own), column_of(foreign)), usage_error);
    }
    if (!keeps_equal_keys(kind)) {
      CHECK_THROWS_AS(tested.index.apply(edit::erase, column_of(foreign), {}), usage_error);
      CHECK_THROWS_AS(tested.index.apply(edit::insert, column_of(own), column_of(foreign)),
                      usage_error);
    }
    check_still_small(tested);
  }

  const words keys{25};
  const subject tested{
      index_kind::bst, u32_keys, {*other, descriptor_of(index_kind::bst), column_of(keys), {}}};
  other.reset();
  find_into(tested, foreign, foreign_out);
  CHECK(foreign_out.to_vector() == answers{npos, 0});
}

TEST_CASE("keys may be read by the host while an index uses them") {
  const array<std::uint32_t> keys(test_device(), {20, 25});
  const auto reading = keys.read();
  for (const index_kind kind : all_kinds) {
    subject tested = small_index(kind);
    INFO(tested.name());
    array<row> found(test_device(), 2);
    find_into(tested, keys, found);
    CHECK(found.to_vector() == answers{2, npos});
    CHECK(any_index(test_device(), descriptor_of(kind), column_of(keys), column_of(keys)).size() ==
          2);
    if (!keeps_equal_keys(kind)) {
      CHECK(tested.index.apply(edit::insert, column_of(keys), column_of(keys)) == 1);
    }
  }
  CHECK(words(reading.begin(), reading.end()) == words{20, 25});
}

TEST_CASE("guards serve as a host batch and its output") {
  for (const bool in_place : {false, test_device().device().shares_host_memory}) {
    const scoped_tuning tuned;
    tuned->search_host_memory = in_place;
    for (const index_kind kind : all_kinds) {
      const array<std::uint32_t> keys(test_device(), {20, 25});
      array<row> found(test_device(), 2);
      const auto reading = keys.read();
      find_into(small_index(kind), std::span(reading.data(), 2), found.write());
      CHECK(found.to_vector() == answers{2, npos});
    }
  }
}

TEST_CASE("keys under a write guard, and an output under any guard, are a usage_error") {
  for (const index_kind kind : all_kinds) {
    subject tested = small_index(kind);
    INFO(tested.name());
    array<std::uint32_t> keys(test_device(), {20, 25});
    const array<row> rows(test_device(), {7, 8});
    array<row> found(test_device(), 2);
    {
      const auto writing = keys.write(1, 1);
      const detail::typed_column guarded = column_of(keys);
      CHECK_THAT(message_of<usage_error>([&] { return find_into(tested, keys, found); }),
                 ContainsSubstring("guard"));
      CHECK_THROWS_AS(any_index(test_device(), descriptor_of(kind), guarded, {}), usage_error);
      CHECK_THROWS_AS(any_index(test_device(), descriptor_of(kind), column_of(rows), guarded),
                      usage_error);
      if (kind != index_kind::hash_table) {
        CHECK_THROWS_AS(tested.index.range(column_of(rows), guarded), usage_error);
      }
      if (!keeps_equal_keys(kind)) {
        CHECK_THROWS_AS(tested.index.apply(edit::erase, guarded, {}), usage_error);
        CHECK_THROWS_AS(tested.index.apply(edit::insert, column_of(rows), guarded), usage_error);
      }
    }
    {
      const auto reading = found.read();
      CHECK_THROWS_AS(find_into(tested, keys, found), usage_error);
    }
    find_into(tested, keys, found);
    CHECK(found.to_vector() == answers{2, npos});
    check_still_small(tested);
  }
}

TEST_CASE("a moved-from index is empty, refuses use, and can be assigned to") {
  for (const index_kind kind : all_kinds) {
    subject source = small_index(kind);
    INFO(source.name());
    subject target = subject::build(kind, key_column(words{1}));
    std::swap(source.index, target.index);
    check_still_small(target);
    source.index = small_index(kind).index;
    target.index = std::move(source.index);
    check_still_small(target);

    CHECK(source.index.size() == 0);
    CHECK(source.index.bytes() == 0);
    CHECK_THAT(message_of<usage_error>([&] { return source.clone(); }), ContainsSubstring("moved"));
    for (const form way : all_forms) {
      CHECK_THROWS_AS(source.ask(query::find, key_column(words{1}), way), usage_error);
      CHECK_THROWS_AS(source.apply(edit::erase, key_column(words{1}), {}, way), usage_error);
    }
    source.index = target.index.clone();
    check_still_small(source);
  }
}

TEST_CASE("a clone outlives its original") {
  random_bits random(36);
  for (const key_type type : key_widths) {
    for (const std::size_t size : {0U, 1U, 5000U}) {
      const places keys = keys_shaped(shape::clustered, type, size, random);
      for (const index_kind kind : all_kinds) {
        const subject copy = subject::build(kind, {type, keys, random}).clone();
        const subject filler =
            subject::build(kind, {type, distinct_keys(type, size, random), random});
        CHECK(compare(copy, oracle_for(kind, oracle(keys)), random) == same);
      }
    }
  }
}

TEST_CASE("a fresh index takes no more memory than is promised") {
  random_bits random(37);
  for (const key_type type : key_widths) {
    const auto key_bytes = static_cast<double>(detail::bytes_of(type));
    const double entry_bytes = key_bytes + sizeof(row);
    const std::array<double, 5> per_entry{key_bytes == 16 ? 48.0 : 32.0, 1.6 * entry_bytes,
                                          2.2 * entry_bytes, entry_bytes + 20, 1.2 * entry_bytes};
    const auto check = [&](index_kind kind, const places& keys, double limit) {
      const subject tested = subject::build(kind, {type, keys, random}, batch_forms[random() % 2]);
      INFO(tested.name() << " of " << tested.index.size());
      const auto size = static_cast<double>(tested.index.size());
      const auto bytes = static_cast<double>(tested.index.bytes());
      CHECK(bytes <= limit * size + fixed_bytes);
      CHECK(bytes >= key_bytes * size);
    };
    for (const shape keys_shape : shapes) {
      INFO(name_of(keys_shape));
      places keys =
          keys_shaped(keys_shape, type, 32768 + random() % 3 * 9000 + random() % 2, random);
      for (const index_kind kind : all_kinds) {
        check(kind, keys, per_entry[static_cast<std::size_t>(kind)]);
      }
      INFO("sorted keys store no rows");
      std::sort(keys.begin(), keys.end());
      check(index_kind::sorted_index, keys, key_bytes + 20);
      check(index_kind::compact_index, keys, key_bytes + 0.2 * entry_bytes);
    }
  }
}

}  // namespace copse::test
