#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <utility>

#include <copse/detail/general_index.hpp>
#include <copse/index.hpp>

namespace copse {

struct interval_index_options {
  /// Whether the intervals and the queries exclude their high ends. An empty one then meets
  /// nothing.
  bool half_open = false;
};

namespace detail {

any_index index_intervals(const context& device, const typed_column& lows,
                          const typed_column& highs, interval_index_options options);
any_index index_untyped_intervals(key_type type, std::span<const column> lows,
                                  std::span<const column> highs, interval_index_options options);
any_index load_intervals(const context& device, key_type type, const std::filesystem::path& path);

}  // namespace detail

/// Intervals that do not change, and may nest, overlap and repeat. Interval `i` has the row `i`.
/// A reversed query meets nothing. Its queries have the calling forms in <copse/index.hpp>, and it
/// takes at most four times the memory of the ends, or a few KiB.
template <detail::ordered_key K>
class interval_index {
  using query = detail::query;

 public:
  using key_type = K;

  /// A reversed interval is a `usage_error` that names its row.
  interval_index(const copse::context& device, const detail::batch<K>& lows,
                 const detail::batch<K>& highs, interval_index_options options = {})
      : inner_(detail::index_intervals(device, lows.get(), highs.get(), options)) {}
  /// From `column`s. An end that is null, or that `K` lacks, is a `usage_error`.
  template <class Lows, class Highs>
  requires detail::some_untyped<Lows, Highs> interval_index(const copse::context& device,
                                                            Lows&& lows, Highs&& highs,
                                                            interval_index_options options = {})
      : inner_(detail::index_untyped_intervals(detail::key_type_of<K>(),
                                               detail::columns_of(device, lows),
                                               detail::columns_of(device, highs), options)) {}

  /// For each query, how many intervals meet it. Costs two searches, whatever the number.
  template <class Low = detail::braced<K>, class High = detail::braced<K>, class... Out>
  requires detail::calling_form<Low, K, query::count_range, Out...> &&
      detail::same_form<Low, High, K>
  auto count_overlaps(Low&& low, High&& high, Out&&... out) const {
    return detail::ask<K, query::count_range>(inner_, low, high)(out...);
  }

  /// For each query, the rows of those intervals, by low end and then by row: `matches` for host
  /// ranges, `array_matches` for others. Blocks.
  template <detail::key_batch<K> Low = std::initializer_list<K>,
            class High = std::initializer_list<K>>
  requires detail::same_form<Low, High, K>
  [[nodiscard]] auto overlaps(Low&& low, High&& high) const {
    return detail::collect_between<K>(inner_, low, high);
  }

  /// Of the intervals that hold each point, the one that starts last, then ends first, then has the
  /// lowest row; or `npos`. On CIDR blocks this is the longest prefix.
  template <class Points = detail::braced<K>, class... Out>
  requires detail::calling_form<Points, K, query::find, Out...>
  auto innermost(Points&& points, Out&&... out) const {
    return detail::ask<K, query::find>(inner_, points)(out...);
  }

  [[nodiscard]] std::size_t size() const noexcept { return inner_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The device memory held.
  [[nodiscard]] std::size_t bytes() const noexcept { return inner_.bytes(); }
  [[nodiscard]] const copse::context& context() const { return inner_.owner(); }
  [[nodiscard]] interval_index clone() const { return interval_index(inner_.clone()); }
  /// Reads the whole index on the host, and throws `error` if an invariant is broken.
  void verify() const { inner_.verify(); }

  /// Writes the intervals, and whether they are half-open. An old file is replaced atomically.
  void save(const std::filesystem::path& path) const { inner_.save(path); }
  /// Throws `file_error` if the file is cut, damaged, foreign, newer or of another key type.
  [[nodiscard]] static interval_index load(const copse::context& device,
                                           const std::filesystem::path& path) {
    return interval_index(detail::load_intervals(device, detail::key_type_of<K>(), path));
  }

 private:
  friend detail::internals;
  explicit interval_index(detail::any_index untyped) : inner_(std::move(untyped)) {}
  [[nodiscard]] detail::argument as_argument() const { return inner_.as_argument(); }

  detail::any_index inner_;
};

/// `interval_index<std::string>` has strings for ends. Those of an `interval_index<column>` are up
/// to 16 columns of any types, such as a chromosome's name and a position. Ends are ordered, and
/// batches are given, as for `sorted_index<std::string>` and `sorted_index<column>`.
template <detail::general_key K>
class interval_index<K> : public detail::general_index<interval_index<K>, K> {
  using base = detail::general_index<interval_index<K>, K>;
  using query = detail::query;
  using braced = detail::braced_strings;

 public:
  /// An interval that is reversed, or has a null, is a `usage_error`.
  template <detail::general_batch<K> Lows = braced, detail::general_batch<K> Highs = braced>
  interval_index(const copse::context& device, Lows&& lows, Highs&& highs,
                 interval_index_options options = {})
      : base({detail::keys_allowed_by<K>, detail::columns_of(device, lows),
              detail::columns_of(device, highs), options.half_open}) {}

  /// Reads any file of intervals. Throws `file_error` if it is cut, damaged, foreign or newer, or
  /// if `K` is `std::string` and its ends are not.
  [[nodiscard]] static interval_index load(const copse::context& device,
                                           const std::filesystem::path& path) {
    return interval_index(
        detail::any_column_index::load(device, nullptr, detail::keys_allowed_by<K>, path));
  }

  /// For each query, how many intervals meet it.
  template <class Low = braced, class High = braced, class... Out>
  requires detail::general_form<Low, K, row, Out...> && detail::general_form<High, K, row, Out...>
  auto count_overlaps(Low&& low, High&& high, Out&&... out) const {
    return this->template ask<query::count_range>(low, high)(out...);
  }

  /// The rows of those intervals, by low end and then by row. Blocks.
  template <detail::general_batch<K> Low = braced, detail::general_batch<K> High = braced>
  [[nodiscard]] auto overlaps(Low&& low, High&& high) const {
    return this->list(low, high);
  }

  /// Of the intervals that hold each point, the one that starts last, then ends first, then has the
  /// lowest row; or `npos`.
  template <class Points = braced, class... Out>
  requires detail::general_form<Points, K, row, Out...>
  auto innermost(Points&& points, Out&&... out) const {
    return this->template ask<query::find>(points)(out...);
  }

 private:
  friend detail::internals;
  explicit interval_index(detail::any_column_index untyped) : base(std::move(untyped)) {}
};

}  // namespace copse
