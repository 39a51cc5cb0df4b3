#pragma once

// Typed values are integers of any width, `float` or `double`. Integers sum in 64 bits of their own
// signedness. An unsigned sum wraps, and a signed one that does not fit is an `overflow_error`.
// Floats keep their type, sum with no more error than by pairs, and give the same bits on every
// run. A NaN makes a sum, minimum or maximum NaN. No values give the operation's identity, which
// for the minimum and maximum of floats is an infinity.
//
// With a `column` among its arguments, a call gives a `column` on the device, and skips nulls:
//   count, nunique:    the number of values, or of distinct ones, as `int64`.
//   sum:               `int64` for signed integers and `bool`, `uint64` for unsigned ones, and 38
//                      digits for decimals; floats and durations keep their type. Any but one of
//                      floats is exact, or an `overflow_error`. Zero for no values.
//   mean:              of numbers, as `float64`, or `float32` for those; NaN for no values. Times
//                      other than dates keep their type, and are null for no values.
//   median, quantile:  likewise; on the line between the two nearest values.
//   var, std:          likewise, of numbers; NaN unless there are more values than `ddof`.
//   corr:              Pearson's, as `float64`, over the rows that have both values.
//   minimum, maximum:  of the values' type. An ordered category goes by its categories. Null for no
//                      values.
//   first, last:       likewise, in input order.
// Any other type is a `type_error`. Those that order or compute are NaN if a value is.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <copse/column.hpp>
#include <copse/detail/columns.hpp>
#include <copse/detail/untyped_keys.hpp>

namespace copse {

/// What the values of a `column` can be reduced to. Quantiles and correlations, which take an
/// argument, are for `group_by` and `aggregate`.
enum class statistic : std::uint32_t {
  sum,
  minimum,
  maximum,
  mean,
  count,
  var,
  std,
  median,
  quantile,
  nunique,
  first,
  last,
  corr
};

namespace detail {

/// kernels/algorithms/operations.h repeats these values, which are those of `statistic`.
enum class operation : std::uint32_t { sum, minimum, maximum };

template <operation Wanted>
struct operation_tag {
  constexpr operator statistic() const noexcept { return static_cast<statistic>(Wanted); }
};

template <class T, operation Wanted>
using reduced_type =
    std::conditional_t<Wanted != operation::sum || std::floating_point<T>, T,
                       std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;

/// The minimum and maximum of no `bool`s would be neither true nor false.
template <class R, operation Wanted>
concept reducible = number_range<R> &&
    (Wanted == operation::sum || !std::same_as<element_t<R>, bool>);

void sum_prefixes(const context& device, const typed_column& values, const typed_output& sums);
/// `result` has room for one of the reduced type.
void reduce_column(const context& device, const typed_column& values, operation wanted,
                   void* result);
/// Without values, it counts.
void reduce_groups(const context& device, const typed_column& codes, std::size_t groups,
                   const std::optional<typed_column>& values, operation wanted, buffer& totals);

column column_prefix_sums(const context& device, const column& values);
/// Without codes, all rows are of the one group.
column column_statistic(const context& device, const std::optional<column>& codes,
                        std::size_t groups, const column& values, statistic wanted);
column column_counts(const context& device, const column& codes, std::size_t groups);

struct prefix_sums_function {
  [[nodiscard]] column operator()(const context& device, const column& values) const {
    return column_prefix_sums(device, values);
  }

  template <number_range Values>
  [[nodiscard]] auto operator()(const context& device, Values&& values) const {
    using total = reduced_type<element_t<Values>, operation::sum>;
    const auto given = batch_of(values);
    auto sums = uninitialized_result<total, device_resident<Values>>(device, given.get().size + 1);
    sum_prefixes(device, given.get(), output_of<total>(sums));
    return sums;
  }
};

struct reduce_function {
  [[nodiscard]] column operator()(const context& device, const column& values, statistic op) const {
    return column_statistic(device, std::nullopt, 1, values, op);
  }

