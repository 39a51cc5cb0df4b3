#pragma once

#include <concepts>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <vector>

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

/// The fastest ordered search, over keys that do not change. Equal keys all stay, in input order.
/// On smooth keys a search reads one bucket; on any keys, at most a few and then one node per level
/// of a tree. Keys that arrive sorted store no rows. Its other members are in <copse/index.hpp>.
template <detail::key K>
class sorted_index : public detail::ordered_index<
                         detail::basic_index<sorted_index<K>, K, detail::sorted_index_descriptor>> {
  using base = typename sorted_index::ordered_index;
  using query = detail::query;

 public:
  using base::base;

  // A template, so that a braced list of one row is not taken for options.
  template <std::same_as<sorted_index_options> Options = sorted_index_options>
  sorted_index(const copse::context& device, const detail::batch<K>& keys, Options options)
      : base(detail::any_index(device, kind(options), keys.get(), {})) {}
  sorted_index(const copse::context& device, const detail::batch<K>& keys,
               const detail::batch<row>& rows, sorted_index_options options)
      : base(detail::any_index(device, kind(options), keys.get(), rows.get())) {}
  template <detail::untyped_key Keys,
            std::same_as<sorted_index_options> Options = sorted_index_options>
  sorted_index(const copse::context& device, Keys&& keys, Options options)
      : base(detail::index_untyped(kind(options), detail::key_type_of<K>(),
                                   detail::columns_of(device, keys), {})) {}
  template <class Keys, class Rows = std::initializer_list<row>>
  requires detail::untyped_entries<Keys, Rows> sorted_index(const copse::context& device,
                                                            Keys&& keys, Rows&& rows,
                                                            sorted_index_options options)
      : base(detail::index_untyped(kind(options), detail::key_type_of<K>(),
                                   detail::columns_of(device, keys),
                                   detail::as_column(device, rows))) {}

  [[nodiscard]] static sorted_index load(const copse::context& device,
                                         const std::filesystem::path& path,
                                         sorted_index_options options = {}) {
    return sorted_index(
        detail::any_index::load(device, kind(options), detail::key_type_of<K>(), path));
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

 private:
  static const detail::index_descriptor& kind(sorted_index_options options) {
    return options.compact ? detail::compact_index_descriptor : detail::sorted_index_descriptor;
  }
};

}  // namespace copse
