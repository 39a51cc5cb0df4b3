#include "types/rules.hpp"

#include <set>

#include "column/plain_columns.hpp"
#include "harness/catch.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::draws {
namespace {

/// Whether `type` has the value, by a search among those next to it.
bool has_value(const data_type& type, const sample& value) {
  if (is_real(type)) {
    return !std::isfinite(value.real) || sample_near(type, value.real).key == value.key;
  }
  const counting counts(type);
  int128 low = counts.least;
  for (int128 high = counts.most; low < high;) {
    const int128 middle = (low >> 1) + (high >> 1) + (low & high & 1);
    counts.at(middle).key < value.key ? low = middle + 1 : high = middle;
  }
  return counts.at(low).key == value.key;
}

/// Its ends and its finest steps.
samples extremes_of(const data_type& type) {
  return {sample_near(type, 1e300), sample_near(type, 1e300, -1), sample_near(type, -1e300),
          sample_near(type, 0, 1),
          is_real(type) ? float_sample(NAN) : counting(type).at(counting(type).most - 1)};
}

TEST_CASE("every type has a name of its own, from which it comes back") {
  std::vector<data_type> types = number_types();
  types.insert(types.end(), {type_id::null, type_id::string, type_id::bytes, type_id::padded_bytes,
                             type_id::text, data_type::fixed_bytes(0), data_type::fixed_bytes(16),
                             data_type::tagged("period[Q-DEC]"), data_type::tagged(""),
                             data_type::duration(time_unit::month)});
  for (int step = 1; step <= static_cast<int>(time_unit::attosecond); ++step) {
    const auto unit = static_cast<time_unit>(step);
    types.insert(types.end(),
                 {data_type::duration(unit), data_type::instant(unit),
                  data_type::instant(unit, "Europe/Oslo"), data_type::instant(unit, "+01:00")});
    if (unit >= time_unit::second && unit <= time_unit::nanosecond) {
      types.push_back(data_type::time_of_day(unit));
    }
  }
  std::set<std::string> names;
  for (const data_type& values : types) {
    for (const data_type& type :
         {values, data_type::category(values), data_type::category(values, true)}) {
      CAPTURE(type.name());
      CHECK((data_type::named(type.name()) == type));
      CHECK(names.insert(type.name()).second);
    }
  }
}

TEST_CASE("a name that is no type's gives nothing") {
  for (const char* name :
       {"", "int", "int64 ", "decimal(", "decimal()", "decimal(39, 0)", "decimal(5,2)",
        "decimal(05, 2)", "datetime64[M]", "datetime64[ns, ]", "time[D]", "bytes[-1]", "bytes[]",
        "category[]", "category[", "]", "category[category[int8]]"}) {
    CAPTURE(name);
    CHECK(!data_type::named(name));
  }
}

TEST_CASE("a type that cannot be is refused") {
  CHECK_REFUSED(type_error, data_type::decimal(39, 0), "39", "38");
  CHECK_REFUSED(type_error, data_type::decimal(5, -1), "-1");
  CHECK_REFUSED(type_error, data_type(type_id::decimal), "parameters");
  CHECK_REFUSED(type_error, data_type::instant(time_unit::month), "months");
  CHECK_REFUSED(type_error, data_type::time_of_day(time_unit::hour), "seconds");
  CHECK_REFUSED(type_error, data_type::category(data_type::category(type_id::int8)), "categories");
}

TEST_CASE("types compare only within their family") {
  using enum time_unit;
  const std::vector<std::vector<data_type>> families{
      number_types(),
      instant_types(),
      {data_type::instant(second, "UTC"), data_type::instant(nanosecond, "Asia/Tokyo")},
      {data_type::duration(week), data_type::duration(attosecond)},
      {data_type::duration(month)},
      {data_type::time_of_day(second), data_type::time_of_day(nanosecond)},
      {type_id::string},
      {type_id::bytes, type_id::padded_bytes, data_type::fixed_bytes(2)},
      {data_type::tagged("a")},
      {data_type::tagged("b")}};
  for (const auto& family : families) {
    for (const auto& other : families) {
      for (const data_type& one : family) {
        CAPTURE(one.name(), other.back().name());
        CHECK(detail::are_comparable(one, other.back()) == (&family == &other));
        CHECK(detail::are_comparable(other.back(), data_type::category(one)) ==
              (&family == &other));
        CHECK(detail::are_comparable(one, type_id::null));
      }
    }
  }
}

TEST_CASE("a type that is said to hold another has its ends and its finest steps") {
  for (const std::vector<data_type>& family : {number_types(), instant_types()}) {
    for (const data_type& narrow : family) {
      const samples extremes = extremes_of(narrow);
      for (const data_type& wide : family) {
        CAPTURE(wide.name(), narrow.name());
        const bool holds =
            std::ranges::all_of(extremes, [&](const sample& one) { return has_value(wide, one); });
        // It need not know that some short decimals fit an integer or a float.
        CHECK((detail::holds_all(wide, narrow) == holds ||
               (holds && narrow.id() == type_id::decimal && wide.id() != type_id::decimal)));
      }
    }
  }
}

TEST_CASE("the first of the types for two others holds both, if any of them does") {
  for (const std::vector<data_type>& family : type_families()) {
    for (const data_type& one : family) {
      for (const data_type& other : family) {
        CAPTURE(one.name(), other.name());
        const std::vector<data_type> types = detail::types_for_both(one, other);
        const auto holds_both = [&](const data_type& type) {
          return detail::holds_all(type, one) && detail::holds_all(type, other);
        };
        REQUIRE(!types.empty());
        CHECK(holds_both(types[0]) == std::ranges::any_of(types, holds_both));
        CHECK(std::ranges::all_of(
            types, [&](const data_type& type) { return detail::are_comparable(type, one); }));
      }
    }
  }
  const auto first = [](const data_type& one, const data_type& other) {
    return detail::types_for_both(one, other)[0].name();
  };
  CHECK(first(type_id::int8, type_id::uint32) == "int64");
  CHECK(first(type_id::int32, type_id::float32) == "float64");
  CHECK(first(data_type::decimal(9, 4), type_id::int32) == "decimal(14, 4)");
  CHECK(first(data_type::instant(time_unit::second, "UTC"),
              data_type::instant(time_unit::nanosecond, "Asia/Tokyo")) == "datetime64[ns, UTC]");
}

}  // namespace
}  // namespace copse::test::draws
