#include <copse/strings.hpp>

#include <copse/error.hpp>

#include "column/checks.hpp"
#include "launch/library_program.hpp"
#include "memory/region.hpp"

namespace copse::detail {
namespace {

// As in find_bad_offsets.
constexpr std::size_t block_offsets = std::size_t{1} << 31;

void check_device_offsets(const buffer& offsets, std::size_t bytes) {
  const context& device = offsets.owner();
  const region given(offsets.memory());
  const std::size_t blocks = offsets.size() / block_offsets + 1;
  const region first_bad = region::scratch(device, blocks, sizeof(row));
  first_bad.fill(0xFF, blocks * sizeof(row));
  library_program(device, {"column/offsets.cl"})["find_bad_offsets"](
      at_least(offsets.size()), given, offsets.size(), bytes, first_bad);
  for (std::size_t block = 0; block < blocks; ++block) {
    if (const auto found = first_bad.element<row>(block); found != npos) {
      const std::size_t position = block * block_offsets + found;
      refuse_offsets(position, given.element<std::uint64_t>(position), bytes);
    }
  }
}

buffer copy_of(const context& device, column source, std::size_t element_bytes) {
  buffer copy(device, element_bytes, source.size);
  copy.copy_in(0, source);
  return copy;
}

}  // namespace

text_buffers copy_text(const context& device, column characters, column offsets) {
  if (offsets.size == 0) {
    throw usage_error("strings need one more offset than there are strings, but none was given");
  }
  if (offsets.device == nullptr) {
    check_host_offsets({static_cast<const std::uint64_t*>(offsets.host), offsets.size},
                       characters.size);
  }
  buffer copied = copy_of(device, offsets, sizeof(std::uint64_t));
  if (offsets.device != nullptr) {
    check_device_offsets(copied, characters.size);
  }
  return {copy_of(device, characters, 1), std::move(copied)};
}

}  // namespace copse::detail
