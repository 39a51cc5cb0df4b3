#include "column/offsets.hpp"

#include <algorithm>
#include <future>
#include <span>
#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/key.hpp>

#include "launch/library_program.hpp"
#include "memory/copy_crew.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

// As in find_bad_offsets.
constexpr std::size_t block_offsets = std::size_t{1} << 31;
// Enough offsets to pay for starting a thread.
constexpr std::size_t least_share = std::size_t{1} << 19;

[[noreturn]] void refuse_offset(std::size_t position, std::uint64_t offset, std::size_t limit,
                                offset_names names) {
  throw usage_error(
      fmt::format("offset {} of the {} is {}, which {}; offsets must not decrease nor pass the {}",
                  position, names.ranges, offset,
                  offset > limit ? fmt::format("passes their {} {}", limit, names.elements)
                                 : "is less than the one before",
                  names.elements));
}

void check_on_device(raw_column offsets, std::size_t limit, offset_names names) {
  const context& device = offsets.device->owner();
  const region given = region::of(device, offsets, sizeof(std::uint64_t));
  const std::size_t blocks = offsets.size / block_offsets + 1;
  const region first_bad = region::scratch(device, blocks, sizeof(row));
  first_bad.fill(0xFF, blocks * sizeof(row));
  library_program(device, {"column/offsets.cl"})["find_bad_offsets"](
      at_least(offsets.size), given, offsets.size, limit, first_bad);
  for (std::size_t block = 0; block < blocks; ++block) {
    if (const auto found = first_bad.element<row>(block); found != npos) {
      const std::size_t position = block * block_offsets + found;
      refuse_offset(position, given.element<std::uint64_t>(position), limit, names);
    }
  }
}

/// One thread would take longer than the strings take to cross the bus.
void check_on_host(std::span<const std::uint64_t> given, std::size_t limit, offset_names names) {
  const std::size_t share =
      std::max(least_share, divide_up(given.size(), threads_for(given.size_bytes())));
  const auto check_from = [=](std::size_t first) {
    for (std::size_t i = first, end = std::min(first + share, given.size()); i < end; ++i) {
      if (given[i] > limit || (i != 0 && given[i] < given[i - 1])) {
        refuse_offset(i, given[i], limit, names);
      }
    }
  };
  std::vector<std::future<void>> others;
  for (std::size_t first = share; first < given.size(); first += share) {
    others.push_back(std::async(check_from, first));
  }
  check_from(0);
  std::ranges::for_each(others, &std::future<void>::get);
}

}  // namespace

void check_offsets(raw_column offsets, std::size_t limit, offset_names names) {
  if (offsets.size == 0) {
    throw usage_error(fmt::format("{0} need one more offset than there are {0}, but none was given",
                                  names.ranges));
  }
  if (offsets.device != nullptr) {
    return check_on_device(offsets, limit, names);
  }
  check_on_host({static_cast<const std::uint64_t*>(offsets.host), offsets.size}, limit, names);
}

bool are_multiples(const region& offsets, std::size_t count, std::uint64_t step) {
  const region uneven = region::zeroed(offsets.owner(), 1, sizeof(std::uint32_t));
  library_program(offsets.owner(), {"column/offsets.cl"})["find_uneven"](at_least(count), offsets,
                                                                         count, step, uneven);
  return uneven.element<std::uint32_t>() == 0;
}

void write_multiples(std::uint64_t step, std::size_t count, const region& target) {
  library_program(target.owner(), {"column/offsets.cl"})["write_multiples"](at_least(count), step,
                                                                            count, target);
}

void widen_offsets(const region& narrow, std::size_t count, const region& target) {
  library_program(target.owner(), {"column/offsets.cl"})["widen_offsets"](at_least(count), narrow,
                                                                          count, target);
}

void shift_offsets(const region& offsets, std::size_t count, std::uint64_t by, const region& target,
                   std::size_t first) {
  library_program(target.owner(), {"column/offsets.cl"})["shift_offsets"](at_least(count), offsets,
                                                                          count, by, target, first);
}

}  // namespace copse::detail
