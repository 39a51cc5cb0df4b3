#pragma once

// Numbers a key of few rows with a launch for each column and one wait, and keeps no table.

#include <optional>
#include <span>

#include "table/key_table.hpp"

namespace copse::detail {

/// As a `key_table` has them.
struct few_codes {
  shared_column codes;
  shared_column firsts;
  /// What `find` would give.
  shared_column found;
  /// How many of those are not `npos`, and that number on the device.
  std::size_t matched;
  region matched_there;
};

/// Nothing if the rows are too many, or a column of the key has no type. The columns that are
/// `asked` for, if any, are padded bytes only where the key's are. Blocks.
std::optional<few_codes> number_few(std::span<const column> key, null_keys nulls,
                                    std::span<const column> asked = {});

}  // namespace copse::detail
