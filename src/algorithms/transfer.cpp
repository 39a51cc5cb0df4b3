#include "algorithms/transfer.hpp"

#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "algorithms/gather_text.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {
namespace {

/// The widest load that divides the element.
std::size_t unit_bytes(std::size_t element_bytes) {
  return element_bytes % 4 == 0 ? std::gcd(element_bytes, sizeof(cl_uint4)) : 1;
}

std::uint32_t units_in(std::size_t element_bytes) {
  return static_cast<std::uint32_t>(element_bytes / unit_bytes(element_bytes));
}

library_program program_for(const context& device, std::size_t element_bytes) {
  return {device, {"algorithms/transfer.cl"}, {{"UNIT_BYTES", unit_bytes(element_bytes)}}};
}

}  // namespace

gatherer::gatherer(region values, std::size_t size, std::size_t element_bytes, const void* fallback)
    : values_(std::move(values)),
      size_(size),
      element_bytes_(element_bytes),
      long_fallback_(values_.owner()) {
  if (fallback != nullptr && element_bytes <= sizeof(short_fallback_)) {
    std::memcpy(&short_fallback_, fallback, element_bytes);
  } else if (fallback != nullptr) {
    long_fallback_ = region::of(values_.owner(), {fallback, nullptr, 1}, element_bytes);
  }
}

event gatherer::operator()(const region& rows, std::size_t count, const region& out,
                           cl_command_queue queue) const {
  const std::uint32_t units = units_in(element_bytes_);
  return library_program(out.owner(), {"algorithms/gather.cl"})["gather"](
      at_least_on(queue, count * units), values_, size_, rows, count, units,
      static_cast<std::uint32_t>(unit_bytes(element_bytes_)), short_fallback_, long_fallback_, out);
}

shared_column gathered(const context& device, const typed_column& elements,
                       const typed_column& rows, std::uint64_t fallback) {
  const device_column given = on_device(device, elements);
  const region wanted = on_device(device, rows).elements;
  if (is_text(elements.type)) {
    return shared_column(gather_text(given, wanted, rows.size));
  }
  const std::array<std::uint64_t, 2> bits{fallback};
  shared_column result = new_column(device, rows.size, elements.type);
  gatherer(given.elements, given.size, bytes_of(given.type), bits.data())(wanted, rows.size,
                                                                          result.memory(device));
  return result;
}

buffer gather_strided(const region& values, std::size_t element_bytes, std::size_t first,
                      std::span<const axis> axes) {
  const context& device = values.owner();
  std::size_t count = 1;
  for (const axis& one : axes) {
    count *= one.size;
  }
  buffer out(device, element_bytes, count);
  const std::uint32_t units = units_in(element_bytes);
  program_for(device, element_bytes)["gather_strided"](
      at_least(count * units), values, first,
      region::of(device, {axes.data(), nullptr, axes.size()}, sizeof(axis)),
      static_cast<std::uint32_t>(axes.size()), count, units, region(out.memory()));
  return out;
}

void prepare_scatter(const context& device, std::size_t element_bytes) {
  program_for(device, element_bytes);
}

void scatter(const region& values, const region& rows, std::size_t count, std::size_t element_bytes,
             const region& out) {
  const std::uint32_t units = units_in(element_bytes);
  program_for(out.owner(), element_bytes)["scatter"](at_least(count * units), values, rows, count,
                                                     units, out);
}

}  // namespace copse::detail
