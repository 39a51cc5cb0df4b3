#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <copse/copse.hpp>

#include "harness/test_device.hpp"
#include "runtime/gate.hpp"
#include "runtime/number_kernels.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

/// Every call that a kernel can make, with '@' for the key type's name.
constexpr std::array<std::string_view, 24> calls{
    "copse_bst_@_find(tree, key)",
    "copse_bst_@_contains(tree, key)",
    "copse_bst_@_size(tree)",
    "copse_bst_@_floor(tree, key)",
    "copse_bst_@_ceiling(tree, key)",
    "copse_bst_@_count_range(tree, key, high)",
    "copse_btree_@_find(wide, key)",
    "copse_btree_@_contains(wide, key)",
    "copse_btree_@_size(wide)",
    "copse_btree_@_floor(wide, key)",
    "copse_btree_@_ceiling(wide, key)",
    "copse_btree_@_count_range(wide, key, high)",
    "copse_hash_table_@_find(table, key)",
    "copse_hash_table_@_contains(table, key)",
    "copse_hash_table_@_size(table)",
    "copse_sorted_index_@_find(sorted, key)",
    "copse_sorted_index_@_contains(sorted, key)",
    "copse_sorted_index_@_size(sorted)",
    "copse_sorted_index_@_floor(sorted, key)",
    "copse_sorted_index_@_ceiling(sorted, key)",
    "copse_sorted_index_@_count_range(sorted, key, high)",
    "copse_sorted_index_@_lower_bound(sorted, key)",
    "copse_sorted_index_@_upper_bound(sorted, key)",
    "copse_sorted_index_@_count(sorted, key)"};

/// A kernel that answers all the calls for a key and the next one.
std::string asking_kernel(const std::string& name, const std::string& type) {
  std::string text = R"(
      kernel void ask_@(global const copse_bst_@* tree, global const copse_btree_@* wide,
                        global const copse_hash_table_@* table,
                        global const copse_sorted_index_@* sorted, global const )" +
                     type + R"(* keys, ulong count, global uint* out) {
        if (get_global_id(0) >= count) return;
        const )" + type +
                     " key = keys[get_global_id(0)], high = keys[get_global_id(0) + 1];\n"
                     "out += get_global_id(0) * " +
                     std::to_string(calls.size()) + ";\n";
  for (const std::string_view call : calls) {
    text.append("*out++ = ").append(call).append(";\n");
  }
  for (std::size_t at = 0; (at = text.find('@', at)) != std::string::npos;) {
    text.replace(at, 1, name);
  }
  return text + "}\n";
}

program searches() {
  const std::string source = "#include <copse/device.h>\n" + asking_kernel("u32", "uint") +
                             asking_kernel("i32", "int") + asking_kernel("f32", "float") +
                             asking_kernel("u64", "ulong") + asking_kernel("i64", "long") +
                             asking_kernel("i32_f32", "copse_pair_i32_f32") +
                             asking_kernel("u32_i64", "copse_pair_u32_i64") +
                             "#ifdef cl_khr_fp64\n" + asking_kernel("f64", "double") + R"(
      #endif
      // A name's owner, that owner's last trade up to a time, and the band of that trade's price.
      kernel void join(global const copse_hash_table_u64* owners,
                       global const copse_btree_u32_i64* trades, global const float* prices,
                       global const copse_sorted_index_f32* bands, ulong name, long time,
                       global copse_row* out) {
        const copse_pair_u32_i64 key = {copse_hash_table_u64_find(owners, name), time};
        const copse_row trade = copse_btree_u32_i64_floor(trades, key);
        *out = trade == COPSE_NPOS ? trade : copse_sorted_index_f32_floor(bands, prices[trade]);
      }
      kernel void find(global const copse_bst_u32* tree, uint key, global copse_row* out) {
        *out = copse_bst_u32_find(tree, key);
      }
      kernel void scribble(global copse_bst_u32* tree) {})";
  return {test_device(), source};
}

kernel searching(const std::string& name) { return {searches(), name}; }

