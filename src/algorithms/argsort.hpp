#pragma once

#include <span>

#include <copse/sort.hpp>

namespace copse::detail {

/// As the public `argsort`, with a direction for each column.
void sort_rows(const context& device, std::span<const typed_column> key,
               std::span<const order> wanted, const typed_output& out);

}  // namespace copse::detail
