#pragma once

// What the indexes have in common. The classes here are their bases: use the members, but do not
// name the classes.
//
// Every query has these calling forms:
//   find(key)                   one answer, found on the host
//   find(host_range)            a std::vector; blocks
//   find(array)                 an array; only enqueues
//   find(host_range, host_out)  fills the output and gives an event; blocks
//   find(array, array_out)      fills the output and gives an event; only enqueues
//   find(column)                an array, for any type that compares with the keys
// A slice may stand for an array, and a pair is a tuple or a vector of two `column`s. A null is in
// no index, and a query for one finds nothing; its rank is `npos`.
// An output has the batch's size and does not overlap it. A typed batch has exactly the key type.
// One integer of another type is accepted if the key type holds it, and is a usage_error otherwise.
// Const calls are safe from many threads; edits need exclusive access.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>

#include <copse/array.hpp>
#include <copse/detail/any_index.hpp>
#include <copse/detail/calling_forms.hpp>
#include <copse/detail/planned_copies.hpp>
#include <copse/key.hpp>
#include <copse/results.hpp>

namespace copse {

/// `matches` for a batch in an `array`.
struct array_matches {
  array<std::uint64_t> offsets;
  array<row> rows;
};

/// `entry_list` on the device.
template <class K>
struct array_entry_list {
  array<K> keys;
  array<row> rows;
};

namespace detail {

/// These three are the calls of `any_index` for keys of any types. A new key that `type` lacks is a
/// `usage_error`.
any_index index_untyped(const index_descriptor& kind, key_type type, std::span<const column> keys,
                        const std::optional<column>& rows);
match_buffers range_untyped(const any_index& index, std::span<const column> low,
                            std::span<const column> high);
std::size_t edit_untyped(any_index& index, edit change, std::span<const column> keys,
                         const std::optional<column>& rows);

/// Keys and their rows, of which one at least has a `column`.
template <class Keys, class Rows>
concept untyped_entries = either_key<Keys> && row_source<Rows> &&
    (untyped_key<Keys> || untyped_column<Rows>);

/// What `list` finds, as `array_matches` if `OnDevice`, or else as `matches`.
template <bool OnDevice, class List>
[[nodiscard]] auto delivered_matches(List list) {
  const planned_copies copies({.on_host = OnDevice ? 0 : sizeof(row)});
  match_buffers found = list();
  array_matches result{internals::make<array<std::uint64_t>>(std::move(found.offsets)),
                       internals::make<array<row>>(std::move(found.rows))};
  if constexpr (OnDevice) {
    return result;
  } else {
    return matches{result.offsets.to_vector(), result.rows.to_vector()};
  }
}

template <bool OnDevice>
[[nodiscard]] auto collect(const any_index& index, const typed_column& low,
                           const typed_column& high) {
  return delivered_matches<OnDevice>([&] { return index.range(low, high); });
}

[[nodiscard]] inline array_matches collect(const any_index& index, std::span<const column> low,
                                           std::span<const column> high) {
  return delivered_matches<true>([&] { return range_untyped(index, low, high); });
}

/// Every calling form of `range` and `overlaps`.
template <class K, class Low, class High>
[[nodiscard]] auto collect_between(const any_index& index, Low& low, High& high) {
  if constexpr (untyped_key<Low&>) {
    return collect(index, columns_of(index.owner(), low), columns_of(index.owner(), high));
  } else {
    return collect<device_range<Low, K>>(index, batch<K>(low).get(), batch<K>(high).get());
  }
}

/// The members of every index. `Index` is the container itself.
template <class Index, key K, const index_descriptor& Kind>
class basic_index {
 public:
  using key_type = K;

  /// From keys in any order, in a host range, a braced list or an `array`. Key `i` gets row `i`,
  /// or `rows[i]`, which may not be `npos`. Holds up to 2^32 - 2 entries.
  basic_index(const copse::context& device, const batch<K>& keys)
      : inner_(device, Kind, keys.get(), std::nullopt) {}
  basic_index(const copse::context& device, const batch<K>& keys, const batch<row>& rows)
      : inner_(device, Kind, keys.get(), rows.get()) {}
  /// From `column`s of any types that compare with `K`. Rows with a null key are left out, and a
  /// key that `K` lacks is a `usage_error`.
  template <untyped_key Keys>
  basic_index(const copse::context& device, Keys&& keys)
      : inner_(index_untyped(Kind, key_type_of<K>(), columns_of(device, keys), std::nullopt)) {}
  template <class Keys, class Rows = std::initializer_list<row>>
  requires untyped_entries<Keys, Rows> basic_index(const copse::context& device, Keys&& keys,
                                                   Rows&& rows)
      : inner_(index_untyped(Kind, key_type_of<K>(), columns_of(device, keys),
                             as_column(device, rows))) {}
  explicit basic_index(any_index index) : inner_(std::move(index)) {}

  /// For each query, the row of the first equal key, or `npos`.
  template <class Keys = braced<K>, class... Out>
  requires calling_form<Keys, K, query::find, Out...>
  auto find(Keys&& keys, Out&&... out) const { return ask<K, query::find>(inner_, keys)(out...); }

  /// For each query, `std::uint8_t` 1 if an equal key is present, or 0.
  template <class Keys = braced<K>, class... Out>
  requires calling_form<Keys, K, query::contains, Out...>
  auto contains(Keys&& keys, Out&&... out) const {
    return ask<K, query::contains>(inner_, keys)(out...);
  }

