#include "index/dictionary/members.hpp"

#include <array>

#include "algorithms/masks.hpp"
#include "column/checks.hpp"
#include "index/dictionary/code_table.hpp"

namespace copse::detail {

shared_column flag_members(const context& device, const typed_column& known,
                           const typed_column& asked, bool invert) {
  check_key({&known, 1});
  check_column(asked, known.type, "queries");
  const record_layout layout({&known.type, 1});
  const auto records_of = [&](const typed_column& keys) {
    return layout.pack(std::array{on_device(device, keys)});
  };
  const buffer rows(device, sizeof(row), asked.size);
  code_table::match(layout, records_of(known), records_of(asked), region(rows.memory()));
  return flag_equal(device, {{nullptr, &rows, rows.size()}, key_type_of<row>()}, npos, invert);
}

}  // namespace copse::detail
