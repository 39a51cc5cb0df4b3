#include "table/folds.hpp"

#include <bit>
#include <cmath>

#include <copse/arithmetic.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/group_tally.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/overflow_check.hpp"
#include "algorithms/transfer.hpp"
#include "column/moves.hpp"
#include "runtime/doubles.hpp"
#include "table/grouping.hpp"
#include "table/window_bounds.hpp"

namespace copse::detail {
namespace {

/// These are as in kernels/table/folds.h.
enum class fold_kind : std::size_t { total, best, spread };
struct fold_plan {
  std::uint32_t type;
  std::uint32_t result;
  operation best;
  std::uint32_t is_mean;
  std::uint32_t least_values;
  std::int32_t tens;
  double unit;
  std::int64_t least_sum;
  std::int32_t zoom = 0;
  std::uint32_t unused = 0;
};
constexpr std::uint32_t saw_huge = 2;
constexpr std::uint32_t saw_tiny = 4;
constexpr std::size_t fold_fan = 8;
// It brings the squares of the doubles that are huge or tiny into range.
constexpr std::int32_t zoom_exponent = 600;

fold_kind fold_for(statistic wanted) {
  return wanted == statistic::sum || wanted == statistic::mean ? fold_kind::total
         : wanted == statistic::std                            ? fold_kind::spread
                                                               : fold_kind::best;
}

std::uint32_t least_values_for(const request& asked) {
  return asked.wanted == statistic::sum   ? 0
         : asked.wanted == statistic::std ? static_cast<std::uint32_t>(std::min<double>(
                                                asked.number.value_or(1) + 1, UINT32_MAX))
                                          : 1;
}

/// The kernels of kernels/table/folds.cl, for one statistic of numbers.
class folder {
 public:
  folder(const row_windows& windows, const request& asked, const column& values)
      : windows_(windows),
        device_(windows.line.device()),
        kind_(fold_for(asked.wanted)),
        type_(kind_ == fold_kind::best ? values.type() : result_type(asked)),
        values_(readable_parts(values)),
        check_(device_, type_),
        plan_{tallied_type(values_.values.type),
              tallied_type(stored(type_)),
              asked.wanted == statistic::minimum ? operation::minimum : operation::maximum,
              asked.wanted == statistic::mean,
              least_values_for(asked),
              values.type().scale(),
              static_cast<double>(power_of_ten(values.type().scale())),
              check_.least()},
        kernels_(kernels_for(values.type())) {}

  [[nodiscard]] column result() {
    const std::size_t size = windows_.line.size();
    const bool runs = windows_.bounds.null();
    const bool may_lack =
        !runs && (plan_.least_values > 1 ||
                  (plan_.least_values == 1 && (values_.nulls || !windows_.hold_own_row)));
    const row_mask missing =
        may_lack ? row_mask({buffer::zeroed(device_, 1, size, sharing::coarse), mask_type})
                 : std::nullopt;
    const shared_column results = new_column(device_, size, stored(type_));
    run(results, missing);
    if (kind_ == fold_kind::total && plan_.is_mean == 0 && !is_float(type_)) {
      check_.throw_if_raised();
    }
    if (kind_ == fold_kind::spread && values_.values.type.first == scalar::f64) {
      const auto news = check_.flag().element<std::uint32_t>();
      for (const auto& [seen, zoom] :
           {std::pair(saw_huge, -zoom_exponent), {saw_tiny, zoom_exponent}}) {
        if ((news & seen) != 0) {
          plan_.zoom = zoom;
          run(results, missing);
        }
      }
    }
    return make_column(device_, type_,
                       {results, runs       ? values_.nulls
                                 : may_lack ? missing
                                            : windows_.skipped});
  }

 private:
  [[nodiscard]] bool is_wide() const { return values_.values.type == wide_type; }

  [[nodiscard]] library_program kernels_for(const data_type& values) const {
    const bool is_best = kind_ == fold_kind::best;
    if (kind_ == fold_kind::spread) {
      require_doubles(device_, "take the standard deviation of whole groups");
    } else if (!is_best && values.id() == type_id::float64) {
      require_doubles(device_);
    }
    const bool is_exact_sum = kind_ == fold_kind::total && !is_float(values);
    const bool is_unsigned = is_exact_sum && values_.values.type.first == scalar::u64;
    return {device_,
            {"table/folds.cl"},
            {{"FOLD", static_cast<std::size_t>(kind_)},
             {"FLOATS", !is_best && is_float(values)},
             {"SIGNED", !is_unsigned},
             {"DECIMALS", is_wide()                                     ? 2U
                          : !is_best && values.id() == type_id::decimal ? 1U
                                                                        : 0U}}};
  }

