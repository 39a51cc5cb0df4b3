#include <copse/gather.hpp>

#include <array>
#include <cstring>

#include "algorithms/transfer.hpp"
#include "memory/staging.hpp"

namespace copse::detail {
namespace {

void gather_on_host(raw_column values, raw_column rows, const void* fallback,
                    std::size_t element_bytes, output_column out) {
  const auto* source = static_cast<const std::byte*>(values.host);
  auto* target = static_cast<std::byte*>(out.host);
  for (const row wanted : std::span(static_cast<const row*>(rows.host), rows.size)) {
    const bool present = wanted < values.size && wanted != npos;
    std::memcpy(target, present ? source + wanted * element_bytes : fallback, element_bytes);
    target += element_bytes;
  }
}

}  // namespace

void gather(raw_column values, raw_column rows, const void* fallback, std::size_t element_bytes,
            output_column out) {
  if (values.device == nullptr && rows.device == nullptr) {
    gather_on_host(values, rows, fallback, element_bytes, out);
    return;
  }
  const context& device = (rows.device != nullptr ? rows : values).device->owner();
  const gatherer fetch(region::of(device, values, element_bytes), values.size, element_bytes,
                       fallback);
  if (rows.device != nullptr) {
    fetch(region::of(device, rows, sizeof(row)), rows.size, region(out.device->memory()));
    return;
  }
  const std::array inputs{host_input{rows.host, sizeof(row)}};
  stream_batch(device, inputs, {out.host, element_bytes}, rows.size,
               [&](const staged_piece& piece) {
                 return fetch(piece.inputs[0], piece.count, piece.output, piece.queue);
               });
}

}  // namespace copse::detail
