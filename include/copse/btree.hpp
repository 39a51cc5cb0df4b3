#pragma once

#include <copse/index.hpp>

namespace copse {

namespace detail {
extern const index_descriptor btree_descriptor;
}  // namespace detail

/// A B+ tree: ordered, fast and editable. Of equal keys, the first stays. A small batch of edits
/// moves only the nodes it touches; a large one is merged on the device.
/// It inherits its constructors, queries and edits from <copse/index.hpp>.
template <detail::key K>
class btree
    : public detail::editable_index<
          detail::ordered_index<detail::basic_index<btree<K>, K, detail::btree_descriptor>>> {
 public:
  using btree::editable_index::editable_index;
};

}  // namespace copse
