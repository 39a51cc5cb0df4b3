#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <copse/array.hpp>
#include <copse/gather.hpp>
#include <copse/hash_table.hpp>

namespace copse {

/// Keys to values of any trivially copyable type: an editable index, whose rows are positions in an
/// array of values. Of equal keys, the first stays. Edits act as they do on `Index`.
/// A call for one key costs a trip to the device for its value, so prefer batches.
template <detail::key K, class V, class Index = hash_table<K>>
class map {
  static_assert(std::same_as<typename Index::key_type, K>, "the index must have the map's keys");

 public:
  using key_type = K;
  using mapped_type = V;

  explicit map(const copse::context& device) : index_(device), values_(device) {}
  map(const copse::context& device, const detail::batch<K>& keys, const detail::batch<V>& values)
      : index_(device, keys), values_(device) {
    check_sizes(keys.get(), values.get());
    values_.append(values);
  }

  /// For one key or each of a batch, its value, or `fallback` if it is absent.
  template <class Keys = detail::braced<K>>
  requires detail::calling_form<Keys, K, detail::query::find>
  [[nodiscard]] auto find(Keys&& keys, const V& fallback) const {
    if constexpr (detail::one_key<Keys, K>) {
      const row found = index_.find(keys);
      return found == npos ? fallback : detail::element_at(values_, found);
    } else {
      return gather(values_, index_.find(keys), fallback);
    }
  }

  template <class Keys = detail::braced<K>, class... Out>
  requires detail::calling_form<Keys, K, detail::query::contains, Out...>
  auto contains(Keys&& keys, Out&&... out) const {
    return index_.contains(keys, std::forward<Out>(out)...);
  }

  template <detail::single<K> Key = K>
  bool insert(Key key, const V& value) {
    const bool added =
        add({}, {&value, nullptr, 1}, [&](row first) { return index_.insert(key, first); });
    if (!added) {
      values_.resize(values_.size() - 1);
    }
    return added;
  }
  std::size_t insert(const detail::batch<K>& keys, const detail::batch<V>& values) {
    check_sizes(keys.get(), values.get());
    return add(keys.get(), values.get(),
               [&](row first) { return index_.insert(keys, rows_from(first)); });
  }

  template <detail::single<K> Key = K>
  bool insert_or_assign(Key key, const V& value) {
    return add({}, {&value, nullptr, 1},
               [&](row first) { return index_.insert_or_assign(key, first); });
  }
  std::size_t insert_or_assign(const detail::batch<K>& keys, const detail::batch<V>& values) {
    check_sizes(keys.get(), values.get());
    return add(keys.get(), values.get(),
               [&](row first) { return index_.insert_or_assign(keys, rows_from(first)); });
  }

  template <class Keys = detail::braced<K>>
  requires detail::calling_form<Keys, K, detail::query::find> std::size_t erase(Keys&& keys) {
    return index_.erase(keys);
  }

  [[nodiscard]] std::size_t size() const noexcept { return index_.size(); }
  [[nodiscard]] bool empty() const noexcept { return index_.empty(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return index_.bytes() + values_.bytes(); }
  /// Leaves out the values that were replaced or erased.
  [[nodiscard]] map clone() const {
    const entry_list<K> live = index_.entries();
    const copse::context& device = values_.context();
    // Every row has a value, so any will do for a fallback.
    return empty() ? map(device)
                   : map(Index(device, live.keys), gather(values_, array<row>(device, live.rows),
                                                          detail::element_at(values_, 0)));
  }

  void verify() const {
    index_.verify();
    for (const row position : index_.entries().rows) {
      if (position >= values_.size()) {
        throw error("map: row " + std::to_string(position) + " has no value");
      }
    }
  }

  /// The two halves, for other queries and for your own kernels: a key's value is
  /// `values()[index().find(key)]`. An insert may renumber the rows.
  [[nodiscard]] const Index& index() const noexcept { return index_; }
  [[nodiscard]] const array<V>& values() const noexcept { return values_; }

 private:
  /// So few dead values, in so few bytes, are not worth a rebuild. It also waits until they
  /// outnumber the live ones, so that it copies less than the edits before it did.
  static constexpr std::size_t tolerated_dead_values =
      std::min<std::size_t>(1024, (std::size_t{1} << 20) / sizeof(V));

  map(Index index, array<V> values) : index_(std::move(index)), values_(std::move(values)) {}

  static void check_sizes(detail::raw_column keys, detail::raw_column values) {
    if (keys.size != values.size) {
      throw usage_error("map: " + std::to_string(keys.size) + " keys came with " +
                        std::to_string(values.size) + " values; give one value for each key");
    }
  }

  [[nodiscard]] std::vector<row> rows_from(row first) const {
    std::vector<row> rows(values_.size() - first);
    std::iota(rows.begin(), rows.end(), first);
    return rows;
  }

  [[nodiscard]] bool is_own(detail::raw_column batch) const {
    return batch.device == &detail::internals::of(values_);
  }

  /// Appends the values, and takes them back if linking them to their keys fails.
  template <class Link>
  auto add(detail::raw_column keys, detail::raw_column values, Link link) {
    values_.resize(values_.size());  // Throws under a guard, before anything has changed.
    const std::size_t dead = values_.size() - size();
    const std::size_t most =
        std::min<std::size_t>(npos, values_.context().device().max_allocation / sizeof(V));
    const bool crowded = dead != 0 && values_.size() + values.size > most;
    if ((crowded || dead > size() + tolerated_dead_values) && !is_own(keys) && !is_own(values)) {
      *this = clone();
    }
    const std::size_t first = values_.size();
    detail::exact<row>(first + values.size, "map: the number of values");
    detail::internals::of(values_).append(values);
    try {
      return link(static_cast<row>(first));
    } catch (...) {
      values_.resize(first);
      throw;
    }
  }

  Index index_;
  array<V> values_;
};

}  // namespace copse
