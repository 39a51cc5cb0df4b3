#include "table/time_windows.hpp"

#include <optional>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/transfer.hpp"
#include "column/moves.hpp"
#include "memory/staging.hpp"
#include "table/times.hpp"
#include "table/window_bounds.hpp"

namespace copse {
namespace detail {
namespace {

/// With a null for each NaN. An empty list has no type of its own, and gets one that suits the
/// window.
column window_times(std::span<const column> by, const column& times, const distance& window) {
  check_columns(times.context(), by);
  check_times(by, times, "times");
  const measure& length = internals::of(window);
  if (!(length.count >= 0)) {
    throw usage_error("the window is negative or NaN; give the length of time that it looks back");
  }
  const data_type suiting =
      length.unit ? data_type::duration(*length.unit) : data_type(type_id::float64);
  return nans_as_nulls(kernel_times(is_untyped(times) ? comparable_with(times, suiting) : times));
}

window_span span_of(const distance& window, const data_type& times, closed ends) {
  // Between whole ticks, the start itself is no time, and the next tick is inside.
  return {most_apart(window, times, "window"), stored(times).first,
          ends == closed::left || ends == closed::both || is_rounded_down(window, times),
          ends == closed::right || ends == closed::both};
}

row_windows windows_of(std::span<const column> by, const column& given, const distance& window,
                       closed ends) {
  const context& device = given.context();
  const column times = window_times(by, given, window);
  const window_span span = span_of(window, times.type(), ends);
  row_mask skipped = device_nulls(times);
  const std::unique_ptr table = table_for(by, false);
  const std::optional<shared_column> codes = codes_without(device, table.get(), skipped);
  if (codes && (skipped || (table && table->present().rows()))) {
    skipped = flag_equal(device, *codes, npos);
  }
  const shared_column numbers = readable_values(times);
  const region reached = reach_column(device, numbers, bytes_of(numbers.type));
  timeline line({memory_of(device, codes), {numbers.type, numbers.size, reached, region(device)}},
                table ? table->size() : 1);
  region bounds = window_bounds(line, span);
  line.drop_keys();
  return {std::move(line), std::move(bounds), skipped,
          span.includes_end && (span.includes_start || span.length != 0)};
}

}  // namespace

time_windows::time_windows(std::span<const column> by, const column& times, const distance& window,
                           closed ends)
    : windows_(windows_of(by, times, window, ends)) {}

column time_windows::of(const request& asked) const {
  if (asked.wanted != statistic::count) {
    return window_folds(windows_, asked);
  }
  const context& device = windows_.line.device();
  marked_places nulls(device);
  if (asked.values) {
    check_values(device, *asked.values, size());
  }
  if (const row_mask mask = asked.values ? device_nulls(*asked.values) : std::nullopt) {
    nulls = marked_places(windows_.line.arranged(mask->memory(device), 1), size());
  }
  return make_column(device, type_id::int64,
                     {counts_in(windows_.line, windows_.bounds, nulls), windows_.skipped});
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
