#include "algorithms/row_steps.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "column/device_column.hpp"
#include "column/host_numbers.hpp"
#include "column/moves.hpp"
#include "launch/library_program.hpp"
#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/context_state.hpp"
#include "runtime/doubles.hpp"

namespace copse {
namespace detail {
namespace {

kernel wide_kernel(const context& device) {
  return library_program(device, {"algorithms/wide_arithmetic.cl"})["combine_wide"];
}

void set_halves(copse_u64* halves, int128 number) {
  halves[0] = static_cast<copse_u64>(number);
  halves[1] = static_cast<copse_u64>(number >> 64);
}

operand_form operand_form_of(const term& given) {
  operand_form form{};
  form.first = given.elements ? given.elements->first : 0;
  set_halves(form.every, given.every);
  set_halves(form.factor, static_cast<int128>(given.factor));
  form.type = number_of(given.type.first);
  form.wide = given.type == wide_type;
  return form;
}

/// From its start, so that a slice needs no copy.
region whole_buffer_of(const context& device, const term& given) {
  return given.elements ? region(given.elements->device->memory()) : region(device);
}

void throw_faults(std::uint32_t faults, const data_type& result) {
  if ((faults & COPSE_DIVIDED_BY_ZERO) != 0) {
    throw division_error(
        "division by zero; drop those rows, or make their divisors null, or divide floats");
  }
  if (faults != 0 && result.id() == type_id::time_of_day) {
    throw overflow_error(fmt::format(
        "a count does not fit {}, which holds one day from midnight; take its remainder first",
        result.name()));
  }
  if (faults != 0) {
    throw overflow_error(fmt::format("a result does not fit {}; convert the values to {} first",
                                     result.name(),
                                     is_time(result)      ? "a coarser unit"
                                     : is_decimal(result) ? "a smaller scale or to floats"
                                                          : "a type that holds it"));
  }
}

}  // namespace

term term_of(const column& values) {
  const auto [elements, nulls] = device_parts(values);
  return {elements.type, elements, 0, nulls};
}

row_steps row_steps::of(std::initializer_list<const operand*> operands) {
  std::vector<column> columns;
  for (const operand* one : operands) {
    if (const column* values = std::get_if<column>(one)) {
      columns.push_back(*values);
    }
  }
  if (columns.empty()) {
    throw usage_error("all operands are single values; give at least one column");
  }
  check_columns(columns.front().context(), columns);
  row_steps rows(columns.front());
  if (std::ranges::any_of(columns,
                          [](const column& one) { return is_decimal(one.type().values()); })) {
    // Decimals take either program, by their digits. Building both spares a later step the wait.
    static_cast<void>(wide_kernel(rows.device()));
    static_cast<void>(rows["combine"]);
  }
  return rows;
}

term row_steps::term_in(const operand& given, const data_type& type) const {
  const single_value* value = single_value_of(given);
  if (value == nullptr) {
    return term_of(cast(std::get<column>(given), type));
  }
  if (!value->null) {
    return {stored(type), std::nullopt, element_of_value(*value, type)};
  }
  return {stored(type), std::nullopt, 0, ramp(1, 0, type_id::boolean)};
}

shared_column row_steps::run(copse_step step, const term& left, const term& right,
                             const data_type& result, const step_options& options) const {
  const std::array types{left.type, right.type, stored(result)};
  const bool wide = options.wide || std::ranges::count(types, wide_type) != 0;
  if (options.real && std::ranges::count(types, key_type{scalar::f64}) != 0) {
    require_doubles(device_);
  }
  step_form how{};
  if (options.limits) {
    // The kernel for 64 bits takes them as signed, and so cannot bound `uint64`.
    const bool unbounded = !wide && options.limits->most > INT64_MAX;
    set_halves(how.least, unbounded ? INT64_MIN : options.limits->least);
    set_halves(how.most, unbounded ? INT64_MAX : options.limits->most);
  }
  how.step = step;
  how.real = options.real;
  how.outcomes = static_cast<copse_u32>(options.outcomes);
  how.type = number_of(stored(result).first);
  how.wide = stored(result) == wide_type;

  shared_column results = new_column(device_, size_, stored(result));
  const bool checks = options.limits && size_ != 0;
  const region faults =
      checks ? region::zeroed(device_, 1, sizeof(std::uint32_t)) : region(device_);
  const region mask =
      checks || step == COPSE_CHOOSE ? memory_of(device_, options.mask) : region(device_);
  (wide ? wide_kernel(device_) : (*this)["combine"])(
      wide ? long_shares() : shares(), whole_buffer_of(device_, left), operand_form_of(left),
      whole_buffer_of(device_, right), operand_form_of(right), mask, size_, how,
      results.memory(device_), faults);
  if (checks) {
    throw_faults(faults.element<std::uint32_t>(), result);
  }
  return results;
}

column_parts row_steps::logic(copse_step step, const term& left, const term& right) const {
  column_parts results{new_column(device_, size_, mask_type)};
  if (left.nulls || right.nulls) {
    results.nulls = new_column(device_, size_, mask_type);
  }
  const auto every = [](const term& flags) { return flags.every != 0 ? UINT64_MAX : 0; };
  const std::size_t words = divide_up(size_, sizeof(std::uint64_t));
  (*this)["combine_flags"](
      row_steps(device_, words).long_shares(), memory_of(device_, left.elements), every(left),
      memory_of(device_, left.nulls), memory_of(device_, right.elements), every(right),
      memory_of(device_, right.nulls), words, std::uint32_t{step}, results.values.memory(device_),
      memory_of(device_, results.nulls));
  return results;
}

row_mask row_steps::united(const row_mask& one, const row_mask& other) const {
  if (!one || !other || (one->device == other->device && one->first == other->first)) {
    return one ? one : other;
  }
  return logic(COPSE_OR, term_of(*one), term_of(*other)).values;
}

shared_column row_steps::true_rows(const column& mask) const {
  const auto [flags, unknown] = device_parts(mask);
  return unknown ? logic(COPSE_AND_NOT, term_of(flags), term_of(*unknown)).values : flags;
}

shared_column row_steps::ramp(int128 first, int128 step, const data_type& type) const {
  return run(step == 0 ? COPSE_ADD : COPSE_RAMP, integer_term(first), integer_term(step), type);
}

column row_steps::repeated(const single_value& value, const data_type& type) const {
  if (value.null) {
    return nulls(type);
  }
  if (is_text(stored(type))) {
    const column one = shown_text(device_, value);
    return gathered(cast(one, type), ramp(0, 0, type_id::uint32));
  }
  return make_column(device_, type, {ramp(element_of_value(value, type), 0, type)});
}

column row_steps::nulls(const data_type& type) const {
  return only_nulls(device_, type, size_).to_device();
}

ndrange row_steps::shares() const {
  const std::size_t items = group_items(device_.device());
  return at_least(divide_up(size_, items * COPSE_ROW_SHARE(items)) * items);
}

ndrange row_steps::long_shares() const {
  return at_least(divide_up(size_, COPSE_LONG_ROW_SHARE(group_items(device_.device()))));
}

kernel row_steps::operator[](std::string_view name) const {
  return library_program(device_, {"algorithms/arithmetic.cl", "algorithms/compare_text.cl",
                                   "algorithms/filter.cl"})[name];
}

data_type operand_type(const operand& given, const operand& other) {
  const auto own_type = [](const operand& one) -> const data_type& {
    const single_value* value = single_value_of(one);
    return value != nullptr ? value->type : std::get<column>(one).type().values();
  };
  if (const single_value* value = single_value_of(given)) {
    return type_beside(*value, own_type(other));
  }
  const bool adapts =
      own_type(given) == type_id::null ||
      (!are_comparable(own_type(given), own_type(other)) &&
       own_type(other).id() != type_id::duration && is_untyped(std::get<column>(given)));
  return own_type(adapts ? other : given);
}

column shown_text(const context& device, const single_value& value) {
  const auto offsets = std::make_shared<std::array<std::uint64_t, 2>>();
  offsets->back() = value.text.size();
  const typed_column text{{offsets->data(), nullptr, 1},
                          {scalar::text},
                          {value.text.data(), nullptr, value.text.size()}};
  return make_column(device, value.type, {shared_column(text, offsets)});
}

column checked_mask(const column& mask) {
  if (mask.type().values() != type_id::boolean && !is_untyped(mask)) {
    throw type_error(
        fmt::format("a mask must be of bool, but this one is of {}; compare it with something",
                    mask.type().values().name()));
  }
  return cast(mask, type_id::boolean);
}

}  // namespace detail

constant::constant(const column& one_row) {
  using namespace detail;
  if (one_row.size() != 1) {
    throw usage_error(fmt::format("a constant is one value, but the column has {} rows; slice it",
                                  one_row.size()));
  }
  const auto [elements, nulls] = host_parts(decoded(one_row));
  const auto* const bytes = static_cast<const std::byte*>(elements.host);
  inner_ = {.type = one_row.type().values(), .null = nulls.has_value()};
  if (nulls) {
    return;
  }
  if (is_text(elements.type)) {
    inner_.text.assign(static_cast<const char*>(elements.characters.host),
                       elements.characters.size);
  } else if (is_floating(elements.type.first)) {
    inner_.real = elements.type.first == scalar::f32 ? load_unaligned<float>(bytes)
                                                     : load_unaligned<double>(bytes);
  } else if (elements.type == wide_type) {
    inner_.count = load_unaligned<wide_integer>(bytes);
  } else {
    inner_.count = with_integer(elements.type.first, [&]<class Integer>(Integer) {
      return halves_of(load_unaligned<Integer>(bytes));
    });
  }
}

column zeros(const context& device, std::size_t count, const data_type& type) {
  if (type.id() == type_id::category) {
    throw type_error("a category has no zero; make it with its categories");
  }
  return detail::row_steps(device, count)
      .repeated(
          {.type = type, .null = type == type_id::null, .text = std::string(type.width(), '\0')},
          type);
}

column arange(const context& device, std::size_t count, std::int64_t first, std::int64_t step) {
  using namespace detail;
  const int128 last = first + (int128{count} - 1) * step;
  if (count != 0 && (last < INT64_MIN || last > INT64_MAX)) {
    throw overflow_error(
        fmt::format("{} numbers from {} in steps of {} do not fit int64", count, first, step));
  }
  return make_column(device, type_id::int64,
                     {row_steps(device, count).ramp(first, step, type_id::int64)});
}

}  // namespace copse
