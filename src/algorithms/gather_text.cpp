#include "algorithms/gather_text.hpp"

#include <vector>

#include <launch/shares.h>
#include <copse/gather.hpp>

#include "algorithms/scan.hpp"
#include "column/checks.hpp"
#include "column/concatenate.hpp"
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

text_buffers resolve_views(const context& device, const typed_column& views,
                           std::span<const typed_column> buffers) {
  check_column(views, {scalar::u8}, "views");
  std::vector<typed_column> parts{views};
  std::vector<std::uint64_t> bounds{views.size};
  for (const typed_column& one : buffers) {
    parts.push_back(one);
    bounds.push_back(bounds.back() + one.size);
  }
  const region bytes(concatenate(device, parts).elements.memory());
  const std::size_t count = views.size / sizeof(cl_uint4);
  stretch_list stretches(device, count);
  text_kernels(device)["measure_views"](
      at_least(count), bytes, count,
      region::of(device, {bounds.data(), nullptr, bounds.size()}, sizeof(std::uint64_t)),
      static_cast<std::uint32_t>(buffers.size()), stretches.starts,
      region(stretches.offsets.memory()));
  return join_stretches(bytes, std::move(stretches));
}

text_buffers gather_strings(const context& device, const typed_column& text,
                            const typed_column& rows, std::string_view fallback) {
  check_column(text, {scalar::text}, "values");
  check_column(rows, key_type_of<row>(), "rows");
  return gather_text(on_device(device, text), on_device(device, rows).elements, rows.size,
                     fallback);
}

}  // namespace copse::detail
