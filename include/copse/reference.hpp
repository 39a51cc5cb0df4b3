#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <string>
#include <type_traits>
#include <vector>

#include <copse/detail/exact.hpp>
#include <copse/error.hpp>
#include <copse/key.hpp>
#include <copse/results.hpp>

namespace copse {

/// The oracle: answers as `sorted_index` does, by the standard library alone, on one core.
/// Each query takes one key and gives one answer, or a host range and gives a `std::vector`.
template <detail::key K>
class reference {
  template <class R, class T>
  static constexpr bool range_of = requires {
    requires detail::same_element<std::ranges::range_value_t<R>, T>;
  };
  template <class Keys>
  static constexpr bool accepts = range_of<Keys, K> || detail::single<std::remove_cvref_t<Keys>, K>;

 public:
  using key_type = K;

  /// Key `i` gets row `i`, or `rows[i]`.
  template <class Keys = std::initializer_list<K>>
  requires range_of<Keys, K>
  explicit reference(Keys&& keys) {  // NOLINT(bugprone-forwarding-reference-overload)
    for (const K key : keys) {
      entries_.push_back({key, static_cast<row>(entries_.size())});
    }
    std::stable_sort(entries_.begin(), entries_.end(),
                     [](const entry& a, const entry& b) { return less(a.key, b.key); });
  }
  template <class Keys = std::initializer_list<K>, class Rows = std::initializer_list<row>>
  requires range_of<Keys, K> && range_of<Rows, row> reference(Keys&& keys, Rows&& rows)
      : reference(keys) {
    const std::vector<row> given = each<row>(rows, [](row value) { return value; });
    if (given.size() != size() || std::count(given.begin(), given.end(), npos) != 0) {
      throw usage_error("reference: each key needs one row, and npos is not a row");
    }
    for (entry& item : entries_) {
      item.value = given[item.value];
    }
  }

  /// Keeps only the first of equal keys, as the editable indexes do.
  [[nodiscard]] reference distinct() const {
    reference result = *this;
    auto& kept = result.entries_;
    kept.erase(std::unique(kept.begin(), kept.end(),
                           [](const entry& a, const entry& b) { return !less(a.key, b.key); }),
               kept.end());
    return result;
  }

  template <class Keys = detail::braced<K>>
  requires accepts<Keys>
  [[nodiscard]] auto find(Keys&& keys) const {
    return each<K>(keys, [&](K key) { return first_equal(key); });
  }
  template <class Keys = detail::braced<K>>
  requires accepts<Keys>
  [[nodiscard]] auto contains(Keys&& keys) const {
    return each<K>(keys,
                   [&](K key) { return static_cast<std::uint8_t>(first_equal(key) != npos); });
  }
  template <class Keys = detail::braced<K>>
  requires accepts<Keys>
  [[nodiscard]] auto floor(Keys&& keys) const {
    return each<K>(keys, [&](K key) { return row_at(upper(key) - 1); });
  }
  template <class Keys = detail::braced<K>>
  requires accepts<Keys>
  [[nodiscard]] auto ceiling(Keys&& keys) const {
    return each<K>(keys, [&](K key) { return row_at(lower(key)); });
  }
  template <class Keys = detail::braced<K>>
  requires accepts<Keys>
  [[nodiscard]] auto lower_bound(Keys&& keys) const {
    return each<K>(keys, [&](K key) { return lower(key); });
  }
  template <class Keys = detail::braced<K>>
  requires accepts<Keys>
  [[nodiscard]] auto upper_bound(Keys&& keys) const {
    return each<K>(keys, [&](K key) { return upper(key); });
  }
  template <class Keys = detail::braced<K>>
  requires accepts<Keys>
  [[nodiscard]] auto count(Keys&& keys) const {
    return each<K>(keys, [&](K key) { return upper(key) - lower(key); });
  }

  template <class Low = detail::braced<K>, class High = detail::braced<K>>
  requires accepts<Low> && accepts<High> &&(range_of<Low, K> == range_of<High, K>)
      [[nodiscard]] auto count_range(Low&& low, High&& high) const {
    return between(lower_bound(low), upper_bound(high));
  }

  template <class Low = std::initializer_list<K>, class High = std::initializer_list<K>>
  requires range_of<Low, K> && range_of<High, K>
  [[nodiscard]] matches range(Low&& low, High&& high) const {
    const auto firsts = lower_bound(low);
    const auto counts = between(firsts, upper_bound(high));
    matches result{{0}, {}};
    for (std::size_t i = 0; i < firsts.size(); ++i) {
      for (std::uint32_t step = 0; step < counts[i]; ++step) {
        result.rows.push_back(row_at(firsts[i] + step));
      }
      result.offsets.push_back(result.rows.size());
    }
    return result;
  }

  template <class Keys = std::initializer_list<K>>
  requires range_of<Keys, K>
  [[nodiscard]] matches find_all(Keys&& keys) const {
    const std::vector<K> wanted = each<K>(keys, [](K key) { return key; });
    return range(wanted, wanted);
  }

  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }

  /// The keys, just as they were given, and their rows, in key order.
  [[nodiscard]] entry_list<K> entries() const {
    entry_list<K> result;
    for (const entry& item : entries_) {
      result.keys.push_back(item.key);
      result.rows.push_back(item.value);
    }
    return result;
  }

 private:
  struct entry {
    K key;
    row value;
  };

  template <class T>
  static bool less(T a, T b) {
    if constexpr (detail::is_pair<T>) {
      return less(a.first, b.first) || (!less(b.first, a.first) && less(a.second, b.second));
    } else if constexpr (std::floating_point<T>) {
      return a < b || (std::isnan(b) && !std::isnan(a));
    } else {
      return a < b;
    }
  }

  template <class T, class Items, class Function>
  static auto each(Items& items, Function function) {
    if constexpr (range_of<Items&, T>) {
      std::vector<std::invoke_result_t<Function, T>> results;
      for (const T item : items) {
        results.push_back(function(item));  // NOLINT(performance-inefficient-vector-operation)
      }
      return results;
    } else {
      return function(detail::exact<T>(items));
    }
  }

  static std::uint32_t between(std::uint32_t first, std::uint32_t end) {
    return std::max(first, end) - first;
  }

  static std::vector<std::uint32_t> between(const std::vector<std::uint32_t>& firsts,
                                            std::vector<std::uint32_t> ends) {
    if (firsts.size() != ends.size()) {
      throw usage_error("reference: " + std::to_string(firsts.size()) + " low bounds came with " +
                        std::to_string(ends.size()) + " high bounds");
    }
    for (std::size_t i = 0; i < ends.size(); ++i) {
      ends[i] = between(firsts[i], ends[i]);
    }
    return ends;
  }

  template <class Before>
  [[nodiscard]] std::uint32_t leading(Before before) const {
    const auto end = std::partition_point(entries_.begin(), entries_.end(), before);
    return static_cast<std::uint32_t>(end - entries_.begin());
  }
  [[nodiscard]] std::uint32_t lower(K key) const {
    return leading([&](const entry& item) { return less(item.key, key); });
  }
  [[nodiscard]] std::uint32_t upper(K key) const {
    return leading([&](const entry& item) { return !less(key, item.key); });
  }
  [[nodiscard]] row row_at(std::uint32_t rank) const {
    return rank < size() ? entries_[rank].value : npos;
  }
  [[nodiscard]] row first_equal(K key) const {
    const std::uint32_t rank = lower(key);
    return rank < size() && !less(key, entries_[rank].key) ? entries_[rank].value : npos;
  }

  std::vector<entry> entries_;
};

}  // namespace copse
