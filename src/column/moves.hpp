#pragma once

// The ways of a `column` to and from the device. Whatever its layout on the host, all threads bring
// it to the device's form while it crosses the bus.

#include <cstddef>
#include <functional>
#include <span>

#include "column/column_state.hpp"
#include "memory/delivery.hpp"

namespace copse::detail {

/// Both parts on the device.
column_parts device_parts(const column& values);

/// The same, but elements that the typed calls can read where they lie stay on the host.
column_parts readable_parts(const column& values);

/// One part of those.
shared_column readable_values(const column& values);
shared_column device_values(const column& values);
row_mask device_nulls(const column& values);

/// Both parts in host memory, as the device stores them, and shared with the column if they lie so
/// already. The offsets of strings start at 0. There is a mask only if there is a null.
column_parts host_parts(const column& values);
shared_column host_values(const column& values);
row_mask host_nulls(const column& values);

/// A copy on the host, or itself if it is there.
column to_host(const column& values);

/// Copies elements other than strings. Blocks.
void download(const context& device, const typed_column& elements, std::byte* target,
              delivery form = delivery::as_they_are);

/// The same into new memory. Widened rows are `i64`.
shared_column downloaded(const context& device, const typed_column& elements,
                         delivery form = delivery::as_they_are);

/// What those rows take on the device, or zero if they are there. A host column has been checked.
std::size_t bytes_to_upload(const column_state& own, std::size_t first, std::size_t count);

/// Shows `visit` slices of all the columns, as `piece_cutter` cuts them, with the number of their
/// first row. Empty columns are one piece.
void for_each_slice(
    std::span<const column> columns, std::size_t scratch_bytes,
    const std::function<void(std::size_t first, std::span<const column> piece)>& visit,
    std::size_t least_rows = 0);

}  // namespace copse::detail
