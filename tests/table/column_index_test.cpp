// The ordered indexes of strings and of any columns, and dictionaries in users' kernels.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include <copse/dictionary.hpp>
#include <copse/hash_table.hpp>
#include <copse/interval_index.hpp>
#include <copse/kernel.hpp>
#include <copse/sorted_index.hpp>

#include "harness/scratch_folder.hpp"
#include "harness/test_device.hpp"
#include "io/table_file.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::any_keys {
namespace {

using names = std::vector<std::string>;
using numbers = std::vector<std::uint32_t>;
using namespace std::string_literals;

const std::filesystem::path key_fixtures = COPSE_TEST_DATA "/fixtures";

/// Strings of few bytes, zeros and 255 among them, after one of a few starts of awkward lengths.
names drawn_names(std::size_t count, const std::string& common, std::mt19937& random) {
  const names starts{
      "", "abcdef", "abcdefg", "abcdefgh", std::string(40, '\xFF'), "b\0\0\0\0\0\0\0"s};
  names drawn(count, common);
  for (std::string& one : drawn) {
    one += starts[random() % starts.size()];
    for (auto length = random() % 12; length != 0; --length) {
      one += "\0a\x80\xFF"s[random() % 4];
    }
  }
  return drawn;
}

template <class Key>
numbers rows_in_order(const std::vector<Key>& keys) {
  numbers rows(keys.size());
  std::iota(rows.begin(), rows.end(), 0U);
  std::ranges::stable_sort(rows, {}, [&](row one) -> const Key& { return keys[one]; });
  return rows;
}

/// For each of `queries`, those of `rows` for which `meets(query, row)` holds.
template <class Meets>
matches plain_matches(std::size_t queries, const numbers& rows, Meets meets) {
  matches found{{0}, {}};
  for (std::size_t i = 0; i < queries; ++i) {
    std::ranges::copy_if(rows, std::back_inserter(found.rows),
                         [&](row one) { return meets(i, one); });
    found.offsets.push_back(found.rows.size());
  }
  return found;
}

numbers counts_in(const matches& found) {
  numbers counts;
  for (std::size_t i = 1; i < found.offsets.size(); ++i) {
    counts.push_back(static_cast<std::uint32_t>(found.offsets[i] - found.offsets[i - 1]));
  }
  return counts;
}

void check_strings(const names& keys, const names& queries) {
  const sorted_index<std::string> index(test_device(), keys);
  index.verify();
  names sorted = keys;
  std::ranges::sort(sorted);
  numbers lower;
  numbers upper;
  numbers starting;
  for (const std::string& one : queries) {
    const auto first = std::ranges::lower_bound(sorted, one);
    const auto end = std::partition_point(first, sorted.end(),
                                          [&](const auto& key) { return key.starts_with(one); });
    lower.push_back(static_cast<row>(first - sorted.begin()));
    upper.push_back(static_cast<row>(std::ranges::upper_bound(sorted, one) - sorted.begin()));
    starting.push_back(static_cast<row>(end - first));
  }
  CHECK(index.lower_bound(queries) == lower);
  CHECK(index.upper_bound(strings(test_device(), queries)).to_vector() == upper);
  CHECK(index.count_prefix(queries) == starting);
  const entry_list<std::string> listed = index.entries();
  CHECK((listed.keys == sorted && listed.rows == rows_in_order(keys)));
}

TEST_CASE("each string has its true place among strings, at every seam of the tree") {
  std::mt19937 random(5);
  for (const std::size_t size : {0U, 1U, 8U, 9U, 10U, 80U, 81U, 82U, 728U, 729U, 7000U}) {
    for (const std::string& common : {""s, "https://example.com/"s}) {
      CAPTURE(size, common);
      names keys = drawn_names(3 * size, common, random);
      std::ranges::sort(keys);
      keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
      std::ranges::shuffle(keys, random);
      REQUIRE(keys.size() >= size);
      keys.resize(size);
      names queries = drawn_names(500, common, random);
      for (const std::string& key : keys) {
        queries.insert(queries.end(),
                       {key, key + '\0', key.substr(0, random() % (key.size() + 1))});
      }
      queries.insert(queries.end(), {"", "a", "z"});
      check_strings(keys, queries);
    }
  }
}

TEST_CASE("long shared starts, a giant and one key many times are ordered as any strings") {
  std::mt19937 random(6);
  names keys = drawn_names(100, std::string(10'000, 'p'), random);
  std::ranges::copy(drawn_names(100, std::string(10'000, 'q'), random), std::back_inserter(keys));
  // A node can say by itself that it skips up to 254 bytes.
  for (std::size_t length = 244; length < 258; ++length) {
    std::ranges::copy(drawn_names(40, std::to_string(length) + std::string(length, 'r'), random),
                      std::back_inserter(keys));
  }
  keys.insert(keys.end(), 5000, "same");
  keys.emplace_back(1 << 20, 'p');
  names queries = keys;
  queries.insert(queries.end(), {std::string(9999, 'q'), keys.back() + 'p', "sam"});
  check_strings(keys, queries);
}

TEST_CASE("an index of strings has every calling form") {
  const context& device = test_device();
  const sorted_index<std::string> index(device, {"oak", "ash", "elm", "ash"}, {5, 6, 7, 8});
  CHECK((index.find("ash") == 6 && index.contains("fir"s) == 0 && index.count_prefix("") == 4));
  CHECK(index.count_range("b", "p") == 2);
  CHECK(index.floor({"a", "b", "z"}) == numbers{npos, 8, 5});
  CHECK(index.ceiling(column(device, std::vector<std::optional<std::string>>{"b", std::nullopt}))
            .to_vector() == numbers{7, npos});
  CHECK(index.range({"b"}, {"z"}) == matches{{0, 2}, {7, 5}});
  CHECK(index.find_all({"ash", "fir"}) == matches{{0, 2, 2}, {6, 8}});
  CHECK(index.with_prefix(strings(device, {"e", "a"})).rows.to_vector() == numbers{7, 6, 8});
  CHECK(index.clone().device_entries().keys.to_vector() == names{"ash", "ash", "elm", "oak"});

  const scoped_tuning tuned;
  tuned->column_piece_bytes = 16;
  numbers on_host(3);
  index.count({"ash", "fir", "oak"}, on_host).wait();
  CHECK(on_host == numbers{2, 0, 1});
  array<std::uint8_t> on_device(device, 2);
  index.contains(strings(device, {"x", "elm"}), on_device);
  CHECK(on_device.to_vector() == std::vector<std::uint8_t>{0, 1});

  CHECK_REFUSED(usage_error, index.count({"ash"}, on_host), "3");
  CHECK_REFUSED(type_error, index.find(column(device, {1})), "cannot be compared");
  CHECK_REFUSED(type_error, sorted_index<std::string>(device, column(device, {1})), "compared");
}

TEST_CASE("padded bytes find the key that has more zeros at its end") {
  const context& device = test_device();
  const sorted_index<column> index(device, column(device, {"a\0\0"s, "a\0b"s}, type_id::bytes));
  CHECK(index.find(column(device, {"a"s, "a\0b"s, "b"s}, type_id::padded_bytes)).to_vector() ==
        numbers{0, 1, npos});
}

/// Keys of a name, a small number and another name. Queries are drawn from more values than keys.
struct triples {
  triples(std::size_t count, std::uint32_t step, std::mt19937& random) {
    const auto value = [&] { return static_cast<std::int32_t>(random() % 7 / step * step); };
    for (std::size_t i = 0; i < count; ++i) {
      rows.emplace_back(std::to_string(value()), value(), std::to_string(value()));
    }
  }

  [[nodiscard]] auto columns() const {
    std::tuple<names, std::vector<std::int32_t>, names> parts;
    for (const auto& [first, second, third] : rows) {
      std::get<0>(parts).push_back(first);
      std::get<1>(parts).push_back(second);
      std::get<2>(parts).push_back(third);
    }
    return parts;
  }

  std::vector<std::tuple<std::string, std::int32_t, std::string>> rows;
};

TEST_CASE("keys and intervals of several columns answer as tuples do, also from a file") {
  const context& device = test_device();
  const scratch_folder folder;
  std::mt19937 random(7);
  triples starts(40, 3, random);
  triples ends(40, 3, random);
  for (std::size_t i = 0; i < starts.rows.size(); ++i) {
    if (ends.rows[i] < starts.rows[i]) {
      std::swap(starts.rows[i], ends.rows[i]);
    }
  }
  const triples lows(600, 1, random);
  const triples highs(600, 1, random);
  const numbers order = rows_in_order(starts.rows);

  sorted_index<column>(device, starts.columns(), {.compact = true}).save(folder / "keys");
  const auto index = sorted_index<column>::load(device, folder / "keys");
  index.verify();
  const matches inside = plain_matches(600, order, [&](std::size_t i, row one) {
    return lows.rows[i] <= starts.rows[one] && starts.rows[one] <= highs.rows[i];
  });
  CHECK(index.range(lows.columns(), highs.columns()) == inside);
  CHECK(index.count_range(lows.columns(), highs.columns()) == counts_in(inside));
  CHECK(index.entries().rows == order);

  for (const bool half_open : {false, true}) {
    interval_index<column>(device, starts.columns(), ends.columns(), {half_open})
        .save(folder / "intervals");
    const auto intervals = interval_index<column>::load(device, folder / "intervals");
    const matches met = plain_matches(600, order, [&](std::size_t i, row one) {
      const auto& first = std::max(lows.rows[i], starts.rows[one]);
      const auto& last = std::min(highs.rows[i], ends.rows[one]);
      return half_open ? first < last : first <= last;
    });
    CHECK(intervals.overlaps(lows.columns(), highs.columns()) == met);
    CHECK(intervals.count_overlaps(lows.columns(), highs.columns()) == counts_in(met));
  }
}

TEST_CASE("an ordered category goes by its categories, and a null is left out") {
  const context& device = test_device();
  const column sizes(device, {"small", "medium", "large"});
  const sorted_index<column> index(device,
                                   column::from_codes(column(device, {2, -1, 0}), sizes, true));
  CHECK(index.lower_bound(sizes).to_vector() == numbers{0, 1, 1});
  CHECK((index.size() == 2 && index.find("huge") == npos && index.types()[0] == type_id::string));
  CHECK_REFUSED(type_error, index.floor("huge"), "no place in their order");
}

TEST_CASE("the files of such keys keep opening, and other containers refuse them") {
  const context& device = test_device();
  const auto genes = interval_index<column>::load(device, key_fixtures / "v2_genes.copse");
  CHECK(genes.innermost(std::tuple(names{"chr1", "chrX", "chrX"}, numbers{150, 100, 500})) ==
        numbers{1, 2, npos});
  const std::filesystem::path quotes = key_fixtures / "v2_names_times.copse";
  const entry_list<column> listed = sorted_index<column>::load(device, quotes).entries();
  CHECK(listed.keys[0].values<std::string>().to_vector() == names{"AMD", "IBM", "IBM"});
  CHECK((listed.keys[1].type().name() == "datetime64[s]" && listed.rows == numbers{1, 2, 0}));
  CHECK(sorted_index<column>::load(device, key_fixtures / "v1_u32_without_rows.copse")
            .count(numbers{10}) == numbers{2});

  CHECK_REFUSED(file_error, hash_table<std::int64_t>::load(device, quotes), "another key type");
  CHECK_REFUSED(file_error, sorted_index<std::string>::load(device, quotes), "another key type");
  CHECK_REFUSED(file_error, interval_index<column>::load(device, quotes), "an index's entries");
  CHECK_REFUSED(file_error,
                interval_index<std::int64_t>::load(device, key_fixtures / "v2_genes.copse"),
                "another key type");

  const scratch_folder folder;
  const column words(device, {"b", "a"});
  for (const table& parts :
       {table(), table({{"low 0", words}}), table({{"low 0", words}, {"row", words}}),
        table({{"low 0", words}, {"high 0", column(device, {"a", "a"})}})}) {
    detail::write_table(folder / "file", parts, detail::saved_container::closed_column_intervals);
    CHECK_REFUSED(file_error, interval_index<std::string>::load(device, folder / "file"),
                  "damaged");
  }
}

/// Each kernel makes its key from the numbers `a`, `b` and `f` of its row.
program dictionary_kernels() {
  std::ostringstream source;
  source << "#include <copse/device.h>\n";
  for (const auto& [name, key] :
       std::map<std::string, std::string>{{"i32", "a"},
                                          {"f32", "f"},
                                          {"u64", "b"},
                                          {"i32_f32", "a, f"},
                                          {"i32_u64", "a, b"},
                                          {"i32_i32_u64", "a, a, b"},
                                          {"u64_u64_i32_f32_u64", "b, b, a, f, b"}}) {
    const std::string type = "copse_dictionary_" + name;
    source << "kernel void find_" << name << "(global const " << type << R"(* known,
          global const int* as, global const ulong* bs, global const float* fs, global uint* codes,
          global uint* size) {
        const size_t i = get_global_id(0);
        const int a = as[i]; const ulong b = bs[i]; const float f = fs[i];)"
           << "if (i == 0) *size = " << type << "_size(known);"
           << "codes[i] = " << type << "_find(known, " << key << ");}\n";
  }
  return {test_device(), source.str()};
}

TEST_CASE("a kernel finds the keys of a dictionary of numbers, whatever their width") {
  const context& device = test_device();
  const program kernels = dictionary_kernels();
  constexpr std::size_t count = 3000;
  std::vector<std::int32_t> a;
  std::vector<std::uint64_t> b;
  std::vector<float> f;
  std::vector<pair<std::int32_t, std::uint64_t>> pairs;
  for (std::size_t i = 0; i < count; ++i) {
    a.push_back(static_cast<std::int32_t>(i) - 9);
    b.push_back(~(i << 31));
    f.push_back(i == 0 ? -0.0F : i == 1 ? -NAN : static_cast<float>(a.back()) + 0.5F);
    pairs.push_back({a.back(), b.back()});
  }
  // Key `i` has the code `i`, once it is among the first `size`.
  const auto check = [&](const std::string& name, auto known, const auto&... columns) {
    CAPTURE(name);
    for (const std::size_t size : {std::size_t{0}, std::size_t{100}, count - 100}) {
      known.insert(std::span(columns).first(size)...);
      array<row> codes(device, count);
      array<row> seen(device, 1);
      kernel(kernels, "find_" + name)(ndrange{count}, known, array(device, a), array(device, b),
                                      array(device, f), codes, seen);
      numbers expected(count, npos);
      std::iota(expected.begin(), expected.begin() + static_cast<std::ptrdiff_t>(size), 0U);
      CHECK((codes.to_vector() == expected && seen.to_vector()[0] == size));
    }
  };
  using std::int32_t, std::uint64_t;
  check("i32", dictionary<int32_t>(device), a);
  check("f32", dictionary<float>(device), f);
  check("u64", dictionary<uint64_t>(device), b);
  check("i32_f32", dictionary<int32_t, float>(device), a, f);
  check("i32_u64", dictionary<int32_t, uint64_t>(device), a, b);
  check("i32_u64", dictionary<pair<int32_t, uint64_t>>(device), pairs);
  check("i32_i32_u64", dictionary<int32_t, pair<int32_t, uint64_t>>(device), a, pairs);
  check("u64_u64_i32_f32_u64", dictionary<uint64_t, uint64_t, int32_t, float, uint64_t>(device), b,
        b, a, f, b);

  array<row> out(device, 1);
  const auto launch = [&](const auto& container) {
    kernel(kernels, "find_i32")(ndrange{1}, container, array(device, a), array(device, b),
                                array(device, f), out, out);
  };
  CHECK_REFUSED(usage_error, launch(dictionary<float>(device)), "copse_dictionary_f32 given");
  CHECK_REFUSED(usage_error, launch(dictionary<std::string>(device)), "has strings", "codes");
  CHECK_REFUSED(usage_error, launch(sorted_index<std::string>(device, {"a"})), "before the launch");
}

}  // namespace
}  // namespace copse::test::any_keys
