#pragma once

#include <concepts>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <copse/detail/general_index.hpp>
#include <copse/index.hpp>

namespace copse {

namespace detail {
extern const index_descriptor sorted_index_descriptor;
extern const index_descriptor compact_index_descriptor;
}  // namespace detail

struct sorted_index_options {
  /// Slower, but takes under 20% more memory than the keys and rows, in place of up to 20 bytes
  /// a key.
  bool compact = false;
};

namespace detail {

inline const index_descriptor& layout_for(sorted_index_options options) {
  return options.compact ? compact_index_descriptor : sorted_index_descriptor;
}

}  // namespace detail

/// The fastest ordered search, over keys that do not change. Equal keys all stay, in input order.
/// On smooth keys a search reads one bucket; on any keys, at most a few and then one node per level
/// of a tree. Keys that arrive sorted store no rows. It inherits its other members from
/// <copse/index.hpp>.
template <detail::ordered_key K>
class sorted_index : public detail::ordered_index<
                         detail::basic_index<sorted_index<K>, K, detail::sorted_index_descriptor>> {
  using base = typename sorted_index::ordered_index;
  using query = detail::query;

 public:
  using base::base;

  // A template, so that a braced list of one row is not taken for options.
  template <std::same_as<sorted_index_options> Options = sorted_index_options>
  sorted_index(const copse::context& device, const detail::batch<K>& keys, Options options)
      : base(detail::any_index(device, detail::layout_for(options), keys.get(), {})) {}
  sorted_index(const copse::context& device, const detail::batch<K>& keys,
               const detail::batch<row>& rows, sorted_index_options options)
      : base(detail::any_index(device, detail::layout_for(options), keys.get(), rows.get())) {}
  template <detail::untyped_key Keys,
            std::same_as<sorted_index_options> Options = sorted_index_options>
  sorted_index(const copse::context& device, Keys&& keys, Options options)
      : base(detail::index_untyped(detail::layout_for(options), detail::key_type_of<K>(),
                                   detail::columns_of(device, keys), {})) {}
  template <class Keys, class Rows = std::initializer_list<row>>
  requires detail::untyped_entries<Keys, Rows> sorted_index(const copse::context& device,
                                                            Keys&& keys, Rows&& rows,
                                                            sorted_index_options options)
      : base(detail::index_untyped(detail::layout_for(options), detail::key_type_of<K>(),
                                   detail::columns_of(device, keys),
                                   detail::as_column(device, rows))) {}

  [[nodiscard]] static sorted_index load(const copse::context& device,
                                         const std::filesystem::path& path,
                                         sorted_index_options options = {}) {
    return sorted_index(detail::any_index::load(device, detail::layout_for(options),
                                                detail::key_type_of<K>(), path));
  }

  /// For each query, the number of keys that are less.
  template <class Keys = detail::braced<K>, class... Out>
  requires detail::calling_form<Keys, K, query::lower_bound, Out...>
  auto lower_bound(Keys&& keys, Out&&... out) const {
    return detail::ask<K, query::lower_bound>(detail::internals::of(*this), keys)(out...);
  }

  /// For each query, the number of keys that are not greater.
  template <class Keys = detail::braced<K>, class... Out>
  requires detail::calling_form<Keys, K, query::upper_bound, Out...>
  auto upper_bound(Keys&& keys, Out&&... out) const {
    return detail::ask<K, query::upper_bound>(detail::internals::of(*this), keys)(out...);
  }

  /// For each query, the number of equal keys.
  template <class Keys = detail::braced<K>, class... Out>
  requires detail::calling_form<Keys, K, query::count, Out...>
  auto count(Keys&& keys, Out&&... out) const {
    return detail::ask<K, query::count>(detail::internals::of(*this), keys)(out...);
  }

  /// For each query, the rows of all equal keys, in input order: `range(keys, keys)`.
  template <detail::key_batch<K> Keys = std::initializer_list<K>>
  [[nodiscard]] auto find_all(Keys&& keys) const {
    const detail::any_index& index = detail::internals::of(*this);
    if constexpr (detail::untyped_key<Keys>) {
      const std::vector<column> wanted = detail::columns_of(index.owner(), keys);
      return detail::collect(index, wanted, wanted);
    } else {
      const detail::batch<K> wanted(keys);
      return detail::collect<detail::device_range<Keys, K>>(index, wanted.get(), wanted.get());
    }
  }
};

/// The entries of a `sorted_index<std::string>`, on the device.
template <>
struct array_entry_list<std::string> {
  strings keys;
  array<row> rows;
};

/// The entries of a `sorted_index<column>`, on the device. `keys` are the columns of the key.
template <>
struct array_entry_list<column> {
  std::vector<column> keys;
  array<row> rows;
};

/// `sorted_index<std::string>` has strings for keys, in the order of their bytes. The key of a
/// `sorted_index<column>` is up to 16 columns of any types, ordered by the first, then by the
/// second, and so on. An ordered category goes by its categories. Rows with a null are left out.
///
/// The queries answer as those of any `sorted_index`, and a key that is absent has its true place
/// in the order. A batch is a host range, `strings` or a `column`; for `sorted_index<column>` also
/// an `array`, a tuple of any of these, or a range of `column`s. The answers are on the device if
/// the batch has a `column` or its first column is there. One string is a query too, but costs as
/// much as a short batch.
template <detail::general_key K>
class sorted_index<K> : public detail::general_index<sorted_index<K>, K> {
  using base = detail::general_index<sorted_index<K>, K>;
  using query = detail::query;
  using braced = detail::braced_strings;
  static constexpr detail::allowed_keys allowed = detail::keys_allowed_by<K>;

