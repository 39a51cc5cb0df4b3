#pragma once

// The types in which columns are computed. None of them depends on a column's values.

#include <string_view>

#include <copse/detail/operators.hpp>

#include "types/rules.hpp"

namespace copse::detail {

__extension__ using int128 = __int128;

struct count_limits {
  int128 least;
  int128 most;
};

/// Those of the elements of any type but floats and strings.
count_limits limits_of(const data_type& type);

inline bool is_decimal(const data_type& type) { return type.id() == type_id::decimal; }

/// The shortest decimal of that scale that has these digits.
data_type decimal_for(int128 count, int scale);

/// The same kind of time, with the same zone.
data_type with_unit(const data_type& time, time_unit unit);

/// For a result that has values of both: NumPy's for numbers, and the finer unit for times. Throws
/// `type_error` if there is none.
data_type promoted(const data_type& one, const data_type& other);

/// What the operands are brought to, and what comes of them.
struct operator_types {
  data_type left;
  data_type right;
  data_type result;
};

/// Throws `type_error` if the operator does not take them.
operator_types types_of(binary_operator wanted, const data_type& left, const data_type& right);

/// Such as "+".
std::string_view symbol_of(binary_operator wanted);

}  // namespace copse::detail
