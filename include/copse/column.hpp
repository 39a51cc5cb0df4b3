#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include <copse/context.hpp>
#include <copse/data_type.hpp>
#include <copse/detail/column_sources.hpp>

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
  /// A copy on the device of a host range, a braced list, an `array`, a slice or `strings`. An
  /// rvalue `array` or `strings` is taken over instead. In a range of `std::optional`s, an empty
  /// one is a null. `meaning` is a type that is stored as the elements are: a time for its counts,
  /// a decimal for its digits without the point, or bytes. Any other is a `type_error`, and a value
  /// that the type lacks is a `usage_error`.
  template <detail::column_source R>
  column(const copse::context& device, R&& elements,
         const std::optional<data_type>& meaning = std::nullopt)
      : column(detail::with_elements<R>(elements, [&](const detail::given_elements& given) {
          return from_elements(device, given, meaning);
        })) {}
  template <detail::column_element T>
  column(const copse::context& device, std::initializer_list<T> elements,
         const std::optional<data_type>& meaning = std::nullopt)
      : column(device, std::span(elements.begin(), elements.size()), meaning) {}

  /// A category whose row `i` stands for `categories[codes[i]]`. The codes are integers, as the
  /// rows of `take` are, and are checked likewise. Ordered categories must be distinct.
  [[nodiscard]] static column from_codes(const column& codes, const column& categories,
                                         bool ordered = false);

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

  /// A copy of the values on the device: an `array<T>`, or `strings` for `std::string`. A category
  /// gives the values of its codes, a time its count, and a decimal its digits without the point.
  /// A value that `T` lacks is a `usage_error`, and so is a null, unless there is a `fallback` to
  /// stand for it.
  template <detail::readable_element T>
  [[nodiscard]] auto values() const {
    return detail::typed_copy<T>(elements_as(detail::usual_type<T>(), nullptr));
  }
  template <detail::readable_element T>
  [[nodiscard]] auto values(const std::type_identity_t<T>& fallback) const {
    const detail::batch<T> one(std::span(&fallback, 1));
    const detail::typed_column shown = one.get();
    return detail::typed_copy<T>(elements_as(detail::usual_type<T>(), &shown));
  }
  /// A column of `bool` on the device, without nulls.
  [[nodiscard]] column is_null() const;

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

  static column from_elements(const copse::context& device, const detail::given_elements& given,
                              const std::optional<data_type>& meaning);
  [[nodiscard]] detail::column_buffers elements_as(const data_type& wanted,
                                                   const detail::typed_column* fallback) const;

  std::shared_ptr<const detail::column_state> inner_;
};

}  // namespace copse
