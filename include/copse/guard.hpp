#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include <copse/detail/internals.hpp>
#include <copse/detail/mapping.hpp>

namespace copse {

/// The host's view of an array: `guard<const T>` from `read()`, `guard<T>` from `write()`.
/// It is a contiguous range, and keeps the memory alive and mapped until it is destroyed.
template <class T>
class guard {
 public:
  [[nodiscard]] T* data() const noexcept { return reinterpret_cast<T*>(mapping_.data()); }
  [[nodiscard]] std::size_t size() const noexcept { return mapping_.bytes() / sizeof(T); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  [[nodiscard]] T* begin() const noexcept { return data(); }
  [[nodiscard]] T* end() const noexcept { return data() + size(); }
  T& operator[](std::size_t position) const noexcept { return data()[position]; }

  /// A span of a temporary guard would outlive the mapping, so name the guard first.
  operator std::span<const T>() && = delete;
  operator std::span<const T>() const&& = delete;

 private:
  friend detail::internals;
  explicit guard(detail::mapping mapping) : mapping_(std::move(mapping)) {}

  detail::mapping mapping_;
};

}  // namespace copse
