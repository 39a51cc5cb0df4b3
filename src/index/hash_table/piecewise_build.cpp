#include "index/hash_table/piecewise_build.hpp"

#include <algorithm>
#include <bit>

#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

// In a table that is half full, a run of this many taken slots does not occur by chance.
constexpr std::size_t margin_slots = 128;
// Pieces of 2^this buckets leave room for many work-groups on a compute unit.
constexpr std::uint32_t usual_shift = 9;
// One work-group alone is quicker than a pass up to 2^this buckets.
constexpr std::uint32_t lone_shift = 11;
// A piece of 2^this buckets stays in a CPU core's cache.
constexpr std::uint32_t cached_shift = 13;

/// As in kernels/hash_build.cl.
struct outcome {
  std::uint32_t placed;
  std::uint32_t spilled;
  std::uint32_t failed;
};

std::uint32_t largest_shift(const device_info& device, std::size_t bucket_slots) {
  if (group_items(device) == 1) {
    return cached_shift;
  }
  // The kernel and the driver need a little local memory of their own.
  const std::size_t slots = (device.local_memory - 1024) / sizeof(std::uint32_t);
  return static_cast<std::uint32_t>(std::bit_width((slots - margin_slots) / bucket_slots) - 1);
}

/// A piece has 2^shift buckets: the usual number, or more if that saves a pass over the entries.
std::uint32_t piece_shift(std::uint32_t buckets, std::uint32_t largest) {
  auto shift = static_cast<std::uint32_t>(std::bit_width(buckets - 1));
  if (shift <= std::min(largest, lone_shift)) {
    return shift;
  }
  do {
    shift -= std::min(shift, digit_bits);
  } while (shift > largest);
  return std::max(shift, std::min(usual_shift, largest));
}

}  // namespace

std::optional<std::size_t> build_piecewise(const index_core& index, word_entries entries,
                                           const region& table, std::uint32_t buckets,
                                           std::size_t bucket_slots) {
  const context& device = index.owner();
  const std::uint32_t shift = piece_shift(buckets, largest_shift(device.device(), bucket_slots));
  const auto pieces = static_cast<std::uint32_t>(divide_up(buckets, std::size_t{1} << shift));
  const std::size_t items = group_items(device.device());
  const library_program kernels(
      device,
      {"copse/hash_table.h", "index/hash_table/hash_build.cl",
       items == 1 ? "index/hash_table/hash_in_turn.cl" : "index/hash_table/hash_claims.cl"},
      {{"COPSE_BITS", index.word_bytes() * 8}, {"MARGIN", margin_slots}});
  const std::size_t local_slots = margin_slots + (items == 1 ? 0 : bucket_slots << shift);

  const word_entries parted = partition_by_hash(std::move(entries), buckets, shift);
  const region starts = region::scratch(device, pieces + 1, sizeof(std::uint32_t));
  const region spilled = region::scratch(device, pieces * margin_slots, sizeof(std::uint32_t));
  const region report = region::zeroed(device, 1, sizeof(outcome));
  kernels["find_pieces"](at_least(pieces + 1), parted.words, parted.codec,
                         static_cast<std::uint32_t>(parted.size), buckets, shift, pieces, starts);
  kernels["fill_pieces"](ndrange{pieces * items}, parted.words, parted.rows, parted.codec, starts,
                         buckets, shift, local<std::uint32_t>(local_slots), table, spilled, report);
  kernels["add_spilled"](at_least(pieces), parted.words, parted.rows, parted.codec, spilled, report,
                         table);
  const auto result = report.element<outcome>();
  return result.failed == 0 ? std::optional<std::size_t>(result.placed) : std::nullopt;
}

}  // namespace copse::detail
