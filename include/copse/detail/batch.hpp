#pragma once

#include <concepts>
#include <initializer_list>
#include <ranges>
#include <type_traits>
#include <vector>

#include <copse/detail/buffer.hpp>
#include <copse/detail/exact.hpp>
#include <copse/detail/internals.hpp>
#include <copse/detail/typed_column.hpp>

namespace copse {

template <class T>
class array;
template <class T>
class array_slice;

namespace detail {

template <class R, class T>
concept host_range = std::ranges::input_range<R> && same_element<std::ranges::range_value_t<R>, T>;

template <class R, class T>
concept host_output = host_range<R, T> && std::ranges::contiguous_range<R> &&
    std::ranges::sized_range<R> && std::ranges::output_range<R, T>;

template <class R, class T>
concept slice_of = std::same_as<std::remove_cvref_t<R>, array_slice<T>> ||
    std::same_as<std::remove_cvref_t<R>, array_slice<const T>>;

template <class R, class T>
concept device_range = std::same_as<std::remove_cvref_t<R>, array<T>> || slice_of<R, T>;

template <class R, class T>
concept any_range = host_range<R, T> || device_range<R, T>;

template <class R>
struct element_of {};
template <std::ranges::input_range R>
struct element_of<R> : std::type_identity<std::ranges::range_value_t<R>> {};
template <class T>
struct element_of<array<T>> : std::type_identity<T> {};
template <class T>
struct element_of<array_slice<T>> : std::remove_const<T> {};

template <class R>
using element_t = typename element_of<std::remove_cvref_t<R>>::type;

/// A parameter that takes an `array`, a slice, a host range or a braced list of `T`. Only a range
/// that is not contiguous is copied.
template <class T>
class batch {
 public:
  batch(const array<T>& elements) : column_{nullptr, &internals::of(elements), elements.size()} {}
  template <slice_of<T> Slice>
  batch(const Slice& elements) : column_(internals::of(elements).checked()) {}
  batch(std::initializer_list<T> elements) : column_{elements.begin(), nullptr, elements.size()} {}

  template <host_range<T> R>
  batch(R&& elements) {  // NOLINT(bugprone-forwarding-reference-overload): a batch is no range.
    if constexpr (std::ranges::contiguous_range<R> && std::ranges::sized_range<R>) {
      column_ = {std::ranges::data(elements), nullptr, std::ranges::size(elements)};
    } else {
      for (auto&& element : elements) {
        copy_.push_back({static_cast<T>(element)});
      }
      column_ = {copy_.data(), nullptr, copy_.size()};
    }
  }

  batch(const batch&) = delete;
  batch& operator=(const batch&) = delete;
  ~batch() = default;

  [[nodiscard]] typed_column get() const noexcept { return {column_, key_type_of<T>()}; }

 private:
  // Keeps `std::vector<bool>` from packing the elements.
  struct boxed {
    T value;
  };

  std::vector<boxed> copy_;
  raw_column column_;
};

template <class T, class R>
typed_output output_of(R& elements) {
  if constexpr (slice_of<R, T>) {
    const raw_column part = internals::of(elements).checked();
    return {{nullptr, internals::of(elements).whole, part.size, part.first}, key_type_of<T>()};
  } else if constexpr (device_range<R, T>) {
    return {{nullptr, &internals::of(elements), elements.size()}, key_type_of<T>()};
  } else {
    return {{std::ranges::data(elements), nullptr, std::ranges::size(elements)}, key_type_of<T>()};
  }
}

}  // namespace detail
}  // namespace copse
