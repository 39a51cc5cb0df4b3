#pragma once

#include <span>

#include <copse/detail/columns.hpp>

namespace copse {

enum class order { ascending, descending };

namespace detail {

void sort_rows(const context& device, std::span<const typed_column> key, order wanted,
               const typed_output& out);
void sort_elements(const context& device, const typed_column& keys, order wanted,
                   const typed_output& out);
text_buffers sort_strings(const context& device, const typed_column& text, order wanted);

struct argsort_function {
  template <any_key Key>
  [[nodiscard]] auto operator()(const context& device, Key&& key,
                                order wanted = order::ascending) const {
    return with_columns(key, [&](const auto& columns, auto on_device) {
      // Before room is made for them.
      check_row_count(columns[0].size);
      auto rows = uninitialized_result<row, on_device>(device, columns[0].size);
      sort_rows(device, columns, wanted, output_of<row>(rows));
      return rows;
    });
  }
};

struct sorted_function {
  template <key_column Column>
  [[nodiscard]] auto operator()(const context& device, Column&& elements,
                                order wanted = order::ascending) const {
    const auto given = batch_of(elements);
    if constexpr (text_column<Column>) {
      return delivered<device_text<Column>, strings>(sort_strings(device, given.get(), wanted));
    } else {
      using element = element_t<Column>;
      check_row_count(given.get().size);
      auto result =
          uninitialized_result<element, device_resident<Column>>(device, given.get().size);
      sort_elements(device, given.get(), wanted, output_of<element>(result));
      return result;
    }
  }
};

}  // namespace detail

/// `argsort(device, key, order = order::ascending)`: the rows in key order. Equal keys keep their
/// input order, in either direction. The key is a column, or a tuple of up to 16. Blocks.
inline constexpr detail::argsort_function argsort{};

/// `sorted(device, column, order = order::ascending)`: the elements themselves in that order.
inline constexpr detail::sorted_function sorted{};

}  // namespace copse
