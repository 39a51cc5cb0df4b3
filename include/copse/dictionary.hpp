#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <copse/detail/any_dictionary.hpp>
#include <copse/detail/columns.hpp>
#include <copse/detail/untyped_keys.hpp>

namespace copse {

namespace detail {

template <class K>
concept dictionary_key = key<K> || std::same_as<K, std::string>;

template <class R, class K>
concept column_of_type = (std::same_as<K, std::string> && text_column<R>) ||
                         (key<K> && any_range<R, K>);

template <class K>
using braced_column = std::initializer_list<std::conditional_t<key<K>, K, std::string_view>>;

template <class Tuple, class... Ks>
inline constexpr bool has_columns = false;
template <class... Columns, class... Ks>
requires(sizeof...(Columns) ==
         sizeof...(Ks)) inline constexpr bool has_columns<std::tuple<Columns...>, Ks...> =
    (column_of_type<Columns, Ks> && ...);

/// The calls of a dictionary of those types, for keys of any that compare with them.
buffer insert_untyped(any_dictionary& dictionary, std::span<const key_type> types,
                      std::span<const column> key);
buffer find_untyped(const any_dictionary& dictionary, std::span<const key_type> types,
                    std::span<const column> key);

}  // namespace detail

/// Numbers keys from 0 on, by first appearance. A key has up to 16 columns, each of a key type or
/// `std::string`. Codes never change, and are ordinary keys and rows. Its memory follows the
/// distinct keys, not the rows that went through it. Holds up to 3 x 10^9 keys.
///
/// A call takes one column for each type, all of one length, or a tuple of them. Each may be on the
/// host, where it may be larger than the device. The codes are an `array` if the first column is on
/// the device, and a `std::vector` otherwise. Const calls are safe from many threads.
///
/// If a key has a `column`, its types need only compare with the dictionary's, and the codes are an
/// `array`. A key with a null gets `npos`. A new key that the types lack is a `usage_error`.
///
/// One without strings can be an argument of your own kernels: see <copse/device.h>.
template <detail::dictionary_key K, detail::dictionary_key... Rest>
class dictionary {
  static_assert(sizeof...(Rest) < detail::most_key_columns, "the key has too many columns");

 public:
  explicit dictionary(const copse::context& device) : inner_(device, types()) {}

  /// Each row's code. New keys get the codes from the old `size()` on. Blocks.
  /// If it throws, the dictionary is unchanged, or after a `device_error` may throw on further use.
  template <detail::column_of_type<K> First = detail::braced_column<K>>
  auto insert(First&& first, const detail::batch<Rest>&... rest) {
    return codes_for<First>(detail::batch<K>(first), rest...,
                            [&](const auto&... all) { inner_.insert(all...); });
  }
  template <class Tuple>
  requires detail::has_columns<std::remove_cvref_t<Tuple>, K, Rest...>
  auto insert(Tuple&& key) {
    return std::apply([&](auto&... columns) { return insert(columns...); }, key);
  }
  template <class... Parts>
  requires detail::some_untyped<Parts...> array<row> insert(Parts&&... key) {
    return detail::internals::make<array<row>>(
        detail::insert_untyped(inner_, types(), detail::columns_of(context(), key...)));
  }

  /// Each row's code, or `npos` if its key is absent.
  template <detail::column_of_type<K> First = detail::braced_column<K>>
  [[nodiscard]] auto find(First&& first, const detail::batch<Rest>&... rest) const {
    return codes_for<First>(detail::batch<K>(first), rest...,
                            [&](const auto&... all) { inner_.find(all...); });
  }
  template <class Tuple>
  requires detail::has_columns<std::remove_cvref_t<Tuple>, K, Rest...>
  [[nodiscard]] auto find(Tuple&& key) const {
    return std::apply([&](auto&... columns) { return find(columns...); }, key);
  }
  template <class... Parts>
  requires detail::some_untyped<Parts...>
  [[nodiscard]] array<row> find(Parts&&... key) const {
    return detail::internals::make<array<row>>(
        detail::find_untyped(inner_, types(), detail::columns_of(context(), key...)));
  }

  /// A copy of one column of the keys, by code, on the device: an `array` or `strings`. Floats come
  /// back as they are compared: -0.0 as 0.0, and every NaN as the same quiet NaN.
  template <std::size_t Column = 0>
  [[nodiscard]] auto keys() const {
    return detail::typed_copy<std::tuple_element_t<Column, std::tuple<K, Rest...>>>(
        inner_.keys(Column));
  }

  [[nodiscard]] std::size_t size() const noexcept { return inner_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The device memory held.
  [[nodiscard]] std::size_t bytes() const noexcept { return inner_.bytes(); }
  [[nodiscard]] const copse::context& context() const { return inner_.owner(); }

  /// Makes room for this many keys in all, but for the bytes of their strings.
  void reserve(std::size_t keys) { inner_.reserve(keys); }
  [[nodiscard]] dictionary clone() const { return dictionary(inner_.clone()); }
  /// Searches for every key, and throws `error` if an invariant is broken.
  void verify() const { inner_.verify(); }

  /// Writes the keys. An old file is replaced atomically, or else left whole.
  void save(const std::filesystem::path& path) const { inner_.save(path); }
  /// Throws `file_error` if the file is cut, damaged, foreign, newer or of other key types.
  [[nodiscard]] static dictionary load(const copse::context& device,
                                       const std::filesystem::path& path) {
    return dictionary(detail::any_dictionary::load(device, types(), path));
  }

 private:
  friend detail::internals;
  explicit dictionary(detail::any_dictionary untyped) : inner_(std::move(untyped)) {}
  [[nodiscard]] detail::argument as_argument() const { return inner_.as_argument(); }

  template <class T>
  static constexpr detail::key_type type_of() {
    return detail::key<T> ? detail::key_type_of<T>() : detail::key_type{detail::scalar::text};
  }
  static constexpr auto types() { return std::array{type_of<K>(), type_of<Rest>()...}; }

  template <class First, class Answer>
  [[nodiscard]] auto codes_for(const detail::batch<K>& first, const detail::batch<Rest>&... rest,
                               Answer answer) const {
    auto codes = detail::uninitialized_result<row, detail::device_resident<First>>(
        context(), first.get().size);
    answer(std::array{first.get(), rest.get()...}, detail::output_of<row>(codes));
    return codes;
  }

  detail::any_dictionary inner_;
};

}  // namespace copse
