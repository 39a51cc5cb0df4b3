#pragma once

// Values are integers of any width, `float` or `double`. Integers sum in 64 bits of their own
// signedness, and wrap. Floats keep their type, sum with no more error than by pairs, and give the
// same bits on every run. A NaN makes a sum, minimum or maximum NaN. No values give the operation's
// identity, which for the minimum and maximum of floats is an infinity.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <copse/detail/columns.hpp>

namespace copse {

namespace detail {

/// kernels/algorithms/operations.h repeats these values.
enum class operation : std::uint32_t { sum, minimum, maximum };

template <operation Wanted>
struct operation_tag {};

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

struct prefix_sums_function {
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
  template <operation Wanted, reducible<Wanted> Values>
  [[nodiscard]] auto operator()(const context& device, Values&& values,
                                operation_tag<Wanted> /*op*/) const {
    reduced_type<element_t<Values>, Wanted> result{};
    reduce_column(device, batch_of(values).get(), Wanted, &result);
    return result;
  }
};

struct reduce_by_function {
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

/// `prefix_sums(device, values)`: n + 1 sums, each of the values before its position.
inline constexpr detail::prefix_sums_function prefix_sums{};

/// `reduce(device, values, op)`: one value, on the host. A host column may be larger than the
/// device.
inline constexpr detail::reduce_function reduce{};

/// `reduce_by(device, codes, groups, values, op)`: one value for each group. Row `i` belongs to the
/// group `codes[i]`, or to none if that is `groups` or more, as `npos` is. Host columns may be
/// larger than the device.
///
/// With an `array` of totals as a last argument, it returns nothing. It grows the array to `groups`
/// with the identity, and combines its results into it.
inline constexpr detail::reduce_by_function reduce_by{};

/// `count_by(device, codes, groups)`: each group's number of rows, as `std::uint64_t`; likewise.
inline constexpr detail::count_by_function count_by{};

}  // namespace copse
