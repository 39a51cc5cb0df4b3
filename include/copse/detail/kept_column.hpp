#pragma once

#include <copse/detail/untyped_keys.hpp>

namespace copse::detail {

/// One that never changes: a copy of a typed column, or the `column` itself.
template <class Column>
column kept_column(const context& device, Column& given) {
  if constexpr (untyped_column<Column>) {
    return given;
  } else {
    return {device, given};
  }
}

}  // namespace copse::detail
