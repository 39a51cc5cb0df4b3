#pragma once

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
      return found == npos ? fallback : V(values_.read(found, 1)[0]);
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
    return !index_.contains(key) && insert_or_assign(key, value);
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
  [[nodiscard]] map clone() const { return map(index_.clone(), values_.clone()); }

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
  /// So few dead values are not worth a rebuild.
  static constexpr std::size_t tolerated_dead_values = 1024;

  map(Index index, array<V> values) : index_(std::move(index)), values_(std::move(values)) {}

  static void check_sizes(detail::column keys, detail::column values) {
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

  [[nodiscard]] bool is_own(detail::column batch) const {
    return batch.device == &detail::internals::of(values_);
  }

  /// Values come first: if linking them fails, they are merely dead.
  template <class Link>
  auto add(detail::column keys, detail::column values, Link link) {
    if (values_.size() > 2 * size() + tolerated_dead_values && !is_own(keys) && !is_own(values)) {
      detail::internals::of(values_).resize(values_.size());  // Throws under a guard.
      drop_dead_values();
    }
    const row end = detail::exact<row>(values_.size() + values.size, "map: the number of values");
    detail::internals::of(values_).append(values);
    return link(static_cast<row>(end - values.size));
  }

  void drop_dead_values() {
    const entry_list<K> live = index_.entries();
    const array<row> rows(values_.context(), live.rows);
    const V unused = values_.read(0, 1)[0];
    *this = map(Index(values_.context(), live.keys), gather(values_, rows, unused));
  }

  Index index_;
  array<V> values_;
};

}  // namespace copse
