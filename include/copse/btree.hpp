#pragma once

#include <copse/index.hpp>

namespace copse {

/// A B+ tree: ordered, fast and editable. Of equal keys, the first stays. A small batch of edits
/// moves only the nodes it touches; a large one is merged on the device.
/// Its members are in <copse/index.hpp>.
template <detail::key K>
class btree
    : public detail::editable_index<
          detail::ordered_index<detail::basic_index<btree<K>, K, detail::index_kind::btree>>> {
 public:
  using btree::editable_index::editable_index;
};

}  // namespace copse
