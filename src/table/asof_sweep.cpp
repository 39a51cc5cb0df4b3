#include "table/asof_sweep.hpp"

#include <algorithm>

#include "runtime/arithmetic.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

// So that no two cores write to one cache line.
constexpr std::size_t rows_per_line = 128 / sizeof(row);
// A part of the left may pass many more right rows than another.
constexpr std::size_t parts_per_core = 4;

std::uint32_t rows_of(const timed_codes& side) {
  return static_cast<std::uint32_t>(side.times.size);
}

std::size_t most_parts(const context& device) {
  return parts_per_core * device.device().compute_units;
}

}  // namespace

library_program asof_kernels(const timed_codes& side, bool mirrored) {
  const context& device = side.codes.owner();
  const bool on_cpu = device.device().kind == device_kind::cpu;
  return {device,
          {"table/asof.cl", on_cpu ? "table/asof_sweep.cl" : "table/asof_bisect.cl"},
          {{"FIXED_TYPE", number_of(side.times.type.first)}, {"MIRRORED", mirrored ? 1U : 0U}}};
}

bool asof_sweep::applies() const {
  const context& device = left.codes.owner();
  if (device.device().kind != device_kind::cpu) {
    return false;
  }
  const region disordered = region::zeroed(device, 1, sizeof(std::uint32_t));
  for (const timed_codes* side : {&left, &right}) {
    asof_kernels(left, false)["find_disorder"](ndrange{most_parts(device)}.local(1),
                                               side->times.elements, rows_of(*side), disordered);
  }
  return disordered.element<std::uint32_t>() == 0;
}

region asof_sweep::closest(bool later, bool exact) const {
  const context& device = left.codes.owner();
  const std::size_t pitch = round_up(std::max<std::size_t>(groups, 1), rows_per_line);
  // The tables are no larger than the columns.
  const std::size_t parts =
      std::clamp<std::size_t>((left.times.size + right.times.size) / pitch, 1, most_parts(device));
  const region latest = region::scratch(device, parts * pitch, sizeof(row));
  latest.fill(0xFF, parts * pitch * sizeof(row));
  const library_program kernels = asof_kernels(left, later);
  kernels["note_passed"](ndrange{parts}.local(1), left.times.elements, rows_of(left), right.codes,
                         right.times.elements, rows_of(right), std::uint32_t{exact}, pitch, latest);
  kernels["carry_passed"](at_least(pitch), pitch, parts, latest);
  region found = region::scratch(device, left.times.size, sizeof(row));
  kernels["sweep"](ndrange{parts}.local(1), left.codes, left.times.elements, rows_of(left),
                   right.codes, right.times.elements, rows_of(right), std::uint32_t{exact}, pitch,
                   latest, found);
  return found;
}

}  // namespace copse::detail
