#include "column/output_place.hpp"

#include "memory/allocation.hpp"
#include "runtime/events.hpp"

namespace copse::detail {

output_place::output_place(const context& device, output_column out, std::size_t element_bytes)
    : host_(out.host), bytes_(out.size * element_bytes), target_(device), memory_(device) {
  if (out.device != nullptr) {
    out.device->memory()->lend(device, access::write);
    target_ = region(out.device->memory()).from(out.size == 0 ? 0 : out.first * element_bytes);
  }
  memory_ = !target_.null() && target_.suits_kernels()
                ? target_
                : region::scratch(device, out.size, element_bytes);
}

event output_place::finish(const event& written) const {
  if (target_.null()) {
    memory_.download(host_, bytes_);
  } else if (!target_.suits_kernels()) {
    target_.copy_from(memory_, bytes_);
    return span_events(written, marker(target_.owner()));
  }
  return written;
}

output_column part_of(output_column out, std::size_t first, std::size_t count,
                      std::size_t element_bytes) {
  if (out.device != nullptr) {
    return {nullptr, out.device, count, out.first + first};
  }
  return {static_cast<std::byte*>(out.host) + first * element_bytes, nullptr, count};
}

}  // namespace copse::detail
