#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

#include <copse/context.hpp>
#include <copse/detail/batch.hpp>
#include <copse/detail/buffer.hpp>
#include <copse/detail/host_result.hpp>
#include <copse/detail/type_name.hpp>
#include <copse/guard.hpp>
#include <copse/sharing.hpp>

namespace copse {

/// Part of an array, as a kernel argument, a batch, a column or an output; read-only if `T` is
/// const. Like an iterator, it is valid until its array is moved or destroyed.
template <class T>
class array_slice {
 public:
  [[nodiscard]] std::size_t size() const noexcept { return inner_.count; }

 private:
  friend detail::internals;
  using buffer = std::conditional_t<std::is_const_v<T>, const detail::buffer, detail::buffer>;

  array_slice(buffer& whole, std::size_t first, std::size_t count) : inner_{&whole, first, count} {
    whole.check_range(first, count);
  }

  [[nodiscard]] detail::argument as_argument() const {
    return inner_.whole->as_argument(
        detail::opencl_name<std::remove_const_t<T>>(),
        std::is_const_v<T> ? detail::access::read : detail::access::write, inner_.checked().first);
  }

  struct {
    buffer* whole;
    std::size_t first;
    std::size_t count;

    /// The array may have shrunk.
    [[nodiscard]] detail::raw_column checked() const {
      whole->check_range(first, count);
      return {nullptr, whole, count, first};
    }
  } inner_;
};

/// A vector on the device. Kernels use it in place; the host reaches it through guards. Where
/// shared virtual memory is dear, it moves there only for its first guard or kernel of your own,
/// which can therefore throw `out_of_memory`. Device use under a `write()` guard, and a device
/// write or a resize under any guard, throw `usage_error`. Destroying it with work in flight is
/// safe.
template <class T>
class array {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "array elements must be trivially copyable and not const");
  static_assert(alignof(T) <= 128, "OpenCL aligns memory to at most 128 bytes");

 public:
  using value_type = T;

  explicit array(const copse::context& device) : array(device, 0) {}

  /// `count` elements with every byte zero.
  template <detail::integer Count>
  array(const copse::context& device, Count count, sharing level = sharing::coarse)
      : inner_(detail::buffer::zeroed(device, sizeof(T),
                                      detail::exact<std::size_t>(count, "array size"), level)) {}

  /// A copy of a host range or of a braced list.
  template <detail::host_range<T> R>
  array(const copse::context& device, R&& elements, sharing level = sharing::coarse)
      : inner_(copy_of(device, detail::batch<T>(elements).get(), level)) {}
  array(const copse::context& device, std::initializer_list<T> elements,
        sharing level = sharing::coarse)
      : inner_(copy_of(device, detail::batch<T>(elements).get(), level)) {}

  /// A copy of the first `count` elements of a buffer in the same OpenCL context, made on the
  /// device. Your work on the buffer must be done, or on the context's queue. Blocks.
  [[nodiscard]] static array from_buffer(const copse::context& device, cl_mem source,
                                         std::size_t count) {
    return array(detail::buffer::copy_of(device, source, sizeof(T), count));
  }
  /// Copies all elements to the start of such a buffer, likewise.
  void copy_to(cl_mem target) const { inner_.copy_out(target); }

  [[nodiscard]] std::size_t size() const noexcept { return inner_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The memory held, with the room kept for growth.
  [[nodiscard]] std::size_t bytes() const noexcept { return inner_.bytes(); }
  [[nodiscard]] const copse::context& context() const noexcept { return inner_.owner(); }

  /// Waits for earlier work, then opens the elements to the host. Where the device has memory of
  /// its own, this copies the range, and so does the end of a `write()` guard.
  [[nodiscard]] guard<const T> read() const { return read(0, size()); }
  [[nodiscard]] guard<const T> read(std::size_t first, std::size_t count) const {
    return detail::internals::make<guard<const T>>(inner_.map(detail::access::read, first, count));
  }
  [[nodiscard]] guard<T> write() { return write(0, size()); }
  [[nodiscard]] guard<T> write(std::size_t first, std::size_t count) {
    return detail::internals::make<guard<T>>(inner_.map(detail::access::write, first, count));
  }

  /// Waits for earlier work, then copies the elements out.
  [[nodiscard]] std::vector<T> to_vector() const {
    if constexpr (detail::plain_element<T>) {
      auto elements = detail::host_result<T>(context(), size());
      inner_.copy_out(0, size(), elements.data());
      return elements;
    } else {
      auto bytes = detail::host_result<detail::bytes_like<T>>(context(), size());
      inner_.copy_out(0, size(), bytes.data());
      const auto* first = reinterpret_cast<const T*>(bytes.data());
      return std::vector<T>(first, first + size());
    }
  }

  /// `count` elements from `first` on.
  [[nodiscard]] array_slice<T> slice(std::size_t first, std::size_t count) & {
    return detail::internals::make<array_slice<T>>(inner_, first, count);
  }
  [[nodiscard]] array_slice<const T> slice(std::size_t first, std::size_t count) const& {
    return detail::internals::make<array_slice<const T>>(inner_, first, count);
  }
  void slice(std::size_t, std::size_t) const&& = delete;

  /// New elements are zero. Growth is geometric, and copies on the device.
  void resize(std::size_t count) { inner_.resize(count); }
  /// Adds a host range, a braced list, or an array or a slice, which may be of this one.
  void append(const detail::batch<T>& elements) { inner_.append(elements.get()); }
  template <std::same_as<T> One>
  void append(const One& element) {
    inner_.append({&element, nullptr, 1});
  }

  [[nodiscard]] array clone() const {
    return array(copy_of(context(), detail::batch<T>(*this).get(), inner_.level()));
  }

 private:
  friend detail::internals;
  explicit array(detail::buffer elements) : inner_(std::move(elements)) {}

  static detail::buffer copy_of(const copse::context& device, detail::raw_column elements,
                                sharing level) {
    detail::buffer copy(device, sizeof(T), elements.size, level);
    copy.copy_in(0, elements);
    return copy;
  }

  [[nodiscard]] detail::argument as_argument() {
    return inner_.as_argument(detail::opencl_name<T>(), detail::access::write, 0);
  }
  [[nodiscard]] detail::argument as_argument() const {
    return inner_.as_argument(detail::opencl_name<T>(), detail::access::read, 0);
  }

  detail::buffer inner_;
};

template <std::ranges::input_range R>
array(const context&, R&&, sharing = sharing::coarse) -> array<std::ranges::range_value_t<R>>;

namespace detail {

/// One element, without a guard.
template <class T>
T element_at(const array<T>& elements, std::size_t position) {
  std::vector<bytes_like<T>> copy(1);
  internals::of(elements).copy_out(position, 1, copy.data());
  return *reinterpret_cast<const T*>(copy.data());
}

/// For a result that a kernel is about to fill.
template <class T>
array<T> uninitialized_array(const context& device, std::size_t size) {
  return internals::make<array<T>>(buffer(device, sizeof(T), size));
}

/// The same on the device or on the host.
template <class T, bool OnDevice>
auto uninitialized_result(const context& device, std::size_t size) {
  if constexpr (OnDevice) {
    return uninitialized_array<T>(device, size);
  } else {
    return host_result<T>(device, size);
  }
}

}  // namespace detail
}  // namespace copse
