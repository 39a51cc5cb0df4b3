// Each row from one of two operands.

#include <copse/arithmetic.hpp>

#include <array>

#include "algorithms/column_rows.hpp"
#include "algorithms/comparisons.hpp"
#include "algorithms/row_steps.hpp"
#include "column/moves.hpp"

namespace copse {
namespace detail {
namespace {

class row_choice {
 public:
  /// A row that `flags` flag comes from the first operand. With `fills`, those are the nulls of the
  /// second.
  row_choice(row_steps rows, shared_column flags, bool fills)
      : rows_(std::move(rows)), flags_(std::move(flags)), fills_(fills) {}

  [[nodiscard]] column operator()(const operand& first, const operand& second) const {
    const data_type type = promoted(operand_type(first, second), operand_type(second, first));
    if (type == type_id::null) {
      return rows_.nulls(type);
    }
    if (const std::optional<column> coded = among_codes(first, second, type)) {
      return *coded;
    }
    return is_text(stored(type))
               ? among_strings(first, second, type)
               : make_column(rows_.device(), type,
                             among(rows_.term_in(first, type), rows_.term_in(second, type), type));
  }

 private:
  [[nodiscard]] column_parts among(const term& first, const term& second,
                                   const data_type& type) const {
    const step_options options{.mask = flags_};
    column_parts results{rows_.run(COPSE_CHOOSE, first, second, type, options)};
    const term second_nulls = fills_ ? integer_term(0) : term{mask_type, second.nulls};
    if (first.nulls || second_nulls.elements) {
      results.nulls = rows_.run(COPSE_CHOOSE, {mask_type, first.nulls}, second_nulls,
                                type_id::boolean, options);
    }
    return results;
  }

  [[nodiscard]] column among_strings(const operand& first, const operand& second,
                                     const data_type& type) const {
    std::vector<column> pool;
    std::vector<term> places;
    std::size_t pooled = 0;
    for (const operand* one : {&first, &second}) {
      const single_value* value = single_value_of(*one);
      pool.push_back(value != nullptr ? row_steps(rows_.device(), 1).repeated(*value, type)
                                      : cast(std::get<column>(*one), type));
      places.push_back(value != nullptr ? integer_term(pooled)
                                        : term_of(rows_.ramp(pooled, 1, type_id::uint32)));
      pooled += pool.back().size();
    }
    check_row_count(pooled);
    column results =
        gathered(concatenated(pool), among(places[0], places[1], type_id::uint32).values);
    return fills_ && !may_have_nulls(pool[0]) ? column_like(results, {device_parts(results).values})
                                              : results;
  }

  /// A category stays one beside a value of its type, or beside a column with the same categories.
  [[nodiscard]] std::optional<column> among_codes(const operand& first, const operand& second,
                                                  const data_type& type) const {
    const bool swapped = single_value_of(first) != nullptr;
    const column* coded = std::get_if<column>(swapped ? &second : &first);
    const operand& other = swapped ? first : second;
    if (coded == nullptr || coded->type().id() != type_id::category ||
        coded->type().values() != type) {
      return std::nullopt;
    }
    column categories = coded->categories().to_device();
    term codes = integer_term(0);
    if (const column* values = std::get_if<column>(&other)) {
      if (values->type() != coded->type() || !share_categories(*coded, *values)) {
        return std::nullopt;
      }
      codes = term_of(*values);
    } else if (single_value_of(other)->null) {
      codes = rows_.term_in(other, type_id::uint32);
    } else if (const std::optional<row> code = code_of_value(*coded, std::get<constant>(other))) {
      codes.every = *code;
    } else {
      codes.every = categories.size();
      categories = concatenated(std::array{
          categories, row_steps(rows_.device(), 1).repeated(*single_value_of(other), type)});
    }
    const term own = term_of(*coded);
    return make_column(rows_.device(), coded->type(),
                       among(swapped ? codes : own, swapped ? own : codes, type_id::uint32),
                       categories);
  }

  row_steps rows_;
  shared_column flags_;
  bool fills_;
};

}  // namespace
}  // namespace detail

column if_else(const column& mask, const detail::operand& chosen, const detail::operand& other) {
  using namespace detail;
  const operand given = mask;
  const row_steps rows = row_steps::of({&given, &chosen, &other});
  const auto [flags, unknown] = device_parts(checked_mask(mask));
  const column results = row_choice(rows, flags, false)(chosen, other);
  const auto [values, nulls] = device_parts(results);
  return column_like(results, {values, rows.united(nulls, unknown)});
}

column fill_null(const column& values, const detail::operand& filler) {
  using namespace detail;
  const operand given = values.to_device();
  const row_steps rows = row_steps::of({&given, &filler});
  const row_mask nulls = device_nulls(std::get<column>(given));
  return row_choice(rows, nulls ? *nulls : rows.ramp(0, 0, type_id::boolean), true)(filler, given);
}

}  // namespace copse
