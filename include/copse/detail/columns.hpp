#pragma once

// What may stand for a column or a key, and how it reaches the core.

#include <array>
#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <copse/detail/any_dictionary.hpp>
#include <copse/detail/batch.hpp>
#include <copse/strings.hpp>

namespace copse::detail {

template <class R>
concept device_text = std::same_as<std::remove_cvref_t<R>, strings>;

template <class R>
concept text_column = device_text<R> || host_text<R>;

template <class R>
concept device_resident = device_text<R> || device_range<R, element_t<R>>;

template <class R>
concept number_range = key_type_of<element_t<R>>()
.first != scalar::none && !is_pair<element_t<R>>;

template <class R>
concept key_range = is_pair<element_t<R>> ||(number_range<R> && sizeof(element_t<R>) >= 4);

template <class R>
concept key_column = text_column<R> || key_range<R>;

template <class Key>
inline constexpr bool is_key_tuple = false;
template <class... Columns>
inline constexpr bool is_key_tuple<std::tuple<Columns...>> = sizeof...(Columns) >= 1 &&
                                                             sizeof...(Columns) <= most_key_columns
                                                             && (key_column<Columns> && ...);

template <class Key>
concept any_key = key_column<Key> || is_key_tuple<std::remove_cvref_t<Key>>;

template <key_column Column>
constexpr key_type column_type() {
  if constexpr (text_column<Column>) {
    return {scalar::text};
  } else {
    return key_type_of<element_t<Column>>();
  }
}

template <key_type... Types>
struct type_list {};

template <class Key>
struct key_signature : std::type_identity<type_list<column_type<Key&>()>> {};
template <class... Columns>
struct key_signature<std::tuple<Columns...>>
    : std::type_identity<type_list<column_type<Columns&>()...>> {};

/// A key whose columns have the types of the other's, wherever they lie.
template <class Key, class Other>
concept same_key =
    any_key<Key> && std::same_as < typename key_signature<std::remove_cvref_t<Key>>::type,
typename key_signature<std::remove_cvref_t<Other>>::type > ;

/// A parameter that takes `strings`, or a host range or a braced list of strings, which it packs.
template <>
class batch<std::string> {
 public:
  batch(const strings& texts)
      : column_{{nullptr, &internals::of(texts.offsets()), texts.size()},
                {scalar::text},
                batch<std::uint8_t>(texts.characters()).get()} {}
  batch(std::initializer_list<std::string_view> texts) : copy_(texts), column_(copy_.get()) {}
  template <host_text R>
  batch(R&& texts)  // NOLINT(bugprone-forwarding-reference-overload): a batch is no range.
      : copy_(texts), column_(copy_.get()) {}

  batch(const batch&) = delete;
  batch& operator=(const batch&) = delete;
  ~batch() = default;

  [[nodiscard]] typed_column get() const noexcept { return column_; }

 private:
  packed_text copy_;
  typed_column column_;
};

template <class R>
auto batch_of(R& elements) {
  if constexpr (text_column<R&>) {
    return batch<std::string>(elements);
  } else {
    return batch<element_t<R>>(elements);
  }
}

/// Calls `use(columns, on_device)`, where the second is a constant that tells of the first column.
template <class Key, class Use>
auto with_columns(Key& key, Use use) {
  const auto pass_on = [&]<class First, class... Rest>(First& first, Rest&... rest) {
    return [&](const auto&... batches) {
      return use(std::array{batches.get()...}, std::bool_constant<device_resident<First>>{});
    }(batch_of(first), batch_of(rest)...);
  };
  if constexpr (is_key_tuple<std::remove_const_t<Key>>) {
    return std::apply(pass_on, key);
  } else {
    return pass_on(key);
  }
}

/// A result as it is if `OnDevice`, or else as a `std::vector`.
template <bool OnDevice, class Result, class Parts>
auto delivered(Parts parts) {
  auto result = internals::make<Result>(std::move(parts));
  if constexpr (OnDevice) {
    return result;
  } else {
    return result.to_vector();
  }
}

/// As an `array<T>`, or as `strings` for `std::string`.
template <class T>
auto typed_copy(column_buffers parts) {
  if constexpr (std::same_as<T, std::string>) {
    return internals::make<strings>(
        text_buffers{std::move(parts.characters).value(), std::move(parts.elements)});
  } else {
    return internals::make<array<T>>(std::move(parts.elements));
  }
}

}  // namespace copse::detail
