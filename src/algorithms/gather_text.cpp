#include "algorithms/gather_text.hpp"

#include <launch/shares.h>
#include <copse/gather.hpp>

#include "algorithms/scan.hpp"
#include "column/checks.hpp"
#include "launch/library_program.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

library_program text_kernels(const context& device) {
  return {device, {"algorithms/gather_text.cl"}};
}

}  // namespace

text_buffers join_stretches(const region& characters, stretch_list stretches,
                            std::string_view fallback) {
  const context& device = characters.owner();
  const std::size_t count = stretches.offsets.size() - 1;
  const region offsets(stretches.offsets.memory());
  const std::size_t bytes = scan_with_total(offsets, count);
  buffer joined(device, 1, bytes);
  text_kernels(device)["join_stretches"](
      at_least(divide_up(bytes, COPSE_TEXT_SHARE * sizeof(std::uint64_t))), characters,
      region::of(device, {fallback.data(), nullptr, fallback.size()}, 1), stretches.starts, offsets,
      count, bytes, region(joined.memory()));
  return {std::move(joined), std::move(stretches.offsets)};
}

text_buffers gather_text(const device_column& text, const region& rows, std::size_t count,
                         std::string_view fallback) {
  stretch_list stretches(rows.owner(), count);
  text_kernels(rows.owner())["measure_strings"](at_least(count), text.elements, text.size, rows,
                                                count, fallback.size(), stretches.starts,
                                                region(stretches.offsets.memory()));
  return join_stretches(text.characters, std::move(stretches), fallback);
}

text_buffers without_padding(const device_column& text) {
  const context& device = text.elements.owner();
  stretch_list stretches(device, text.size);
  library_program(device, {"algorithms/padding.cl"})["measure_unpadded"](
      at_least(text.size), text.characters, text.elements, text.size, stretches.starts,
      region(stretches.offsets.memory()));
  return join_stretches(text.characters, std::move(stretches));
}

text_buffers gather_strings(const context& device, const typed_column& text,
                            const typed_column& rows, std::string_view fallback) {
  check_column(text, {scalar::text}, "values");
  check_column(rows, key_type_of<row>(), "rows");
  return gather_text(on_device(device, text), on_device(device, rows).elements, rows.size,
                     fallback);
}

}  // namespace copse::detail