/// Mostly from a narrow band round zero, so that keys repeat; sometimes an extreme.
template <class K>
K random_key(std::mt19937& random) {
  if constexpr (detail::is_pair<K>) {
    return {static_cast<decltype(K::first)>(static_cast<int>(random() % 5) - 2),
            random_key<decltype(K::second)>(random)};
  } else {
    using limits = std::numeric_limits<K>;
    const std::array<K, 7> extremes{limits::lowest(),
                                    limits::max(),
                                    limits::infinity(),
                                    limits::quiet_NaN(),
                                    limits::denorm_min(),
                                    static_cast<K>(-0.0),
                                    K{}};
    return random() % 50 == 0 ? extremes[random() % extremes.size()]
                              : static_cast<K>(static_cast<int>(random() % 6000) - 3000);
  }
}

/// In the order of `calls`.
template <class K>
numbers expected_answers(const std::vector<K>& keys, const std::vector<K>& queries) {
  const reference<K> all(keys);
  const reference<K> distinct = all.distinct();
  numbers answers;
  for (std::size_t i = 0; i + 1 < queries.size(); ++i) {
    const K key = queries[i];
    const auto add = [&](const reference<K>& oracle, bool ordered) {
      answers.insert(answers.end(), {oracle.find(key), oracle.contains(key),
                                     static_cast<std::uint32_t>(oracle.size())});
      if (ordered) {
        answers.insert(answers.end(), {oracle.floor(key), oracle.ceiling(key),
                                       oracle.count_range(key, queries[i + 1])});
      }
    };
    add(distinct, true);
    add(distinct, true);
    add(distinct, false);
    add(all, true);
    answers.insert(answers.end(), {all.lower_bound(key), all.upper_bound(key), all.count(key)});
  }
  return answers;
}

void check_answers(const numbers& answers, const numbers& expected) {
  REQUIRE(answers.size() == expected.size());
  const auto [got, wanted] = std::ranges::mismatch(answers, expected);
  if (got != answers.end()) {
    const auto position = static_cast<std::size_t>(got - answers.begin());
    FAIL_CHECK(calls[position % calls.size()] << " of query " << position / calls.size() << " is "
                                              << *got << ", not " << *wanted);
  }
}

template <class K>
void check_every_call(const std::string& name) {
  const context& device = test_device();
  const kernel ask = searching("ask_" + name);
  std::mt19937 random(3);
  const auto random_keys = [&](std::size_t count) {
    std::vector<K> keys(count);
    std::ranges::generate(keys, [&] { return random_key<K>(random); });
    return keys;
  };
  const std::vector<K> queries = random_keys(1001);
  const array<K> batch(device, queries);
  const std::size_t count = queries.size() - 1;

  // Keys that arrive sorted get a layout without rows.
  for (const std::vector<K>& keys : {random_keys(0), random_keys(1), random_keys(9000),
                                     reference<K>(random_keys(2000)).entries().keys}) {
    const bst<K> tree(device, keys);
    const btree<K> wide(device, keys);
    const hash_table<K> table(device, keys);
    const numbers expected = expected_answers(keys, queries);
    for (const bool compact : {false, true}) {
      CAPTURE(name, keys.size(), compact);
      const sorted_index<K> sorted(device, keys, {.compact = compact});
      number_array out(device, count * calls.size());
      ask(at_least(count), tree, wide, table, sorted, batch, count, out);
      check_answers(out.to_vector(), expected);
    }
  }
}

TEST_CASE("every query of every index answers inside a user's kernel as the reference does") {
  check_every_call<std::uint32_t>("u32");
  check_every_call<std::int32_t>("i32");
  check_every_call<float>("f32");
  check_every_call<std::uint64_t>("u64");
  check_every_call<std::int64_t>("i64");
  check_every_call<pair<std::int32_t, float>>("i32_f32");
  check_every_call<pair<std::uint32_t, std::int64_t>>("u32_i64");

  cl_device_fp_config doubles = 0;
  clGetDeviceInfo(test_device().device().native, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles,
                  &doubles, nullptr);
  if (doubles != 0) {
    check_every_call<double>("f64");
  }
}

TEST_CASE("the device header adds no warning to a user's build") {
  std::string log(std::size_t{1} << 20, '\0');
  REQUIRE(clGetProgramBuildInfo(searches().native(), test_device().device().native,
                                CL_PROGRAM_BUILD_LOG, log.size(), log.data(),
                                nullptr) == CL_SUCCESS);
  CHECK_THAT(log.c_str(), !ContainsSubstring("copse/"));
}

