#pragma once

// Which types compare with each other, and which holds the values of another.

#include <vector>

#include <copse/data_type.hpp>

#include "runtime/key_type.hpp"

namespace copse::detail {

__extension__ using uint128 = unsigned __int128;

inline constexpr int most_digits = 38;
/// Decimals of so many are 64-bit integers on the device.
inline constexpr int most_narrow_digits = 18;
/// Longer ones are pairs of their high and their low half, which have their order.
inline constexpr key_type wide_type{scalar::i64, scalar::u64};
inline constexpr key_type row_type = key_type_of<row>();
inline constexpr key_type mask_type{scalar::u8};

/// The elements on the device. A `bool` is 0 or 1, a time a count of its unit, a decimal an integer
/// without its point, and a category a `row`.
inline key_type stored(const data_type& type) { return internals::of(type); }

/// That of a typed column.
inline data_type type_for(key_type elements) { return internals::make<data_type>(elements); }

/// Types of one family compare with each other, but for the zones of instants, the months of
/// durations, tags, and strings with bytes.
enum class type_family { null, number, instant, duration, time_of_day, text, tagged };

/// That of its values.
type_family family_of(const data_type& type);

/// `bool` is none.
bool is_integer(const data_type& type);
bool is_float(const data_type& type);
bool is_time(const data_type& type);

bool are_comparable(const data_type& one, const data_type& other);
/// Throws `type_error` that names both.
void check_comparable(const data_type& one, const data_type& other);

/// The type of its values as a key, which has 32 bits or more.
data_type widened(const data_type& type);

/// The length of a unit, in a measure common to all that it compares with.
uint128 tick_of(time_unit unit);
uint128 power_of_ten(int exponent);

/// Whether `wide` has every value of `narrow`, which compares with it.
bool holds_all(const data_type& wide, const data_type& narrow);

/// Whether elements of `given` are those of the same values in `wanted`, whatever they are.
bool is_stored_as(const data_type& given, const data_type& wanted);

/// The types that may hold the values of columns of both, the best first. An instant keeps the
/// first one's zone.
std::vector<data_type> types_for_both(const data_type& one, const data_type& other);

/// Throws `type_error` if there is no sum of that type.
data_type sum_type(const data_type& type);

}  // namespace copse::detail
