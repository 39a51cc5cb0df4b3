#pragma once

#include <copse/index.hpp>

namespace copse {

namespace detail {
extern const index_descriptor bst_descriptor;
}  // namespace detail

/// A balanced binary search tree of real pointers, which the host links and kernels follow as they
/// are. Of equal keys, the first stays. Nodes never move, and take 32 bytes (48 for 128-bit keys).
/// Edits run on the host; where the device has memory of its own, the next search copies the tree.
/// It inherits its constructors, queries and edits from <copse/index.hpp>.
template <detail::key K>
class bst : public detail::editable_index<
                detail::ordered_index<detail::basic_index<bst<K>, K, detail::bst_descriptor>>> {
 public:
  using bst::editable_index::editable_index;
};

}  // namespace copse