TEST_CASE("one kernel searches several indexes of different key types, and sees their edits") {
  const context& device = test_device();
  using trade = pair<std::uint32_t, std::int64_t>;
  hash_table<std::uint64_t> owners(device, {1UL << 40, 7});
  btree<trade> trades(device, {trade{0, -5}, trade{0, 20}, trade{1, 10}});
  const array<float> prices(device, {0.5F, 15.F, 250.F});
  const sorted_index<float> bands(device, {0.F, 10.F, 100.F});
  const auto band = [&](std::uint64_t name, std::int64_t time) {
    array<row> out(device, 1);
    searching("join")(ndrange{1}, owners, trades, prices, bands, name, time, out);
    return out.read()[0];
  };
  CHECK(band(1UL << 40, -6) == npos);
  CHECK(band(1UL << 40, 19) == 0);
  CHECK(band(1UL << 40, 20) == 1);
  CHECK(band(7, 10) == 2);

  owners.insert_or_assign(7, 0);
  CHECK(band(7, 10) == 0);
  trades.insert(trade{0, 9}, 2);
  CHECK(band(7, 10) == 2);
}

TEST_CASE("a user's kernel follows a tree that has grown by blocks, or is destroyed in flight") {
  const kernel find = searching("find");
  array<row> out(test_device(), 1);
  std::optional<bst<std::uint32_t>> tree(std::in_place, test_device());
  for (std::uint32_t first = 0; first < 20'000; first += 2000) {
    tree->insert(counting(2000, first), counting(2000, first + 1));
    find(ndrange{1}, *tree, first + 1999, out);
    CHECK(out.read()[0] == first + 2000);
  }
  const gate slow(test_device(), gate::briefly);
  find(ndrange{1}.after(slow.opened()), *tree, 12'345U, out);
  tree.emplace(test_device(), counting(20'000));
  CHECK(out.read()[0] == 12'346);
}

TEST_CASE("an index of another kind, key type or context is refused, as is writing to one") {
  const context& device = test_device();
  const kernel find = searching("find");
  array<row> out(device, 1);
  bst<std::uint32_t> tree(device);
  const ndrange one{1};
  CHECK_REFUSED(usage_error, find(one, bst<std::int32_t>(device), 1U, out), "'find'", "'tree'",
                "copse_bst_i32", "copse_bst_u32");
  CHECK_REFUSED(usage_error, find(one, btree<std::uint32_t>(device), 1U, out), "copse_btree_u32",
                "copse_bst_u32");
  CHECK_REFUSED(usage_error, find(one, out, 1U, out), "'tree'", "array", "copse_bst_u32");
  CHECK_REFUSED(usage_error, find(one, tree, 1U, tree), "'out'", "copse_bst_u32");
  CHECK_REFUSED(usage_error, searching("scribble")(one, tree), "'tree'", "const");
  CHECK_REFUSED(usage_error, find(one, bst<std::uint32_t>(context(device.device())), 1U, out),
                "'tree'", "context");
}

TEST_CASE("an index type may come from a define, a macro or a header") {
  const program built = program::from_sources(
      test_device(),
      {{"lookup.h", "#include <copse/device.h>\n#define FIND(key) copse_hash_table_i##key##_find"},
       {"main.cl", R"(
          #include "lookup.h"
          #include <copse/device.h>
          kernel void find(global const TABLE* table, global copse_row* out) {
            *out = FIND(64)(table, -2);
          })"}},
      {.defines = {{"TABLE", "copse_hash_table_i64"}}});
  array<row> out(test_device(), 1);
  kernel(built, "find")(ndrange{1}, hash_table<std::int64_t>(test_device(), {5, -2}), out);
  CHECK(out.read()[0] == 1);
}

TEST_CASE("an index type may come from the compiler options, or be pasted by another macro") {
  const std::string source = R"(
      #include <copse/device.h>
      #define PASTE(a, b) a##b
      #define CAT(a, b) PASTE(a, b)
      kernel void find(global const IX* tree, global copse_row* out) {
        *out = CAT(IX, _find)(tree, 7);
      })";
  const bst<std::uint32_t> tree(test_device(), {5, 7});
  for (const program_options& options :
       {program_options{.compiler_options = "-DIX=copse_bst_u32"},
        program_options{.defines = {{"IX", "CAT(copse_bst_, KEY)"}, {"KEY", "u32"}}}}) {
    array<row> out(test_device(), 1);
    kernel(program(test_device(), source, options), "find")(ndrange{1}, tree, out);
    CHECK(out.read()[0] == 1);
  }
}

}  // namespace
}  // namespace copse::test