  template <operation Wanted, reducible<Wanted> Values>
  [[nodiscard]] auto operator()(const context& device, Values&& values,
                                operation_tag<Wanted> /*op*/) const {
    reduced_type<element_t<Values>, Wanted> result{};
    reduce_column(device, batch_of(values).get(), Wanted, &result);
    return result;
  }
};

struct reduce_by_function {
  template <integer Count>
  [[nodiscard]] column operator()(const context& device, const column& codes, Count groups,
                                  const column& values, statistic op) const {
    return column_statistic(device, codes, exact<std::size_t>(groups, "the number of groups"),
                            values, op);
  }

  template <any_range<row> Codes, integer Count>
  [[nodiscard]] column operator()(const context& device, Codes&& codes, Count groups,
                                  const column& values, statistic op) const {
    return (*this)(device, shown_column(device, batch<row>(codes).get(), nullptr), groups, values,
                   op);
  }

  template <integer Count, number_range Values>
  [[nodiscard]] column operator()(const context& device, const column& codes, Count groups,
                                  Values&& values, statistic op) const {
    return (*this)(device, codes, groups, as_column(device, values), op);
  }

  template <any_range<row> Codes, integer Count, operation Wanted, reducible<Wanted> Values>
  void operator()(const context& device, Codes&& codes, Count groups, Values&& values,
                  operation_tag<Wanted> /*op*/,
                  array<reduced_type<element_t<Values>, Wanted>>& totals) const {
    reduce_groups(device, batch<row>(codes).get(),
                  exact<std::size_t>(groups, "the number of groups"), batch_of(values).get(),
                  Wanted, internals::of(totals));
  }

  template <any_range<row> Codes, integer Count, operation Wanted, reducible<Wanted> Values>
  [[nodiscard]] auto operator()(const context& device, Codes&& codes, Count groups, Values&& values,
                                operation_tag<Wanted> op) const {
    array<reduced_type<element_t<Values>, Wanted>> totals(device);
    (*this)(device, codes, groups, values, op, totals);
    return delivered<device_resident<Codes>, decltype(totals)>(std::move(totals));
  }
};

struct count_by_function {
  template <integer Count>
  [[nodiscard]] column operator()(const context& device, const column& codes, Count groups) const {
    return column_counts(device, codes, exact<std::size_t>(groups, "the number of groups"));
  }

  template <any_range<row> Codes, integer Count>
  void operator()(const context& device, Codes&& codes, Count groups,
                  array<std::uint64_t>& totals) const {
    reduce_groups(device, batch<row>(codes).get(),
                  exact<std::size_t>(groups, "the number of groups"), std::nullopt, operation::sum,
                  internals::of(totals));
  }

  template <any_range<row> Codes, integer Count>
  [[nodiscard]] auto operator()(const context& device, Codes&& codes, Count groups) const {
    array<std::uint64_t> totals(device);
    (*this)(device, codes, groups, totals);
    return delivered<device_resident<Codes>, decltype(totals)>(std::move(totals));
  }
};

}  // namespace detail

/// The operations of `reduce` and `reduce_by`.
inline constexpr detail::operation_tag<detail::operation::sum> sum{};
inline constexpr detail::operation_tag<detail::operation::minimum> minimum{};
inline constexpr detail::operation_tag<detail::operation::maximum> maximum{};
/// Only with a `column`, as any `statistic`.
inline constexpr statistic mean = statistic::mean;

/// `prefix_sums(device, values)`: n + 1 sums, each of the values before its position. A null adds
/// nothing.
inline constexpr detail::prefix_sums_function prefix_sums{};

/// `reduce(device, values, op)`: one value on the host, or for a `column` one of one row. A host
/// column may be larger than the device.
inline constexpr detail::reduce_function reduce{};

/// `reduce_by(device, codes, groups, values, op)`: one value for each group. Row `i` belongs to the
/// group `codes[i]`, or to none if that is `groups` or more, as `npos` is. Codes in a `column` are
/// any integers, and a null or a negative one is of no group. Host columns may be larger than the
/// device.
///
/// With an `array` of totals as a last argument, it returns nothing. It grows the array to `groups`
/// with the identity, and combines its results into it. An `overflow_error` leaves it as it was.
inline constexpr detail::reduce_by_function reduce_by{};

/// `count_by(device, codes, groups)`: each group's number of rows, as `std::uint64_t`, or for a
/// `column` as `int64`; likewise.
inline constexpr detail::count_by_function count_by{};

}  // namespace copse
