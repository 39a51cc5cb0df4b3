#pragma once

#include <optional>

#include "columns.hpp"
#include "index/interval_index/interval_types.hpp"

namespace copse::python {

/// An index, and what its keys stand for.
struct typed_index {
  detail::any_index index;
  detail::key_types keys;
  /// Only for intervals.
  std::optional<detail::interval_types> intervals{};
};

using guarded_index = guarded<typed_index>;

}  // namespace copse::python
