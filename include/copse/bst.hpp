#pragma once

#include <copse/index.hpp>

namespace copse {

/// A balanced binary search tree of real pointers, which the host links and kernels follow as they
/// are. Of equal keys, the first stays. Nodes never move, and take 32 bytes (48 for 128-bit keys).
/// Edits run on the host; where the device has memory of its own, the next search copies the tree.
/// Its members are in <copse/index.hpp>.
template <detail::key K>
class bst : public detail::editable_index<
                detail::ordered_index<detail::basic_index<bst<K>, K, detail::index_kind::bst>>> {
 public:
  using bst::editable_index::editable_index;
};

}  // namespace copse
