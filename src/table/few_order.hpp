#pragma once

// On a GPU, a sort of few rows costs what its launches and waits cost. Comparing every pair of rows
// takes one launch for each column, and no wait.

#include <cstddef>
#include <span>

#include <copse/sort.hpp>

#include "column/device_column.hpp"

namespace copse::detail {

/// Numbers of any width, pairs or strings.
struct ordered_field {
  device_column elements;
  /// May be null. The rows that it flags come last.
  region nulls;
  order wanted = order::ascending;
};

/// Whether `few_in_order` suits so many rows, whose strings have so many bytes in all.
bool are_few_to_order(const context& device, std::size_t rows, std::size_t characters = 0);

/// Writes the rows in stable order. Only enqueues.
void few_in_order(std::span<const ordered_field> key, const region& rows);

}  // namespace copse::detail
