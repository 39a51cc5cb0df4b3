#include "index/index_core.hpp"

#include <fmt/core.h>

#include <copse/error.hpp>

namespace copse::detail {

static_assert(COPSE_NPOS == npos && COPSE_COUNT == static_cast<unsigned>(query::count) &&
              COPSE_F64 == static_cast<unsigned>(scalar::f64));

library_program index_core::kernels(std::string_view file,
                                    std::vector<library_program::number> defines) const {
  defines.push_back({"COPSE_BITS", word_bytes() * 8});
  return {owner(), {fmt::format("copse/{}.h", name()), file}, defines};
}

word_entries index_core::entry_scratch() const {
  return {region::scratch(owner(), size_, word_bytes()),
          region::scratch(owner(), size_, sizeof(row)), size_, word_bytes()};
}

word_entries index_core::entries() const {
  word_entries listed = entry_scratch();
  if (size_ != 0) {
    list_entries(listed);
  }
  return listed;
}

event index_core::list_entries(word_entries& room) const {
  room.in_order = true;
  return kernels("index/range.cl")["list_entries"](at_least(size_), *this, room.words, room.rows);
}

std::size_t index_core::apply_one(edit change, const void* key, row value) {
  return apply(change, {key, nullptr, 1}, {&value, nullptr, 1});
}

void index_core::require(bool holds, const char* invariant) const {
  if (!holds) {
    throw error(fmt::format("this {} is corrupt: it is not so that {}", name(), invariant));
  }
}

}  // namespace copse::detail
