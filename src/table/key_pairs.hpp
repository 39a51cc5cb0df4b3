#pragma once

// The keys of two sides, before they meet.

#include <array>
#include <span>
#include <vector>

#include "column/column_state.hpp"

namespace copse::detail {

/// The columns of one side, with the zeros at the ends of their bytes dropped where the other
/// side's are padded. Throws unless both have as many, and each pair of them compares.
std::vector<column> padded_like(std::span<const column> key, std::span<const column> other);

/// Shows typed keys, once it has checked that both sides have the same types.
std::array<std::vector<column>, 2> borrowed_keys(const context& device,
                                                 std::span<const typed_column> left,
                                                 std::span<const typed_column> right);

}  // namespace copse::detail
