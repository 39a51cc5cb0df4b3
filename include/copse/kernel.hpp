#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <limits>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <copse/context.hpp>
#include <copse/detail/argument.hpp>
#include <copse/detail/type_name.hpp>
#include <copse/event.hpp>
#include <copse/ndrange.hpp>
#include <copse/program.hpp>

namespace copse {

namespace detail {

struct kernel_state;

template <class T>
class local_memory {
 public:
  local_memory(argument::form kind, std::size_t count) : kind_(kind), count_(count) {}

  [[nodiscard]] argument as_argument() const {
    constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
    return {kind_, opencl_name<T>(), nullptr,
            count_ > most / sizeof(T) ? most : count_ * sizeof(T)};
  }

 private:
  argument::form kind_;
  std::size_t count_;
};

template <class T>
concept library_argument = requires(T& object) {
  internals::argument_of(object);
};

/// Pointers, spans and string views are left out: they would hand a kernel a heap address.
template <class T>
concept value_argument =
    std::is_trivially_copyable_v<T> && !std::ranges::view<T> &&
    (std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_class_v<T> || std::is_union_v<T>);

template <class T>
concept kernel_argument = library_argument<T> || value_argument<std::remove_cvref_t<T>> ||
    std::same_as<std::remove_cvref_t<T>, cl_mem>;

template <class T>
argument to_argument(T& object) {
  if constexpr (library_argument<T>) {
    return internals::argument_of(object);
  } else if constexpr (std::same_as<std::remove_const_t<T>, cl_mem>) {
    return {.kind = argument::form::buffer, .data = &object, .untyped = true};
  } else {
    return {argument::form::value, opencl_name<std::remove_const_t<T>>(), &object, sizeof(T)};
  }
}

}  // namespace detail

/// The argument for a `local T*` parameter: `count` elements for each work-group.
template <class T>
[[nodiscard]] auto local(std::size_t count) {
  return detail::local_memory<T>(detail::argument::form::local, count);
}

/// The same with `count` elements for each work-item, whatever size the work-group gets.
template <class T>
[[nodiscard]] auto local_per_item(std::size_t count = 1) {
  return detail::local_memory<T>(detail::argument::form::local_per_item, count);
}

/// A kernel of a program, called like a function. Safe to call from many threads.
class kernel {
 public:
  /// Throws `usage_error`, listing the program's kernels, if none has this name.
  kernel(const program& source, std::string_view name);

  // Moving copies, so that no kernel is ever empty.
  kernel(const kernel&) = default;
  kernel& operator=(const kernel&) = default;
  ~kernel() = default;

  /// Enqueues the kernel and returns at once. An argument is a scalar, an OpenCL vector, a plain
  /// struct, an `array` or a slice of one, an index, an `arena_pointer`, `local<T>(n)` or a
  /// `cl_mem`. Throws `usage_error` if the arguments or the range do not suit the kernel.
  template <detail::kernel_argument... Arguments>
  event operator()(const ndrange& range, Arguments&&... arguments) const {
    std::array<detail::argument, sizeof...(arguments)> list{detail::to_argument(arguments)...};
    return launch(range, list);
  }

  [[nodiscard]] const std::string& name() const noexcept;
  /// The largest work-group that this kernel can have on this device.
  [[nodiscard]] std::size_t max_work_group_size() const noexcept;
  /// Work-groups whose size is a multiple of this use the device best.
  [[nodiscard]] std::size_t preferred_multiple() const noexcept;
  /// Bytes of local memory that a work-group needs, besides its `local` arguments.
  [[nodiscard]] std::size_t local_memory() const noexcept;
  /// Bytes of private memory that a work-item needs.
  [[nodiscard]] std::size_t private_memory() const noexcept;

  /// Shared by all kernels of this name and program, and not retained for the caller.
  [[nodiscard]] cl_kernel native() const noexcept;

 private:
  friend detail::internals;
  kernel(const context& device, std::shared_ptr<detail::kernel_state> state, bool plain_arguments)
      : device_(device), inner_(std::move(state)), plain_arguments_(plain_arguments) {}

  event launch(const ndrange& range, std::span<detail::argument> arguments) const;

  context device_;
  std::shared_ptr<detail::kernel_state> inner_;
  bool plain_arguments_;
};

}  // namespace copse
