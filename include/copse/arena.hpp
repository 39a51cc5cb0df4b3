#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include <copse/context.hpp>
#include <copse/detail/argument.hpp>
#include <copse/detail/internals.hpp>
#include <copse/detail/type_name.hpp>
#include <copse/sharing.hpp>

namespace copse {

namespace detail {

class arena_state;
class arena_lease;

std::shared_ptr<arena_lease> open_arena(const std::shared_ptr<arena_state>& arena, access mode);
/// Zeroed memory for `count` objects.
void* allocate_in(arena_lease* lease, std::size_t count, std::size_t bytes, std::size_t alignment);
void check_in_arena(const arena_state* arena, const void* object, std::size_t bytes);
argument arena_argument(const arena_state* arena, const void* object, std::string type,
                        access allowed);

}  // namespace detail

/// A kernel argument that points into an arena, and lets the kernel follow pointers to anywhere in
/// it. Read-only if `T` is const. It keeps the arena's memory alive.
template <class T>
class arena_pointer {
 private:
  friend detail::internals;
  arena_pointer(std::shared_ptr<detail::arena_state> arena, T* object)
      : arena_(std::move(arena)), object_(object) {
    detail::check_in_arena(arena_.get(), object, sizeof(T));
  }

  [[nodiscard]] detail::argument as_argument() const {
    return detail::arena_argument(
        arena_.get(), object_, detail::opencl_name<std::remove_const_t<T>>(),
        std::is_const_v<T> ? detail::access::read : detail::access::write);
  }

  std::shared_ptr<detail::arena_state> arena_;
  T* object_;
};

/// Shared virtual memory for your own linked structures. Objects never move, so a pointer to one
/// is valid on host and device until the arena is destroyed; the host may follow it only under a
/// guard. The rules for guards are those of `array`.
class arena {
 public:
  /// While it lives, the host may read every object.
  class read_guard {
   public:
    read_guard(read_guard&&) noexcept = default;
    read_guard& operator=(read_guard&&) noexcept = default;
    ~read_guard() = default;

   private:
    friend arena;
    explicit read_guard(std::shared_ptr<detail::arena_lease> lease) : lease_(std::move(lease)) {}
    std::shared_ptr<detail::arena_lease> lease_;
  };

  /// While it lives, the host may read, change and add objects. Adding is safe from many threads.
  class write_guard {
   public:
    write_guard(write_guard&&) noexcept = default;
    write_guard& operator=(write_guard&&) noexcept = default;
    ~write_guard() = default;

    /// A new `T{values...}`.
    template <class T, class... Values>
    T* make(Values&&... values) & {
      return ::new (make_array<T>(1)) T{std::forward<Values>(values)...};
    }

    /// `count` adjacent objects with every byte zero.
    template <class T>
    T* make_array(std::size_t count) & {
      static_assert(std::is_trivially_destructible_v<T>, "an arena runs no destructors");
      static_assert(alignof(T) <= 128, "OpenCL aligns memory to at most 128 bytes");
      return static_cast<T*>(detail::allocate_in(lease_.get(), count, sizeof(T), alignof(T)));
    }

   private:
    friend arena;
    explicit write_guard(std::shared_ptr<detail::arena_lease> lease) : lease_(std::move(lease)) {}
    std::shared_ptr<detail::arena_lease> lease_;
  };

  explicit arena(const context& device, sharing level = sharing::coarse);
  arena(arena&&) noexcept = default;
  arena& operator=(arena&&) noexcept = default;
  ~arena() = default;

  /// Waits for earlier work. Where the device has memory of its own, this copies the whole arena.
  [[nodiscard]] read_guard read() const {
    return read_guard(detail::open_arena(inner_, detail::access::read));
  }
  [[nodiscard]] write_guard write() {
    return write_guard(detail::open_arena(inner_, detail::access::write));
  }

  /// `object` as a kernel argument. Throws `usage_error` unless it is null or lies in this arena.
  template <class T>
  [[nodiscard]] arena_pointer<T> pointer(T* object) {
    return detail::internals::make<arena_pointer<T>>(inner_, object);
  }
  template <class T>
  [[nodiscard]] arena_pointer<const T> pointer(const T* object) const {
    return detail::internals::make<arena_pointer<const T>>(inner_, object);
  }

  /// The memory held, with the room kept for growth.
  [[nodiscard]] std::size_t bytes() const noexcept;

 private:
  std::shared_ptr<detail::arena_state> inner_;
};

}  // namespace copse
