#pragma once

// Computing with whole columns, row by row. docs/arrays.md has the rules in full.
//
// Columns have one length, and lie anywhere; each result is a new column on the device. A null
// gives a null. Types that do not combine are a `type_error`. A signed integer, a decimal or a time
// that does not fit its type is an `overflow_error`, so calls that could give one block; unsigned
// integers wrap. A device without doubles throws `no_device` where it would have to compute one.

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <copse/column.hpp>
#include <copse/constant.hpp>
#include <copse/detail/operators.hpp>
#include <copse/error.hpp>

namespace copse {

/// An integer, a decimal or a duration is divided by zero, where the result is no float.
class division_error : public error {
 public:
  using error::error;
};

namespace detail {

template <class Left, class Right>
concept operand_pair = (std::same_as<Left, column> && std::same_as<Right, column>) ||
                       (std::same_as<Left, column> && std::convertible_to<Right, constant>) ||
                       (std::same_as<Right, column> && std::convertible_to<Left, constant>);

/// At least one of the two is a column.
column operate(binary_operator wanted, const operand& left, const operand& right);
column operate(relation wanted, const operand& left, const operand& right);

}  // namespace detail

#define COPSE_COLUMN_OPERATOR(name, wanted)                         \
  template <class Left, class Right>                                \
  requires detail::operand_pair<Left, Right>                        \
  [[nodiscard]] column name(const Left& left, const Right& right) { \
    return detail::operate(detail::wanted, left, right);            \
  }

/// Each takes two columns, or a column and a `constant` on either side. Result types are NumPy 2's,
/// so `/` of integers gives `float64`. `floor_divide` rounds down, and `%` has the divisor's sign.
COPSE_COLUMN_OPERATOR(operator+, binary_operator::add)
COPSE_COLUMN_OPERATOR(operator-, binary_operator::subtract)
COPSE_COLUMN_OPERATOR(operator*, binary_operator::multiply)
COPSE_COLUMN_OPERATOR(operator/, binary_operator::divide)
COPSE_COLUMN_OPERATOR(floor_divide, binary_operator::floor_divide)
COPSE_COLUMN_OPERATOR(operator%, binary_operator::remainder)

/// Of integers or `bool`. For `bool`, false and a null is false, and true or a null is true.
COPSE_COLUMN_OPERATOR(operator&, binary_operator::bit_and)
COPSE_COLUMN_OPERATOR(operator|, binary_operator::bit_or)
COPSE_COLUMN_OPERATOR(operator^, binary_operator::bit_xor)

/// Each gives a column of `bool`, by the exact values, in the order that sorts and joins use.
COPSE_COLUMN_OPERATOR(operator==, relation::equal)
COPSE_COLUMN_OPERATOR(operator!=, relation::not_equal)
COPSE_COLUMN_OPERATOR(operator<, relation::less)
COPSE_COLUMN_OPERATOR(operator<=, relation::less_equal)
COPSE_COLUMN_OPERATOR(operator>, relation::greater)
COPSE_COLUMN_OPERATOR(operator>=, relation::greater_equal)

#undef COPSE_COLUMN_OPERATOR

[[nodiscard]] column operator-(const column& values);
[[nodiscard]] column operator~(const column& values);
[[nodiscard]] column absolute(const column& values);

/// In another type. Floats and decimals round to the nearest, integers towards zero, and times
/// down. A value beyond the type is an `overflow_error`, unless that has infinities.
[[nodiscard]] column cast(const column& values, const data_type& type);

/// `chosen` where the mask is true, `other` where it is false, and a null where it is null; in the
/// type that they have in common. Each is a column or a `constant`, as a filler and a prefix are.
[[nodiscard]] column if_else(const column& mask, const detail::operand& chosen,
                             const detail::operand& other);
/// With `filler` in place of each null, likewise.
[[nodiscard]] column fill_null(const column& values, const detail::operand& filler);

/// Each time, rounded down to a multiple of a positive duration from the start of 1970. For times
/// with a zone other than UTC, that must divide 15 minutes, which divide every zone's offset.
[[nodiscard]] column floor_to(const column& times, const constant& duration);

/// Whether each string starts with the prefix.
[[nodiscard]] column starts_with(const column& text, const detail::operand& prefix);

/// Whether any number, or every one, is other than zero. They skip nulls, and block.
[[nodiscard]] bool any_true(const column& values);
[[nodiscard]] bool all_true(const column& values);

/// For each row, the sum up to and with it, in the type of `reduce`'s sums. A null adds nothing,
/// and stays a null.
[[nodiscard]] column running_sums(const column& values);

/// The rows in which a mask of `bool` is true. A null drops its row. Blocks.
[[nodiscard]] column filter(const column& values, const column& mask);
/// The `count` rows `first`, `first + step` and so on, or a `row_error` if one is missing.
[[nodiscard]] column stride(const column& values, std::size_t first, std::size_t count,
                            std::ptrdiff_t step);

/// Of any type but a category. Strings are empty.
[[nodiscard]] column zeros(const context& device, std::size_t count, const data_type& type);
/// The `count` numbers `first`, `first + step` and so on, as `int64`.
[[nodiscard]] column arange(const context& device, std::size_t count, std::int64_t first = 0,
                            std::int64_t step = 1);

}  // namespace copse
