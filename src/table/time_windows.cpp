#include "table/time_windows.hpp"

#include <optional>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/transfer.hpp"
#include "column/moves.hpp"
#include "table/times.hpp"
#include "table/window_bounds.hpp"

namespace copse {
namespace detail {
namespace {

/// Times without values suit any window.
column window_times(std::span<const column> by, const column& times, const distance& window) {
  check_columns(times.context(), by);
  check_times(by, times, "times");
  if (!(window.count >= 0)) {
    throw usage_error("the window is negative or NaN; give the length of time that it looks back");
  }
  const data_type suiting =
      window.unit ? data_type::duration(*window.unit) : data_type(type_id::float64);
  return nans_as_nulls(kernel_times(is_untyped(times) ? comparable_with(times, suiting) : times));
}

window_span span_of(const distance& window, const data_type& times, closed ends) {
  // Between whole ticks, the start itself is no time, and the next tick is inside.
  return {most_apart(window, times, "window"), stored(times).first,
          ends == closed::left || ends == closed::both || is_rounded_down(window, times),
          ends == closed::right || ends == closed::both};
}

}  // namespace

struct time_windows::input {
  input(std::span<const column> by, const column& given, const distance& window, closed ends)
      : times(window_times(by, given, window)), span(span_of(window, times.type(), ends)) {
    const context& device = times.context();
    skipped = device_nulls(times);
    std::optional<key_table> table;
    if (!by.empty()) {
      table.emplace(by, null_keys::skipped, numbered_parts{.codes = true, .searched = false});
      groups = table->size();
    }
    codes = codes_without(device, table ? &*table : nullptr, skipped);
    if (skipped || (table && table->present().rows())) {
      skipped = flag_equal(device, codes.value(), npos);
    }
  }

  column times;
  window_span span;
  std::size_t groups = 1;
  std::optional<shared_column> codes;
  row_mask skipped;
};

time_windows::time_windows(std::span<const column> by, const column& times, const distance& window,
                           closed ends)
    : time_windows(input(by, times, window, ends)) {}

time_windows::time_windows(const input& given)
    : line_({memory_of(given.times.context(), given.codes),
             on_device(given.times.context(), readable_values(given.times))},
            given.groups),
      windows_{line_, window_bounds(line_, given.span), given.skipped,
               given.span.includes_end && (given.span.includes_start || given.span.length != 0)} {
  line_.drop_times();
}

column time_windows::of(const request& asked) const {
  if (asked.wanted != statistic::count) {
    return folded(windows_, asked);
  }
  const context& device = line_.device();
  marked_places nulls(device);
  if (asked.values) {
    check_values(device, *asked.values, size());
  }
  if (const row_mask mask = asked.values ? device_nulls(*asked.values) : std::nullopt) {
    nulls = marked_places(line_.arranged(mask->memory(device), 1), size());
  }
  return make_column(device, type_id::int64,
                     {counts_in(line_, windows_.bounds, nulls), windows_.skipped});
}

}  // namespace detail

windows::windows(std::span<const column> by, const column& times, const distance& window,
                 closed ends)
    : inner_(std::make_shared<detail::time_windows>(by, times, window, ends)) {}

std::size_t windows::size() const noexcept { return inner_->size(); }

column windows::count() const { return inner_->of({statistic::count}); }

column windows::of(statistic wanted, const column& values, std::optional<double> number) const {
  return inner_->of({wanted, values, std::nullopt, number});
}

}  // namespace copse
