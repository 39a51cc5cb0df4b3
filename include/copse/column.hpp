#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include <copse/context.hpp>
#include <copse/data_type.hpp>

struct ArrowSchema;
struct ArrowArray;
struct ArrowArrayStream;

namespace copse {

namespace detail {
struct column_state;
}

/// Values of a type that is known at run time, with nulls. It never changes, and copies of it share
/// its memory, which lies on the device or on the host. Safe to use from many threads.
class column {
 public:
  // Moving copies, so that no column is ever empty.
  column(const column&) = default;
  column& operator=(const column&) = default;
  ~column() = default;

  [[nodiscard]] const data_type& type() const noexcept;
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The first call may have to count them, and then blocks.
  [[nodiscard]] std::size_t null_count() const;
  [[nodiscard]] const copse::context& context() const noexcept;
  /// Or else it refers to host memory, which each call reads anew.
  [[nodiscard]] bool on_device() const noexcept;

  /// `count` rows from `first` on, in the same memory.
  [[nodiscard]] column slice(std::size_t first, std::size_t count) const;
  /// A copy on the device, or itself if it is there.
  [[nodiscard]] column to_device() const;
  /// The values that the codes of a category stand for. Any other type is a `type_error`.
  [[nodiscard]] const column& categories() const;

  /// Takes the structs over, even if it throws, and refers to their memory without a copy. A type
  /// that no column has is a `type_error`, and malformed input a `usage_error`.
  [[nodiscard]] static column from_arrow(const copse::context& device, ArrowSchema* schema,
                                         ArrowArray* array);
  /// The same for all the arrays of a stream.
  [[nodiscard]] static column from_arrow(const copse::context& device, ArrowArrayStream* stream);
  /// Fills both with one array in host memory, which is the column's own if it lies so already. The
  /// caller releases them, at any time and on any thread. If it throws, they are unchanged.
  void to_arrow(ArrowSchema* schema, ArrowArray* array) const;

 private:
  friend detail::internals;
  explicit column(std::shared_ptr<const detail::column_state> state) : inner_(std::move(state)) {}

  std::shared_ptr<const detail::column_state> inner_;
};

}  // namespace copse
