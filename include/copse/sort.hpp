#pragma once

#include <span>
#include <vector>

#include <copse/detail/columns.hpp>
#include <copse/detail/untyped_keys.hpp>

namespace copse {

enum class order { ascending, descending };

namespace detail {

void sort_rows(const context& device, std::span<const typed_column> key, order wanted,
               const typed_output& out);
void sort_elements(const context& device, const typed_column& keys, order wanted,
                   const typed_output& out);
text_buffers sort_strings(const context& device, const typed_column& text, order wanted);
buffer sort_untyped_rows(std::span<const column> key, order wanted);
buffer sort_untyped_rows(std::span<const column> key, std::span<const order> wanted);
column sort_column(const context& device, const column& values, order wanted);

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
  template <untyped_key Key>
  [[nodiscard]] array<row> operator()(const context& device, Key&& key,
                                      order wanted = order::ascending) const {
    return internals::make<array<row>>(sort_untyped_rows(columns_of(device, key), wanted));
  }
  template <untyped_key Key>
  [[nodiscard]] array<row> operator()(const context& device, Key&& key,
                                      const std::vector<order>& wanted) const {
    return internals::make<array<row>>(sort_untyped_rows(columns_of(device, key), wanted));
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
  [[nodiscard]] column operator()(const context& device, const column& values,
                                  order wanted = order::ascending) const {
    return sort_column(device, values, wanted);
  }
};

}  // namespace detail

/// `argsort(device, key, order = order::ascending)`: the rows in key order. Equal keys keep their
/// input order, and nulls come last, in either direction. The key is a column, a tuple of up to 16,
/// or a `std::vector<column>`. A key that has a `column` may come with a `std::vector` of an order
/// for each of its columns. Blocks.
inline constexpr detail::argsort_function argsort{};

/// `sorted(device, column, order = order::ascending)`: the elements themselves in that order.
inline constexpr detail::sorted_function sorted{};

}  // namespace copse