  [[nodiscard]] std::size_t size() const noexcept { return inner_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The device memory held.
  [[nodiscard]] std::size_t bytes() const noexcept { return inner_.bytes(); }
  [[nodiscard]] const copse::context& context() const { return inner_.owner(); }

  /// Reads the whole index on the host, and throws `error` if an invariant is broken.
  void verify() const { inner_.verify(); }

  /// The keys and rows, on the host and in key order.
  [[nodiscard]] entry_list<K> entries() const {
    entry_list<K> result{host_result<K>(context(), size()), host_result<row>(context(), size())};
    inner_.copy_entries(result.keys.data(), result.rows.data());
    return result;
  }

  /// The same as arrays. Nothing passes through the host.
  [[nodiscard]] array_entry_list<K> device_entries() const {
    entry_buffers listed = inner_.device_entries();
    return {internals::make<array<K>>(std::move(listed.keys)),
            internals::make<array<row>>(std::move(listed.rows))};
  }

  [[nodiscard]] Index clone() const { return Index(inner_.clone()); }

  /// Writes the entries. An old file is replaced atomically, or else left whole.
  void save(const std::filesystem::path& path) const { inner_.save(path); }

  /// Reads a file that any index of this key type saved, by this container's rule for equal keys.
  /// Throws `file_error` if it is cut, damaged, foreign, newer or of another key type.
  [[nodiscard]] static Index load(const copse::context& device, const std::filesystem::path& path) {
    return Index(any_index::load(device, Kind, key_type_of<K>(), path));
  }

 private:
  friend internals;
  [[nodiscard]] argument as_argument() const { return inner_.as_argument(); }

  any_index inner_;
};

/// The queries of an index that keeps its keys in order.
template <class Base, class K = typename Base::key_type>
class ordered_index : public Base {
 public:
  using Base::Base;

  /// For each query, the row of the last entry whose key is not greater, or `npos`.
  template <class Keys = braced<K>, class... Out>
  requires calling_form<Keys, K, query::floor, Out...>
  auto floor(Keys&& keys, Out&&... out) const {
    return ask<K, query::floor>(internals::of(*this), keys)(out...);
  }

  /// For each query, the row of the first entry whose key is not less, or `npos`.
  template <class Keys = braced<K>, class... Out>
  requires calling_form<Keys, K, query::ceiling, Out...>
  auto ceiling(Keys&& keys, Out&&... out) const {
    return ask<K, query::ceiling>(internals::of(*this), keys)(out...);
  }

  /// For each pair of bounds, the number of entries with `low <= key <= high`.
  /// Costs two searches, whatever the number.
  template <class Low = braced<K>, class High = braced<K>, class... Out>
  requires calling_form<Low, K, query::count_range, Out...> && same_form<Low, High, K>
  auto count_range(Low&& low, High&& high, Out&&... out) const {
    return ask<K, query::count_range>(internals::of(*this), low, high)(out...);
  }

  /// For each pair of bounds, the rows of all entries with `low <= key <= high`, in key order:
  /// `matches` for host ranges, `array_matches` for others. Blocks. Each match gets a work-item.
  template <key_batch<K> Low = std::initializer_list<K>, class High = std::initializer_list<K>>
  requires same_form<Low, High, K>
  [[nodiscard]] auto range(Low&& low, High&& high) const {
    return collect_between<K>(internals::of(*this), low, high);
  }
};

/// The edits of an index whose keys are distinct. A batch acts as if applied one by one, in order.
/// An edit that runs out of memory changes nothing. After a `device_error` in an edit, the index
/// is either unchanged or throws on further use.
template <class Base, class K = typename Base::key_type>
class editable_index : public Base {
 public:
  using Base::Base;
  explicit editable_index(const copse::context& device)
      : Base(device, std::initializer_list<K>{}) {}

  /// Adds the key unless it is present. Gives whether it was new; a batch, how many were.
  template <single<K> Key = K, integer Row>
  bool insert(Key key, Row value) {
    return apply(edit::insert, exact<K>(key), exact<row>(value, "row")) != 0;
  }
  std::size_t insert(const batch<K>& keys, const batch<row>& rows) {
    return internals::of(*this).apply(edit::insert, keys.get(), rows.get());
  }
  template <class Keys, class Rows = std::initializer_list<row>>
  requires untyped_entries<Keys, Rows> std::size_t insert(Keys&& keys, Rows&& rows) {
    return edit_untyped(internals::of(*this), edit::insert, columns_of(this->context(), keys),
                        as_column(this->context(), rows));
  }

  /// The same, but a key that is present gets the new row.
  template <single<K> Key = K, integer Row>
  bool insert_or_assign(Key key, Row value) {
    return apply(edit::insert_or_assign, exact<K>(key), exact<row>(value, "row")) != 0;
  }
  std::size_t insert_or_assign(const batch<K>& keys, const batch<row>& rows) {
    return internals::of(*this).apply(edit::insert_or_assign, keys.get(), rows.get());
  }
  template <class Keys, class Rows = std::initializer_list<row>>
  requires untyped_entries<Keys, Rows> std::size_t insert_or_assign(Keys&& keys, Rows&& rows) {
    return edit_untyped(internals::of(*this), edit::insert_or_assign,
                        columns_of(this->context(), keys), as_column(this->context(), rows));
  }

  /// Removes a key, or a batch of keys. Gives how many entries went.
  template <class Keys = braced<K>>
  requires one_key<Keys, K> || key_batch<Keys, K> std::size_t erase(Keys&& keys) {
    if constexpr (one_key<Keys, K>) {
      return apply(edit::erase, exact<K>(keys), 0);
    } else if constexpr (untyped_key<Keys>) {
      return edit_untyped(internals::of(*this), edit::erase, columns_of(this->context(), keys), {});
    } else {
      return internals::of(*this).apply(edit::erase, batch<K>(keys).get(), {});
    }
  }

 private:
  std::size_t apply(edit change, const K& key, row value) {
    return internals::of(*this).apply_one(change, &key, value);
  }
};

}  // namespace detail
}  // namespace copse
