#pragma once

#include <cstddef>

#include <copse/index.hpp>

namespace copse {

namespace detail {
extern const index_descriptor hash_table_descriptor;
}  // namespace detail

/// An unordered index, in which a search usually reads one bucket. Of equal keys, the first stays.
/// Batches of edits run on the device, single edits on the host.
/// It inherits its other members from <copse/index.hpp>.
template <detail::key K>
class hash_table : public detail::editable_index<
                       detail::basic_index<hash_table<K>, K, detail::hash_table_descriptor>> {
 public:
  using hash_table::editable_index::editable_index;

  /// Makes room, so that inserts up to a size of `entries` need not grow the table.
  void reserve(std::size_t entries) { detail::internals::of(*this).reserve(entries); }
};

}  // namespace copse
