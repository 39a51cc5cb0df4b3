#include <copse/detail/untyped_keys.hpp>

#include "column/checks.hpp"
#include "column/column_state.hpp"

namespace copse::detail {

column shown_column(const context& device, const typed_column& elements,
                    std::shared_ptr<const void> packing) {
  check_column(elements, elements.type, "elements");
  check_readable(device, elements);
  return make_column(device, type_for(elements.type),
                     {shared_column(elements, std::move(packing))});
}

void check_untyped_key(const context& device, std::span<const column> key) {
  check_key_width(key.size());
  check_columns(device, key);
}

}  // namespace copse::detail
