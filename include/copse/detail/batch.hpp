#pragma once

#include <concepts>
#include <initializer_list>
#include <ranges>
#include <type_traits>
#include <vector>

#include <copse/detail/buffer.hpp>
#include <copse/detail/exact.hpp>
#include <copse/detail/internals.hpp>

namespace copse {

template <class T>
class array;

namespace detail {

template <class R, class T>
concept host_range = std::ranges::input_range<R> && same_element<std::ranges::range_value_t<R>, T>;

template <class R, class T>
concept host_output = host_range<R, T> && std::ranges::contiguous_range<R> &&
    std::ranges::sized_range<R> && std::ranges::output_range<R, T>;

template <class R, class T>
concept device_range = std::same_as<std::remove_cvref_t<R>, array<T>>;

template <class R, class T>
concept any_range = host_range<R, T> || device_range<R, T>;

/// A parameter that takes an `array`, a host range or a braced list of `T`. Only a range that is
/// not contiguous is copied.
template <class T>
class batch {
 public:
  batch(const array<T>& elements) : column_{nullptr, &internals::of(elements), elements.size()} {}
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

  [[nodiscard]] column get() const noexcept { return column_; }

 private:
  // Keeps `std::vector<bool>` from packing the elements.
  struct boxed {
    T value;
  };

  std::vector<boxed> copy_;
  column column_;
};

template <class T, class R>
output_column output_of(R& elements) {
  if constexpr (device_range<R, T>) {
    return {nullptr, &internals::of(elements), elements.size()};
  } else {
    return {std::ranges::data(elements), nullptr, std::ranges::size(elements)};
  }
}

}  // namespace detail
}  // namespace copse
