#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace tools {

/// Memory for `std::free`, in huge pages if it is large. Throws `std::bad_alloc`.
void* allocate_bytes(std::size_t bytes);

/// A vector whose new elements are not initialised, so that the thread which fills a page is the
/// first to touch it.
template <class T>
class buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  buffer() = default;
  explicit buffer(std::size_t size) { resize(size); }
  buffer(buffer&& other) noexcept { *this = std::move(other); }
  buffer& operator=(buffer&& other) noexcept {
    elements_ = std::move(other.elements_);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, 0);
    return *this;
  }
  ~buffer() = default;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* data() { return elements_.get(); }
  [[nodiscard]] const T* data() const { return elements_.get(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }

  void reserve(std::size_t capacity) {
    if (capacity > capacity_) [[unlikely]] {
      grow(std::max(capacity, 2 * capacity_));
    }
  }
  void resize(std::size_t size) {
    reserve(size);
    size_ = size;
  }
  void clear() { size_ = 0; }
  /// Adds `count` elements for the caller to fill, and gives the first.
  T* extend(std::size_t count) {
    resize(size_ + count);
    return data() + (size_ - count);
  }
  void push_back(T element) { *extend(1) = element; }
  void append(std::span<const T> elements) {
    std::copy(elements.begin(), elements.end(), extend(elements.size()));
  }

 private:
  struct releaser {
    void operator()(T* memory) const noexcept { std::free(memory); }
  };

  [[gnu::noinline]] void grow(std::size_t capacity) {
    std::unique_ptr<T, releaser> larger(static_cast<T*>(allocate_bytes(capacity * sizeof(T))));
    std::copy(begin(), end(), larger.get());
    elements_ = std::move(larger);
    capacity_ = capacity;
  }

  std::unique_ptr<T, releaser> elements_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace tools