 public:
  /// From keys in any order. Key `i` gets row `i`, or `rows[i]`. Holds up to 2^32 - 2 entries. A
  /// column of strings may have up to 2^31 - 1 distinct values.
  template <detail::general_batch<K> Keys = braced,
            std::same_as<sorted_index_options> Options = sorted_index_options>
  sorted_index(const copse::context& device, Keys&& keys, Options options)
      : base({detail::layout_for(options), allowed, detail::columns_of(device, keys),
              std::nullopt}) {}
  template <detail::general_batch<K> Keys = braced>
  sorted_index(const copse::context& device, Keys&& keys)
      : sorted_index(device, keys, sorted_index_options{}) {}
  template <detail::general_batch<K> Keys = braced,
            detail::row_source Rows = std::initializer_list<row>>
  sorted_index(const copse::context& device, Keys&& keys, Rows&& rows, sorted_index_options options)
      : base({detail::layout_for(options), allowed, detail::columns_of(device, keys),
              detail::as_column(device, rows)}) {}
  template <detail::general_batch<K> Keys = braced>
  sorted_index(const copse::context& device, Keys&& keys, const detail::batch<row>& rows)
      : base({detail::sorted_index_descriptor, allowed, detail::columns_of(device, keys),
              detail::shown_column(device, rows.get(), nullptr)}) {}
  template <detail::general_batch<K> Keys = braced, detail::untyped_column Rows>
  sorted_index(const copse::context& device, Keys&& keys, Rows&& rows)
      : sorted_index(device, keys, rows, sorted_index_options{}) {}

  /// Reads a file that any index saved. Throws `file_error` if it is cut, damaged, foreign or
  /// newer, or if `K` is `std::string` and its keys are not.
  [[nodiscard]] static sorted_index load(const copse::context& device,
                                         const std::filesystem::path& path,
                                         sorted_index_options options = {}) {
    return sorted_index(
        detail::any_column_index::load(device, &detail::layout_for(options), allowed, path));
  }

  /// For each query, the row of the first equal key, or `npos`.
  template <class Keys = braced, class... Out>
  requires detail::general_form<Keys, K, row, Out...>
  auto find(Keys&& keys, Out&&... out) const {
    return this->template ask<query::find>(keys)(out...);
  }

  /// For each query, `std::uint8_t` 1 if an equal key is present, or 0.
  template <class Keys = braced, class... Out>
  requires detail::general_form<Keys, K, std::uint8_t, Out...>
  auto contains(Keys&& keys, Out&&... out) const {
    return this->template ask<query::contains>(keys)(out...);
  }

