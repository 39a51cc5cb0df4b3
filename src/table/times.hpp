#pragma once

// The times of as-of joins and windows, and the ends of intervals. They are numbers, decimals or
// times of any type.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include <copse/distance.hpp>

#include "table/key_table.hpp"

namespace copse::detail {

/// Throws unless they are ordered by their values, and there is one for each row of the key, which
/// may have no columns. `name` is such as "left times".
void check_times(std::span<const column> key, const column& times, std::string_view name);

/// One of 32 or 64 bits, as the kernels take it.
data_type time_type(const data_type& type);

/// In their `time_type`, and where they lie if they have it already. Decimals that need it lose the
/// zeros at their ends, or it is a `usage_error`.
column kernel_times(const column& times);

/// The codes of a key, or nothing if it has no columns.
std::unique_ptr<const key_table> table_for(std::span<const column> key, bool searched);

/// The table's codes, or zeros if there is none, with `npos` for the rows that are `skipped`.
/// Nothing if they would all be zero.
std::optional<shared_column> codes_without(const context& device, const key_table* table,
                                           const row_mask& skipped);

/// As a distance between integers of that type, rounded down, or as the bits of a float. Throws
/// `type_error` if it does not suit the type. `name` is such as "tolerance".
std::uint64_t most_apart(const distance& limit, const data_type& type, std::string_view name);

/// Whether `most_apart` has dropped a fraction, has stopped at its largest number, or has rounded a
/// float to zero.
bool is_rounded_down(const distance& limit, const data_type& type);

/// Both in one type, in which the distances between them are those of their values. The right ones
/// are `kernel_times`.
std::array<column, 2> measurable(const column& left, const column& right);

}  // namespace copse::detail
