#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <copse/detail/columns.hpp>
#include <copse/detail/kept_column.hpp>
#include <copse/detail/untyped_keys.hpp>
#include <copse/distance.hpp>

namespace copse {

enum class direction {
  /// The latest time that is not later; of equal ones, the last row.
  backward,
  /// The earliest time that is not earlier; of equal ones, the first row.
  forward,
  /// The nearer of those two; on a tie, `backward`.
  nearest,
};

template <class T>
struct asof_options {
  copse::direction direction = copse::direction::backward;
  /// Whether an equal time matches.
  bool exact = true;
  /// The largest distance that matches. A negative one is a `usage_error`.
  std::optional<T> tolerance = std::nullopt;
};

namespace detail {

class asof_index;

/// The rows of one side. Without columns in the key, all may match.
struct timed_rows {
  std::span<const typed_column> key;
  typed_column times;
};

buffer match_times(const context& device, const timed_rows& left, const timed_rows& right,
                   const asof_options<distance>& options);

buffer match_untyped_times(const context& device, std::span<const column> left_key,
                           const column& left_times, std::span<const column> right_key,
                           const column& right_times, const asof_options<distance>& options,
                           bool nulls_equal);

template <class R>
concept time_range = key_range<R> && number_range<R>;

template <class R>
concept either_times = untyped_column<R> || time_range<R>;

template <class T>
asof_options<distance> rule_of(const asof_options<T>& options) {
  return {options.direction, options.exact, std::optional<distance>(options.tolerance)};
}

struct asof_join_function {
  template <time_range Left, same_key<Left> Right>
  [[nodiscard]] auto operator()(const context& device, Left&& left_times, Right&& right_times,
                                const asof_options<element_t<Left>>& options = {}) const {
    return delivered<device_resident<Left>, array<row>>(
        match_times(device, {{}, batch_of(left_times).get()}, {{}, batch_of(right_times).get()},
                    rule_of(options)));
  }

  template <any_key LeftKey, time_range Left, same_key<LeftKey> RightKey, same_key<Left> Right>
  [[nodiscard]] auto operator()(const context& device, LeftKey&& left_key, Left&& left_times,
                                RightKey&& right_key, Right&& right_times,
                                const asof_options<element_t<Left>>& options = {}) const {
    return with_columns(left_key, [&](const auto& lefts, auto on_device) {
      return delivered<on_device, array<row>>(
          with_columns(right_key, [&](const auto& rights, auto) {
            return match_times(device, {lefts, batch_of(left_times).get()},
                               {rights, batch_of(right_times).get()}, rule_of(options));
          }));
    });
  }

  template <either_times Left, either_times Right, class T = distance>
  requires some_untyped<Left, Right>
  [[nodiscard]] array<row> operator()(const context& device, Left&& left_times, Right&& right_times,
                                      const asof_options<T>& options = {}) const {
    return internals::make<array<row>>(
        match_untyped_times(device, {}, as_column(device, left_times), {},
                            as_column(device, right_times), rule_of(options), false));
  }

  template <class LeftKey, either_times Left, class RightKey, either_times Right,
            class T = distance>
  requires some_untyped<LeftKey, Left, RightKey, Right>
  [[nodiscard]] array<row> operator()(const context& device, LeftKey&& left_key, Left&& left_times,
                                      RightKey&& right_key, Right&& right_times,
                                      const asof_options<T>& options = {},
                                      bool nulls_equal = false) const {
    return internals::make<array<row>>(
        match_untyped_times(device, columns_of(device, left_key), as_column(device, left_times),
                            columns_of(device, right_key), as_column(device, right_times),
                            rule_of(options), nulls_equal));
  }
};

}  // namespace detail

/// `asof_join(device, left_times, right_times, options = {})`: for each left row, a right row or
/// `npos`, as `pandas.merge_asof` chooses it. Nothing need be sorted, and a NaN matches nothing.
///
/// `asof_join(device, left_key, left_times, right_key, right_times, options = {})`: the same among
/// the right rows with an equal key.
///
/// If any of these has a `column`, the types need only compare, the options are an
/// `asof_options<distance>`, and the rows are an `array`. A null time matches nothing. Nor does a
/// null key, unless `nulls_equal` is given after the options.
inline constexpr detail::asof_join_function asof_join{};

/// The right side of many as-of joins, prepared once. It copies typed times, so it never changes.
/// Copies share its memory. Safe to use from many threads.
class asof_joiner {
 public:
  template <detail::either_times Times>
  asof_joiner(const copse::context& device, Times&& right_times)
      : device_(device), inner_(prepare({}, detail::kept_column(device, right_times), false)) {}
  template <detail::either_key Key, detail::either_times Times>
  asof_joiner(const copse::context& device, Key&& right_key, Times&& right_times,
              bool nulls_equal = false)
      : device_(device),
        inner_(prepare(detail::columns_of(device, right_key),
                       detail::kept_column(device, right_times), nulls_equal)) {}
  // Moving copies, so that no joiner is ever empty.
  asof_joiner(const asof_joiner&) = default;
  asof_joiner& operator=(const asof_joiner&) = default;
  ~asof_joiner() = default;

  /// The rows that `asof_join` gives, for any types that compare with the right ones. They are a
  /// `std::vector` for typed columns that start on the host, and else an `array`.
  template <detail::either_times Times, class T = distance>
  [[nodiscard]] auto probe(Times&& left_times, const asof_options<T>& options = {}) const {
    return detail::delivered<detail::answers_on_device<Times>, array<row>>(
        rows_for({}, detail::as_column(device_, left_times), detail::rule_of(options)));
  }
  template <detail::either_key Key, detail::either_times Times, class T = distance>
  [[nodiscard]] auto probe(Key&& left_key, Times&& left_times,
                           const asof_options<T>& options = {}) const {
    constexpr bool on_device = detail::answers_on_device<Key> || detail::untyped_column<Times>;
    return detail::delivered<on_device, array<row>>(rows_for(detail::columns_of(device_, left_key),
                                                             detail::as_column(device_, left_times),
                                                             detail::rule_of(options)));
  }

  /// The number of right rows.
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] const copse::context& context() const noexcept { return device_; }

 private:
  [[nodiscard]] std::shared_ptr<const detail::asof_index> prepare(std::span<const column> key,
                                                                  const column& times,
                                                                  bool nulls_equal) const;
  [[nodiscard]] detail::buffer rows_for(std::span<const column> key, const column& times,
                                        const asof_options<distance>& options) const;

  copse::context device_;
  std::shared_ptr<const detail::asof_index> inner_;
};

}  // namespace copse