  [[nodiscard]] std::size_t fold_bytes() const {
    const bool is_exact_sum = kind_ == fold_kind::total && !is_floating(values_.values.type.first);
    return sizeof(std::uint64_t) * (kind_ == fold_kind::spread
                                        ? 4U
                                        : 1U + (is_exact_sum ? 1U : 0U) + (is_wide() ? 1U : 0U));
  }

  void run(const shared_column& results, const row_mask& missing) const {
    const timeline& line = windows_.line;
    const region elements = region::scratch(device_, line.size(), is_wide() ? 16 : 8);
    const region flags = values_.nulls ? region::scratch(device_, line.size(), 1) : region(device_);
    kernels_["arrange_elements"](at_least(line.tour_items()), values_.values.memory(device_),
                                 memory_of(device_, values_.nulls), line.rows(), line.tour(),
                                 line.count(), plan_, elements, flags, check_.flag());
    const bool counts = values_.nulls && !windows_.bounds.null() && plan_.least_values != 0;
    const marked_places nulls = counts ? marked_places(flags, line.size()) : marked_places(device_);

    const std::size_t all_nodes = line.size() / (fold_fan - 1) + 1;
    const region own = region::scratch(device_, all_nodes, fold_bytes());
    const region heads = region::scratch(device_, all_nodes, fold_bytes());
    const region tails = region::scratch(device_, all_nodes, fold_bytes());
    auto nodes = static_cast<std::uint32_t>(line.size() / fold_fan);
    kernels_["fold_elements"](at_least(nodes), elements, nulls.marks, nodes, own);
    for (std::uint32_t base = 0; nodes != 0; base += nodes, nodes /= fold_fan) {
      kernels_["fold_level"](at_least(nodes), own, base, nodes, heads, tails);
    }
    kernels_["fold_windows"](at_least(line.tour_items()), elements, nulls.marks, nulls.before, own,
                             heads, tails, windows_.bounds, line.codes(), line.starts(),
                             line.rows(), line.tour(), line.count(), plan_, results.memory(device_),
                             memory_of(device_, missing), check_.flag());
  }

  const row_windows& windows_;
  context device_;
  fold_kind kind_;
  data_type type_;
  column_parts values_;
  overflow_check check_;
  fold_plan plan_;
  library_program kernels_;
};

/// The best of strings or categories is that of their ranks.
column best_by_rank(const row_windows& windows, const request& asked, const column& values) {
  const context& device = values.context();
  const grouping distinct({&values, 1}, {.nulls = null_keys::skipped, .sorted = true});
  const column ranks =
      make_column(device, type_id::uint32, {distinct.codes(), device_nulls(values)});
  const auto [best, nulls] = readable_parts(folder(windows, asked, ranks).result());
  return gathered(values, filled(device, gathered(device, distinct.firsts(), best), nulls, npos),
                  gaps::possible);
}

/// A spread takes no wide decimals.
column narrowed_for_spread(const column& values) {
  if (stored(values.type()) != wide_type) {
    return values;
  }
  const int scale = values.type().scale();
  const std::optional<column> narrow =
      scale <= most_narrow_digits ? exactly(values, data_type::decimal(most_narrow_digits, scale))
                                  : std::nullopt;
  return narrow ? *narrow : cast(values, type_id::float64);
}

}  // namespace

column folded(const row_windows& windows, const request& given) {
  const request asked = with_typed_values(given);
  const data_type type = result_type(asked);
  const column& values = asked.values.value();
  check_values(windows.line.device(), values, windows.line.size());
  const fold_kind kind = fold_for(asked.wanted);
  if (kind == fold_kind::best && (type.id() == type_id::category ||
                                  !(is_number(stored(type)) || type.id() == type_id::decimal))) {
    return best_by_rank(windows, asked, values.to_device());
  }
  const column numbers = decoded(values);
  return folder(windows, asked, kind == fold_kind::spread ? narrowed_for_spread(numbers) : numbers)
      .result();
}

}  // namespace copse::detail
