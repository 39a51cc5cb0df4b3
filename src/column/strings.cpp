#include <copse/strings.hpp>

#include "column/offsets.hpp"

namespace copse::detail {
namespace {

buffer copy_of(const context& device, raw_column source, std::size_t element_bytes) {
  buffer copy(device, element_bytes, source.size);
  copy.copy_in(0, source);
  return copy;
}

}  // namespace

text_buffers copy_text(const context& device, raw_column characters, raw_column offsets) {
  check_offsets(offsets, characters.size, string_offsets);
  return {copy_of(device, characters, 1), copy_of(device, offsets, sizeof(std::uint64_t))};
}

}  // namespace copse::detail
