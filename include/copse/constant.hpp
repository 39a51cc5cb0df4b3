#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <copse/column.hpp>

namespace copse {

namespace detail {

struct single_value {
  data_type type;
  bool null = false;
  /// Whether it takes the type of a column beside it, as far as that is of its kind.
  bool weak = false;
  /// An integer, or the count of a decimal or a time.
  wide_integer count{};
  double real = 0;
  std::string text{};
};

}  // namespace detail

/// One value, which stands for every row beside a column.
class constant {
 public:
  /// A number takes the type of the column, as Python's numbers do in NumPy 2: an `int8` column
  /// plus 1 is of `int8`, and a `float32` column times 0.5 of `float32`.
  template <class T>
  requires std::is_arithmetic_v<T> && detail::fixed_element<T> constant(T number) {
    if constexpr (std::floating_point<T>) {
      inner_ = {.type = type_id::float64, .weak = true, .real = number};
    } else if constexpr (std::same_as<T, bool>) {
      inner_ = {.type = type_id::boolean, .count = {0, number ? 1U : 0U}};
    } else {
      const bool high = number > 0 && static_cast<std::uint64_t>(number) > INT64_MAX;
      inner_ = {.type = high ? type_id::uint64 : type_id::int64,
                .weak = true,
                .count = {std::cmp_less(+number, 0) ? -1 : 0, static_cast<std::uint64_t>(number)}};
    }
  }
  /// It meets strings and bytes alike.
  template <detail::text_element T>
  constant(const T& text)
      : inner_{.type = type_id::text, .text = std::string(std::string_view(text))} {}
  /// A null.
  constant(std::nullopt_t /*null*/) : inner_{.type = type_id::null, .null = true} {}

  /// An integer of that type, a time from its count, or a decimal from its digits without the
  /// point. Any other type is a `type_error`, and a value that the type lacks a `usage_error`.
  constant(wide_integer count, const data_type& type);
  constant(std::int64_t count, const data_type& type)
      : constant(wide_integer{count < 0 ? -1 : 0, static_cast<std::uint64_t>(count)}, type) {}

  /// The value of a column of one row, such as `reduce` gives, with its type. Blocks.
  explicit constant(const column& one_row);

 private:
  friend detail::internals;
  explicit constant(detail::single_value value) : inner_(std::move(value)) {}

  detail::single_value inner_;
};

namespace detail {

using operand = std::variant<column, constant>;

}  // namespace detail

}  // namespace copse
