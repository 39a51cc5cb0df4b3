#include <list>

#include "column/plain_columns.hpp"
#include "harness/catch.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::draws {
namespace {

using counts = std::vector<std::int64_t>;
using maybe_counts = std::vector<std::optional<std::int64_t>>;

TEST_CASE("a column of any type and form gives its values back, and those at any rows") {
  generator random(40);
  for (const std::vector<data_type>& family : type_families()) {
    for (const data_type& type : family) {
      const samples pool = is_textual(type) ? few_samples(type) : awkward_samples(type);
      const std::size_t size = random() % 8 == 0 ? 0 : 70;
      const plain_column given = any_column(type, pool, size, random);
      CAPTURE(described({given}));
      CHECK(given.values.type().values() == type);
      CHECK(std::cmp_equal(
          given.values.null_count(),
          std::ranges::count(given.plain, false, &std::optional<sample>::has_value)));
      CHECK((keys_in(given.values) == keys_in(given.plain, all_rows(size))));

      row_list rows(30, npos);
      for (std::size_t i = 3; i < rows.size() && size != 0; ++i) {
        rows[i] = static_cast<row>(random() % size);
      }
      const column taken = take(given.values, rows);
      CHECK(taken.type() == given.values.type());
      CHECK((keys_in(taken) == keys_in(given.plain, rows)));

      const std::optional<sample> fallback =
          random() % 3 == 0 ? std::nullopt : std::optional(one_of(pool, random));
      nullable_samples with_fallback = given.plain;
      with_fallback.push_back(fallback);
      rows[0] = static_cast<row>(size);
      const column fetched = gather(given.values, rows, column_with(type, {fallback}));
      std::ranges::replace(rows, npos, static_cast<row>(size));
      CHECK(fetched.on_device());
      CHECK((keys_in(fetched) == keys_in(with_fallback, rows)));
    }
  }
}

TEST_CASE("a column copies its elements, unless they are given away") {
  const context& device = test_device();
  array<std::int64_t> numbers(device, {1, 2, 3});
  const column copy(device, numbers);
  const column part(device, numbers.slice(1, 2));
  numbers.write()[1] = 7;
  array<std::int64_t> given_back = copy.values<std::int64_t>();
  given_back.write()[0] = 9;
  CHECK(copy.values<std::int64_t>().to_vector() == counts{1, 2, 3});
  CHECK(part.values<std::int64_t>().to_vector() == counts{2, 3});

  const auto memory = detail::internals::of(numbers).memory();
  const column owner(device, std::move(numbers), data_type::duration(time_unit::second));
  CHECK(numbers.empty());  // NOLINT(bugprone-use-after-move): that is what is tested.
  CHECK(detail::state_of(owner).on_device.values.device->memory() == memory);
  CHECK(owner.values<std::int64_t>().to_vector() == counts{1, 7, 3});

  strings words(device, std::string("xabcd"), {1, 3, 5});
  const column pairs(device, std::move(words), data_type::fixed_bytes(2));
  CHECK(pairs.values<std::string>().to_vector() == texts{"ab", "cd"});
}

TEST_CASE("a column has the type of its elements") {
  const context& device = test_device();
  CHECK(column(device, std::vector{true, false}).type() == type_id::boolean);
  CHECK(column(device, {1.5F}).type() == type_id::float32);
  CHECK(column(device, std::list<std::uint16_t>{}).type() == type_id::uint16);
  CHECK(column(device, {"a", "bc"}).type() == type_id::string);
  const column names(device, std::list<std::optional<const char*>>{"a", std::nullopt});
  CHECK(names.values<std::string>("none").to_vector() == texts{"a", "none"});
  CHECK(names.is_null().values<bool>().to_vector() == std::vector{false, true});
  const column flags(device, array<std::uint8_t>(device, {255, 0, 1}), type_id::boolean);
  CHECK(flags.values<std::int64_t>().to_vector() == counts{1, 0, 1});
  const column padded(device, {std::string("a\0b\0\0", 5)}, type_id::padded_bytes);
  CHECK(padded.values<std::string>().to_vector() == texts{std::string("a\0b", 3)});
  const column money(device, counts{-150, INT64_MAX}, data_type::decimal(19, 2));
  CHECK(money.values<std::int64_t>().to_vector() == counts{-150, INT64_MAX});
}

TEST_CASE("elements that are no values of their type are refused") {
  const context& device = test_device();
  CHECK_REFUSED(type_error, column(device, {1}, data_type::date()), "datetime64[D]", "int32");
  CHECK_REFUSED(type_error, column(device, {1}, type_id::uint32), "uint32", "int32");
  CHECK_REFUSED(type_error, column(device, {"a"}, type_id::int64), "int64", "str");
  CHECK_REFUSED(type_error, column(device, {true}, type_id::null), "null");
  CHECK_REFUSED(type_error, column(device, {0U}, data_type::category(type_id::int8)), "from_codes");
  CHECK_REFUSED(usage_error, column(device, counts{99, -100}, data_type::decimal(2, 1)),
                "2 digits");
  CHECK_REFUSED(usage_error, column(device, {wide_integer{INT64_MIN, 0}}), "38 digits");
  CHECK_REFUSED(usage_error, column(device, {"a", "bcd"}, data_type::fixed_bytes(2)), "2 bytes");

  array<std::int64_t> numbers(device, {1000});
  CHECK_REFUSED(usage_error, column(device, std::move(numbers), data_type::decimal(2, 0)),
                "digits");
  REQUIRE(numbers.size() == 1);  // NOLINT(bugprone-use-after-move): a refusal takes nothing.
  const auto writing = numbers.write();
  CHECK_REFUSED(usage_error, column(device, std::move(numbers)), "guard");
}

TEST_CASE("values come back exactly, or not at all") {
  const context& device = test_device();
  const column ids(device, maybe_counts{(1LL << 53) + 1, std::nullopt, -1});
  CHECK(ids.values<std::int64_t>(5).to_vector() == counts{(1LL << 53) + 1, 5, -1});
  CHECK(ids.slice(1, 2).values<float>(0.5F).to_vector() == std::vector{0.5F, -1.F});
  CHECK(ids.slice(2, 1).values<std::int8_t>().to_vector() == std::vector<std::int8_t>{-1});
  CHECK_REFUSED(usage_error, ids.values<std::int64_t>(), "nulls in 1 of its rows", "fallback");
  CHECK_REFUSED(usage_error, ids.values<double>(0), "int64", "float64");
  CHECK_REFUSED(usage_error, ids.values<std::uint64_t>(0), "uint64");
  CHECK_REFUSED(usage_error, column(device, {2}).values<bool>(), "bool");
  CHECK_REFUSED(type_error, ids.values<std::string>(""), "numbers");
  CHECK_REFUSED(type_error, column(device, {"1"}).values<int>(), "std::string");
  CHECK_REFUSED(type_error, column(device, counts{150}, data_type::decimal(5, 2)).values<double>(),
                "integers");
  CHECK_REFUSED(row_error, ids.slice(2, 2), "3");
}

TEST_CASE("a category is made of checked codes") {
  const context& device = test_device();
  const column sizes(device, {"small", "large"});
  const column coded = column::from_codes(column(device, {1, -1, 0}), sizes, true);
  CHECK(coded.type().name() == "ordered category[str]");
  CHECK(coded.categories().size() == 2);
  CHECK(coded.values<std::string>("?").to_vector() == texts{"large", "?", "small"});
  CHECK_REFUSED(row_error, column::from_codes(column(device, {2}), sizes), "2");
  CHECK_REFUSED(type_error, column::from_codes(column(device, {0.0}), sizes), "float64");
  CHECK_REFUSED(type_error, column::from_codes(column(device, {0}), coded), "categories");
  CHECK_REFUSED(usage_error, column::from_codes(column(device, {0}), column(device, {1, 1}), true),
                "repeats");
  CHECK_REFUSED(type_error, sizes.categories(), "str");
}

TEST_CASE("take and gather have rows of any integers, wherever they lie") {
  const context& device = test_device();
  const column numbers(device, {10, 20, 30});
  const column names(device, {"a", "b", "c"});
  const column rows(device, maybe_counts{2, std::nullopt, -1, 0});
  const std::vector<column> both = take({numbers, names}, rows);
  CHECK(both.at(0).values<int>(0).to_vector() == std::vector{30, 0, 0, 10});
  CHECK(both.at(1).values<std::string>("").to_vector() == texts{"c", "", "", "a"});
  CHECK(take(numbers, array<row>(device, {1, npos})).values<int>(0).to_vector() ==
        std::vector{20, 0});
  CHECK(take(std::vector<column>(), rows).empty());
  CHECK_REFUSED(row_error, take(numbers, {3}), "3");

  const column far(device, counts{1, 1LL << 32, -7});
  CHECK(gather(numbers, far, 5.0).values<int>().to_vector() == std::vector{20, 5, 5});
  CHECK(gather(names, rows, "?").values<std::string>().to_vector() == texts{"c", "?", "?", "a"});
  CHECK(gather(counts{4, 5, 6}, rows, -1).to_vector() == counts{6, -1, -1, 4});
  CHECK(gather(texts{"x", "y"}, far, "").to_vector() == texts{"y", "", ""});
  CHECK_REFUSED(usage_error, gather(numbers, rows, 0.5), "fallback", "int32");
  CHECK_REFUSED(usage_error, gather(numbers, rows, numbers), "3 rows");
  CHECK_REFUSED(usage_error, gather(column(device, {"ab"}, data_type::fixed_bytes(2)), rows, ""),
                "bytes[2]");
  CHECK_REFUSED(type_error, gather(names, rows, 0), "str");
  CHECK_REFUSED(type_error, gather(numbers, names, 0), "integers");
}

TEST_CASE("where drops the rows that are zero or null") {
  generator random(41);
  for (const type_id id : {type_id::boolean, type_id::int16, type_id::uint64}) {
    for (const std::size_t size : {0U, 1U, 65U, 200U}) {
      const plain_column flags = any_column(id, few_samples(id), size, random);
      CAPTURE(described({flags}));
      row_list kept = all_rows(size);
      std::erase_if(kept, [&](row at) { return flags.plain[at].value_or(sample()).count == 0; });
      CHECK(where(test_device(), flags.values).to_vector() == kept);
    }
  }
  CHECK_REFUSED(type_error, where(test_device(), column(test_device(), {1.0})), "float64");
}

}  // namespace
}  // namespace copse::test::draws
