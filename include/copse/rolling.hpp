#pragma once

// Statistics of the rows that lie shortly before each row in time.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <copse/asof_join.hpp>
#include <copse/column.hpp>
#include <copse/detail/untyped_keys.hpp>
#include <copse/distance.hpp>
#include <copse/reduce.hpp>

namespace copse {

namespace detail {
class time_windows;
}

/// Which ends of the span from `t - window` to `t` belong to the window of a row at the time `t`.
enum class closed : std::uint32_t { right, left, both, none };

/// What `rolling` gives. Each answer is a column on the device, with a row for each row of the
/// times, in input order. Values have as many rows, and may lie on the host. The answers have the
/// types that `groups` gives, and skip nulls likewise. A window without values has a sum and a
/// count of zero, and a null for any other statistic. No value outside a window affects its answer,
/// and the cost hardly depends on its length. Safe to use from many threads.
class windows {
 public:
  [[nodiscard]] std::size_t size() const noexcept;

  /// The number of rows, or of the values that are not null.
  [[nodiscard]] column count() const;
  [[nodiscard]] column count(const column& values) const { return of(statistic::count, values); }
  [[nodiscard]] column sum(const column& values) const { return of(statistic::sum, values); }
  [[nodiscard]] column mean(const column& values) const { return of(statistic::mean, values); }
  [[nodiscard]] column min(const column& values) const { return of(statistic::minimum, values); }
  [[nodiscard]] column max(const column& values) const { return of(statistic::maximum, values); }
  /// Its divisor is the number of values less `ddof`. Null unless that is positive.
  [[nodiscard]] column std(const column& values, unsigned ddof = 1) const {
    return of(statistic::std, values, ddof);
  }

 private:
  friend detail::internals;

  windows(std::span<const column> by, const column& times, const distance& window, closed ends);
  [[nodiscard]] column of(statistic wanted, const column& values,
                          std::optional<double> number = std::nullopt) const;

  std::shared_ptr<const detail::time_windows> inner_;
};

/// A row's window is the rows with a time in (t - window, t], so rows of equal time share it.
/// The window is a duration for times, and a number for numbers. Nothing need be sorted. A row
/// whose time is null or NaN is in no window, and its answers are null. The times need not outlive
/// the windows. Blocks.
template <detail::either_times Times>
[[nodiscard]] windows rolling(const context& device, Times&& times, const distance& window,
                              closed ends = closed::right) {
  return detail::internals::make<windows>(std::span<const column>(),
                                          detail::columns_of(device, times).front(), window, ends);
}

/// The same among the rows with an equal key. A row with a null in its key is in no window.
template <detail::either_times Times, detail::either_key Key>
[[nodiscard]] windows rolling(const context& device, Times&& times, const distance& window,
                              Key&& by, closed ends = closed::right) {
  const std::vector<column> key = detail::columns_of(device, by);
  return detail::internals::make<windows>(std::span(key), detail::columns_of(device, times).front(),
                                          window, ends);
}

}  // namespace copse
