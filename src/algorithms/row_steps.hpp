#pragma once

// Runs the kernels that work row by row. They take their types and their step as arguments, so a
// new expression on the same types compiles nothing.

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>

#include <algorithms/row_steps.h>
#include <copse/arithmetic.hpp>
#include <copse/kernel.hpp>

#include "column/column_state.hpp"
#include "types/constants.hpp"

namespace copse::detail {

/// An operand other than strings, as kernels read it.
struct term {
  key_type type;
  /// On the device. Without them, each row has `every`.
  std::optional<shared_column> elements{};
  int128 every = 0;
  row_mask nulls{};
  /// Multiplies it, in 128 bits.
  uint128 factor = 1;
};

inline term term_of(const shared_column& elements) { return {elements.type, elements}; }
/// A category gives its codes.
term term_of(const column& values);
inline term integer_term(int128 every) { return {{scalar::i64}, std::nullopt, every}; }

struct step_options {
  /// Whether it computes with floats.
  bool real = false;
  /// Whether it needs 128 bits even though no operand and no result has them.
  bool wide = false;
  /// With these, it blocks, and throws for a result outside of them or a division by zero.
  std::optional<count_limits> limits{};
  /// That of `COPSE_CHOOSE`; for any other step, the rows that can have no fault.
  row_mask mask{};
  /// Those of `COPSE_COMPARE`.
  relation outcomes{};
};

/// The rows that some operands have in common.
class row_steps {
 public:
  row_steps(const context& device, std::size_t size) : device_(device), size_(size) {}
  explicit row_steps(const column& values) : row_steps(values.context(), values.size()) {}
  /// Throws `usage_error` unless those that are columns, at least one, have one length and context.
  static row_steps of(std::initializer_list<const operand*> operands);

  [[nodiscard]] const context& device() const noexcept { return device_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// In that type, which must have a constant's value unless it is one of floats.
  [[nodiscard]] term term_in(const operand& given, const data_type& type) const;

  /// The elements of the results. It does not look at the terms' nulls.
  [[nodiscard]] shared_column run(copse_step step, const term& left, const term& right,
                                  const data_type& result, const step_options& options = {}) const;

  /// Three-valued logic on terms of flags, of which any but zero is true.
  [[nodiscard]] column_parts logic(copse_step step, const term& left, const term& right) const;
  /// The rows that either flags.
  [[nodiscard]] row_mask united(const row_mask& one, const row_mask& other) const;
  /// The rows of a column of `bool` that are true, and not null.
  [[nodiscard]] shared_column true_rows(const column& mask) const;

  /// The rows `first`, `first + step` and so on.
  [[nodiscard]] shared_column ramp(int128 first, int128 step, const data_type& type) const;
  /// The value in every row.
  [[nodiscard]] column repeated(const single_value& value, const data_type& type) const;
  [[nodiscard]] column nulls(const data_type& type) const;

  /// Work-items for a kernel that takes its rows in the shares of kernels/algorithms/row_steps.h.
  [[nodiscard]] ndrange shares() const;
  [[nodiscard]] ndrange long_shares() const;
  [[nodiscard]] kernel operator[](std::string_view name) const;

 private:
  context device_;
  std::size_t size_;
};

/// The type of an operand's values, beside another operand. One of nulls takes the other's.
data_type operand_type(const operand& given, const operand& other);

/// Null for a column.
inline const single_value* single_value_of(const operand& given) {
  const constant* value = std::get_if<constant>(&given);
  return value != nullptr ? &internals::of(*value) : nullptr;
}

/// A column of one row on the host, which shows the value's string while that lives.
column shown_text(const context& device, const single_value& value);

/// Throws `type_error` unless it is of `bool`, or has only nulls. It gives a column of `bool`.
column checked_mask(const column& mask);

}  // namespace copse::detail