  /// For each query, the row of the last entry whose key is not greater, or `npos`.
  template <class Keys = braced, class... Out>
  requires detail::general_form<Keys, K, row, Out...>
  auto floor(Keys&& keys, Out&&... out) const {
    return this->template ask<query::floor>(keys)(out...);
  }

  /// For each query, the row of the first entry whose key is not less, or `npos`.
  template <class Keys = braced, class... Out>
  requires detail::general_form<Keys, K, row, Out...>
  auto ceiling(Keys&& keys, Out&&... out) const {
    return this->template ask<query::ceiling>(keys)(out...);
  }

  /// For each query, the number of keys that are less.
  template <class Keys = braced, class... Out>
  requires detail::general_form<Keys, K, row, Out...>
  auto lower_bound(Keys&& keys, Out&&... out) const {
    return this->template ask<query::lower_bound>(keys)(out...);
  }

  /// For each query, the number of keys that are not greater.
  template <class Keys = braced, class... Out>
  requires detail::general_form<Keys, K, row, Out...>
  auto upper_bound(Keys&& keys, Out&&... out) const {
    return this->template ask<query::upper_bound>(keys)(out...);
  }

  /// For each query, the number of equal keys.
  template <class Keys = braced, class... Out>
  requires detail::general_form<Keys, K, row, Out...>
  auto count(Keys&& keys, Out&&... out) const {
    return this->template ask<query::count>(keys)(out...);
  }

  /// For each pair of bounds, the number of entries with `low <= key <= high`.
  template <class Low = braced, class High = braced, class... Out>
  requires detail::general_form<Low, K, row, Out...> && detail::general_form<High, K, row, Out...>
  auto count_range(Low&& low, High&& high, Out&&... out) const {
    return this->template ask<query::count_range>(low, high)(out...);
  }

  /// The rows of those entries, in key order: `matches`, or on the device `array_matches`. Blocks.
  template <detail::general_batch<K> Low = braced, detail::general_batch<K> High = braced>
  [[nodiscard]] auto range(Low&& low, High&& high) const {
    return this->list(low, high);
  }

  /// For each query, the rows of all equal keys, in input order.
  template <detail::general_batch<K> Keys = braced>
  [[nodiscard]] auto find_all(Keys&& keys) const {
    return detail::delivered_matches<detail::answers_on_device<Keys>>(
        [&] { return this->inner_.list_equal(this->columns_in(keys)); });
  }

  /// For each prefix, the number of keys that start with it. Costs two searches. It is a
  /// `type_error` unless the key is one column of strings or bytes, in their own order.
  template <class Prefixes = braced, class... Out>
  requires detail::general_form<Prefixes, K, row, Out...>
  auto count_prefix(Prefixes&& prefixes, Out&&... out) const {
    return this->template ask<row>(
        [this](const auto&... given) { return this->inner_.count_prefix(given...); },
        prefixes)(out...);
  }

  /// The rows of those keys, in key order, as `range` gives them.
  template <detail::general_batch<K> Prefixes = braced>
  [[nodiscard]] auto with_prefix(Prefixes&& prefixes) const {
    return detail::delivered_matches<detail::answers_on_device<Prefixes>>(
        [&] { return this->inner_.with_prefix(this->columns_in(prefixes)); });
  }

  /// The keys and rows in key order, on the device. A category comes as its values.
  [[nodiscard]] array_entry_list<K> device_entries() const {
    auto [keys, rows] = this->inner_.entries();
    auto numbers = detail::internals::make<array<row>>(std::move(rows));
    if constexpr (std::same_as<K, column>) {
      return {std::move(keys), std::move(numbers)};
    } else {
      return {detail::typed_copy<K>(detail::copy_of_strings(keys.front())), std::move(numbers)};
    }
  }

  /// The same with the rows, and keys that are `std::string`s, on the host.
  [[nodiscard]] entry_list<K> entries() const {
    const array_entry_list<K> listed = device_entries();
    if constexpr (std::same_as<K, column>) {
      return {listed.keys, listed.rows.to_vector()};
    } else {
      return {listed.keys.to_vector(), listed.rows.to_vector()};
    }
  }

 private:
  friend detail::internals;
  explicit sorted_index(detail::any_column_index untyped) : base(std::move(untyped)) {}
};

}  // namespace copse
