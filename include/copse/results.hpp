#pragma once

#include <cstdint>
#include <vector>

#include <copse/key.hpp>

namespace copse {

/// An index's content in key order; equal keys keep their input order. Floats come back as they
/// are compared: -0.0 as 0.0, and every NaN as the same quiet NaN.
template <class K>
struct entry_list {
  std::vector<K> keys;
  std::vector<row> rows;
};

/// The answer of `range` or `find_all` to a host batch. Query `i` has the rows from
/// `rows[offsets[i]]` up to, but not including, `rows[offsets[i + 1]]`.
struct matches {
  std::vector<std::uint64_t> offsets;
  std::vector<row> rows;

  friend bool operator==(const matches&, const matches&) = default;
};

}  // namespace copse
