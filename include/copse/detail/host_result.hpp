#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include <copse/context.hpp>

namespace copse::detail {

/// Room for a `T` that cannot be made before its bytes are known.
template <class T>
struct alignas(T) bytes_like {
  std::byte bytes[sizeof(T)];
};

/// Has the system provide the pages of fresh memory on several threads, since on one that takes far
/// longer than the device needs to fill them. The content is unspecified afterwards.
/// Throws `out_of_memory` if the system would kill the process for them.
void provide_pages(const context& device, void* fresh, std::size_t bytes);

/// Zeroing a result on one thread takes several times as long as fetching it from the device. The
/// standard has no way to leave that out, but libstdc++ lets a derived class set the size.
template <class T>
struct unfilled_vector : std::vector<T> {
  /// Within the capacity.
  void extend(std::size_t size) {
#if defined(__GLIBCXX__) && !defined(_GLIBCXX_DEBUG) && !defined(_GLIBCXX_SANITIZE_VECTOR)
    this->_M_impl._M_finish = this->_M_impl._M_start + size;
#else
    this->resize(size);
#endif
  }
};

template <class T>
concept plain_element = std::is_trivial_v<T> && std::semiregular<T> && !std::same_as<T, bool>;

/// A vector for a result that is about to come from the device, which must fill all of it.
template <plain_element T>
std::vector<T> host_result(const context& device, std::size_t size) {
  unfilled_vector<T> result;
  result.reserve(size);
  provide_pages(device, result.data(), size * sizeof(T));
  result.extend(size);
  return std::vector<T>(std::move(result));
}

}  // namespace copse::detail
