#pragma once

// One side of a call on intervals, from the columns that were given to what the kernels read.

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <copse/overlap_join.hpp>

#include "launch/library_program.hpp"
#include "table/key_table.hpp"
#include "table/timeline.hpp"

namespace copse::detail {

/// Those of kernels/table/intervals.cl, and of the files that build on it.
library_program range_kernels(const context& device);

/// SEARCHES in those kernels: more than the misses that a CPU's core can overlap.
inline std::size_t searches_per_item(const context& device) {
  return device.device().kind == device_kind::cpu ? 32 : 1;
}

/// Checks a side, and gives its low and its high ends on the device, each in its `time_type`.
/// Points are their own high ends. `side` is "left ", "right " or nothing.
std::vector<column> checked_ends(const interval_columns& given, std::string_view side);

/// Those that have no type become nulls of the others' type. Throws `type_error` unless they then
/// all compare.
void make_comparable(std::span<column> ends);

/// All in one type, in which their distances are measured, or a `usage_error`.
std::vector<column> in_one_end_type(std::vector<column> ends);

enum class reversed_rows : bool { skipped, refused };

struct interval_coding {
  /// The codes of the key, which are below `groups`. Null if they are all zero.
  region of_key;
  std::size_t groups;
  bool half_open;
  reversed_rows reversed;
};

/// Each row's code: its key's, or that plus `groups` if it is half-open and empty. A row with a
/// null or a NaN, or that is reversed, has `npos`. Blocks if those are `refused`.
shared_column interval_codes(const column& lows, const column& highs,
                             const interval_coding& coding);

device_column ends_on_device(const column& ends);

}  // namespace copse::detail
