#include "table/folds.hpp"

#include <algorithm>
#include <utility>

#include "algorithms/column_rows.hpp"
#include "algorithms/group_tally.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/transfer.hpp"
#include "column/moves.hpp"
#include "runtime/doubles.hpp"
#include "table/grouping.hpp"

namespace copse::detail {
namespace {

/// As in kernels/table/folds.h.
constexpr std::uint32_t saw_huge = 2;
constexpr std::uint32_t saw_tiny = 4;
// It brings the squares of the doubles that are huge or tiny into range.
constexpr std::int32_t zoom_exponent = 600;

bool picks_best(statistic wanted) {
  return wanted == statistic::minimum || wanted == statistic::maximum;
}

fold_kind fold_for(statistic wanted, const data_type& values, bool checks_each_step) {
  const bool wraps = checks_each_step && !is_float(values) && values.id() != type_id::decimal;
  return picks_best(wanted)         ? fold_kind::best
         : wanted == statistic::std ? fold_kind::spread
         : wraps                    ? fold_kind::wrapping
                                    : fold_kind::total;
}

std::uint32_t least_values_for(const request& asked) {
  const double divided_by_one = std::min<double>(asked.number.value_or(1) + 1, UINT32_MAX);
  return asked.wanted == statistic::sum   ? 0
         : asked.wanted == statistic::std ? static_cast<std::uint32_t>(divided_by_one)
                                          : 1;
}

}  // namespace

fold_job::fold_job(const context& device, const request& asked, const data_type& values,
                   bool checks_each_step)
    : values_(values),
      kind_(fold_for(asked.wanted, values, checks_each_step)),
      result_(result_type(asked)),
      check_(device, result_),
      plan_{tallied_type(stored(values)),
            tallied_type(stored(result_)),
            asked.wanted == statistic::minimum ? operation::minimum : operation::maximum,
            asked.wanted == statistic::mean,
            least_values_for(asked),
            values.scale(),
            static_cast<double>(power_of_ten(values.scale())),
            check_.least()} {
  if (kind_ == fold_kind::spread) {
    require_doubles(device, "take the standard deviation of whole groups");
  } else if (kind_ == fold_kind::total && values.id() == type_id::float64) {
    require_doubles(device);
  }
}

std::size_t fold_job::element_bytes() const {
  return std::max(bytes_of(stored(values_)), sizeof(std::uint64_t));
}

std::size_t fold_job::fold_bytes() const {
  const std::size_t more_words = kind_ == fold_kind::spread ? 3 : kind_ == fold_kind::total ? 1 : 0;
  return element_bytes() + more_words * sizeof(std::uint64_t);
}

std::vector<library_program::number> fold_job::defines() const {
  const bool computes = kind_ != fold_kind::best;
  return {{"FOLD", static_cast<std::size_t>(kind_)},
          {"FLOATS", computes && is_float(values_)},
          {"SIGNED", kind_ != fold_kind::total || values_.id() != type_id::uint64},
          {"DECIMALS", stored(values_) == wide_type                   ? 2U
                       : computes && values_.id() == type_id::decimal ? 1U
                                                                      : 0U}};
}

void fold_job::run(std::size_t count, const std::function<void(const fold_plan&)>& launch) const {
  launch(plan_);
  if (kind_ != fold_kind::best && values_.id() == type_id::float64) {
    const auto told = news().element<std::uint32_t>();
    for (const auto& [seen, zoom] :
         {std::pair(saw_huge, -zoom_exponent), {saw_tiny, zoom_exponent}}) {
      fold_plan zoomed = plan_;
      zoomed.zoom = zoom;
      if ((told & seen) != 0) {
        launch(zoomed);
      }
    }
  }
  const bool sums = plan_.least_values == 0 && !is_float(values_);
  // No column has rows enough for narrow decimals to overflow.
  if (sums && (values_.id() == type_id::decimal ? stored(values_) == wide_type
                                                : sum_may_overflow(stored(values_).first, count))) {
    check_.throw_if_raised();
  }
}

column with_foldable(const context& device, std::size_t rows, const request& given,
                     const std::function<column(const request& asked)>& fold) {
  request asked = with_typed_values(given);
  const data_type type = result_type(asked);
  check_values(device, asked.values.value(), rows);
  if (!picks_best(asked.wanted) || type.id() == type_id::decimal ||
      (type.id() != type_id::category && is_number(stored(type)))) {
    asked.values = decoded(*asked.values);
    return fold(asked);
  }
  const column values = asked.values->to_device();
  const grouping distinct({&values, 1}, {.nulls = null_keys::skipped, .sorted = true});
  asked.values = make_column(device, type_id::uint32, {distinct.codes(), device_nulls(values)});
  const auto [best, nulls] = readable_parts(fold(asked));
  return gathered(values, filled(device, gathered(device, distinct.firsts(), best), nulls, npos),
                  gaps::possible);
}

}  // namespace copse::detail
