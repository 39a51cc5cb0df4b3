#include "algorithms/sort.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "algorithms/scan.hpp"
#include "launch/library_program.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

struct sort_shape {
  std::uint32_t digit_bits;
  std::size_t chunk;
  ndrange range;
};

/// Every work-item writes to one place for each digit, and all those places must stay in the cache.
/// So a CPU has few work-items and wide digits, and a GPU many and narrow ones.
sort_shape shape_for(const device_info& device, std::size_t size) {
  const bool cpu = device.kind == device_kind::cpu;
  const std::size_t items = device.compute_units * (cpu ? 4 : 256);
  const std::size_t chunk = std::max<std::size_t>(divide_up(size, items), cpu ? 4096 : 64);
  const ndrange range = at_least(divide_up(size, chunk));
  return {cpu ? 8U : 4U, chunk, cpu ? range.local(1) : range};
}

}  // namespace

word_entries sort(word_entries input) {
  if (input.size < 2) {
    return input;
  }
  const context device = input.words.owner();
  const std::size_t size = input.size;
  const auto [digit_bits, chunk, range] = shape_for(device.device(), size);
  const library_program kernels(device, {"sort.cl"},
                                {{"COPSE_BITS", input.word_bytes * 8}, {"DIGIT_BITS", digit_bits}});

  struct findings {
    std::uint32_t unsorted;
    std::array<std::uint32_t, 4> varying_bits;
  };
  const region report = region::zeroed(device, 1, sizeof(findings));
  kernels["survey"](range, input.words, size, chunk, report);
  const auto found = report.element<findings>();
  if (found.unsorted == 0) {
    return input;
  }

  const std::size_t counters = divide_up(size, chunk) << digit_bits;
  const region counts = region::scratch(device, counters, sizeof(std::uint64_t));
  region spare_words = region::scratch(device, size, input.word_bytes);
  for (std::uint32_t shift = 0; shift < input.word_bytes * 8; shift += digit_bits) {
    if ((found.varying_bits.at(shift / 32) >> shift % 32) % (1U << digit_bits) == 0) {
      continue;
    }
    region moved_rows = region::scratch(device, size, sizeof(std::uint32_t));
    kernels["count_digits"](range, input.words, size, chunk, shift, counts);
    exclusive_scan(counts, counters);
    kernels["move_digits"](range, input.words, input.rows, size, chunk, shift, counts, spare_words,
                           moved_rows);
    std::swap(input.words, spare_words);
    input.rows = std::move(moved_rows);
  }
  return input;
}

}  // namespace copse::detail
