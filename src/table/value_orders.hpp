#pragma once

// The kinds of step in order_codes.hpp.

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "table/order_codes.hpp"

namespace copse::detail {

/// The distinct values of one or two columns, in order.
class value_order {
 public:
  value_order() = default;
  value_order(const value_order&) = delete;
  value_order& operator=(const value_order&) = delete;
  virtual ~value_order() = default;

  /// A column of `uint32` on the device, for values of any types that compare with its own.
  [[nodiscard]] virtual column codes_for(std::span<const column> values,
                                         search_kind kind) const = 0;
  /// Back from the codes of its own values.
  [[nodiscard]] virtual std::vector<column> values_for(const column& codes) const = 0;
  /// The least and the greatest code of the values that start with each; nothing unless they are
  /// strings in their own order.
  [[nodiscard]] virtual std::optional<std::array<column, 2>> bounds_of_prefixes(
      const column& /*prefixes*/) const {
    return std::nullopt;
  }
  /// Whether it has a code for a value between two of its own. If not, such a value gets `npos`.
  [[nodiscard]] virtual bool has_gaps() const noexcept { return true; }

  [[nodiscard]] virtual std::size_t bytes() const noexcept = 0;
  virtual void verify() const = 0;
};

struct ordered_values {
  std::shared_ptr<const value_order> order;
  /// Those of the rows that it was made from.
  column codes;
};

/// Of the rows without a null, in one column of strings, or in one or two of numbers or times.
ordered_values order_of_values(std::span<const column> values);

/// Of an ordered category that has each of its categories once, on the device.
std::shared_ptr<const value_order> order_of_categories(const column& ordered);

}  // namespace copse::detail
