#pragma once

#include <copse/table.hpp>

#include "column/column_state.hpp"

struct ArrowSchema;
struct ArrowArray;
struct ArrowArrayStream;

namespace copse::detail {

/// As `column::from_arrow`, but these two read no row: `host_data::check` comes with the first use.
column import_arrow(const context& device, ArrowSchema* schema, ArrowArray* array);
column import_arrow(const context& device, ArrowArrayStream* stream);

/// Likewise, as `table::from_arrow`.
table import_batches(const context& device, ArrowSchema* schema, ArrowArray* batch);
table import_batches(const context& device, ArrowArrayStream* stream);

}  // namespace copse::detail
