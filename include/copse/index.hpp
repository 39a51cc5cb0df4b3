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
// A slice may stand for an array.
// An output has the batch's size and does not overlap it. A batch has exactly the key type. One
// integer of another type is accepted if the key type holds it, and is a usage_error otherwise.
// Const calls are safe from many threads; edits need exclusive access.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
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

/// `array_matches` if `OnDevice`, or else `matches`.
template <bool OnDevice>
[[nodiscard]] auto collect(const any_index& index, const typed_column& low,
                           const typed_column& high) {
  const planned_copies copies({.on_host = OnDevice ? 0 : sizeof(row)});
  match_buffers found = index.range(low, high);
  array_matches result{internals::make<array<std::uint64_t>>(std::move(found.offsets)),
                       internals::make<array<row>>(std::move(found.rows))};
  if constexpr (OnDevice) {
    return result;
  } else {
    return matches{result.offsets.to_vector(), result.rows.to_vector()};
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
  /// `matches` for host ranges, `array_matches` for arrays. Blocks. Each match gets a work-item.
  template <any_range<K> Low = std::initializer_list<K>, class High = std::initializer_list<K>>
  requires same_form<Low, High, K>
  [[nodiscard]] auto range(Low&& low, High&& high) const {
    return collect<device_range<Low, K>>(internals::of(*this), batch<K>(low).get(),
                                         batch<K>(high).get());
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

  /// The same, but a key that is present gets the new row.
  template <single<K> Key = K, integer Row>
  bool insert_or_assign(Key key, Row value) {
    return apply(edit::insert_or_assign, exact<K>(key), exact<row>(value, "row")) != 0;
  }
  std::size_t insert_or_assign(const batch<K>& keys, const batch<row>& rows) {
    return internals::of(*this).apply(edit::insert_or_assign, keys.get(), rows.get());
  }

  /// Removes a key, or a batch of keys. Gives how many entries went.
  template <class Keys = braced<K>>
  requires one_key<Keys, K> || any_range<Keys, K> std::size_t erase(Keys&& keys) {
    if constexpr (one_key<Keys, K>) {
      return apply(edit::erase, exact<K>(keys), 0);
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
