#pragma once

#include <copse/overlap_join.hpp>

#include "column/shared_column.hpp"

namespace copse::detail {

/// What `cluster_intervals` gives. A gap of zero needs no unit.
shared_column cluster_codes(const interval_columns& given, const distance& gap);

}  // namespace copse::detail
