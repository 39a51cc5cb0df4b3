#pragma once

// What a `column` holds, and how one is made.

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <copse/column.hpp>

#include "column/host_data.hpp"
#include "column/shared_column.hpp"
#include "types/rules.hpp"

namespace copse::detail {

/// A column's elements as `stored`, and its nulls, whose elements are unspecified.
struct column_parts {
  shared_column values;
  row_mask nulls{};
};

struct column_state {
  static constexpr std::size_t uncounted = SIZE_MAX;

  column_state(const context& owner, data_type of, std::size_t rows, std::optional<column> coded)
      : device(owner), type(std::move(of)), size(rows), categories(std::move(coded)) {}

  context device;
  data_type type;
  std::size_t size;
  std::optional<column> categories;
  /// On the host, the column is these rows from `first` on.
  std::shared_ptr<const host_data> host;
  std::size_t first = 0;
  /// Or else it is these.
  column_parts on_device;
  mutable std::atomic<std::size_t> null_count = uncounted;
  /// If it is the categories of several chunks end to end, where each later list starts. Set as it
  /// is made.
  mutable std::vector<std::size_t> later_lists;
};

inline const column_state& state_of(const column& values) { return *internals::of(values); }

/// Both parts are on the device, or both on the host. A category comes with its categories.
column make_column(const context& device, data_type type, column_parts parts,
                   std::optional<column> categories = std::nullopt);

/// It reads nothing yet: `host_data::check` comes before the first use.
column make_host_column(const context& device, data_type type, host_layout layout,
                        std::vector<host_chunk> chunks,
                        std::optional<column> categories = std::nullopt);

/// Rows or codes, as `uint32`.
column rows_column(const context& device, const shared_column& rows);

/// Of other parts, with the same type and categories.
column column_like(const column& model, column_parts parts);

/// Shows a typed column, whose memory must outlive it.
column borrowed(const context& device, const typed_column& elements);

/// It takes no memory.
column only_nulls(const context& device, const data_type& type, std::size_t size);

/// Exact on the host, where it may have to look. On the device, whether it has a mask.
bool may_have_nulls(const column& values);

/// Of a column on the host.
std::size_t count_host_nulls(const column& values);

/// Throws `usage_error` unless they have one length and belong to this context.
void check_columns(const context& device, std::span<const column> columns);

}  // namespace copse::detail
