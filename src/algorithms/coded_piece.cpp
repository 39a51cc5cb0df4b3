#include "algorithms/coded_piece.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "launch/library_program.hpp"
#include "launch/work_group.hpp"
#include "memory/allocation.hpp"
#include "memory/staging.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

struct dealing_rules {
  /// A window holds so many groups as they come.
  std::size_t most_undealt_groups;
  /// With more blocks, a tile's runs would be shorter than the units in which memory is written.
  std::uint32_t most_bits_of_blocks;
  std::uint32_t least_block_bits;
  std::size_t rows_per_item;
};
constexpr dealing_rules gpu_rules{2048, 7, 9, 16};
constexpr dealing_rules cpu_rules{16384, 10, 12, 32768};

// A GPU deals rows if so many visits to global memory then become visits to a window, or if the
// tallies do not fit its cache, which then holds a few blocks at a time. A CPU's atomics are so
// slow that it always does.
constexpr std::size_t least_dealt_visits = 6;
constexpr std::size_t most_windowed_groups = std::size_t{1} << 17;
constexpr std::size_t most_cached_groups = std::size_t{1} << 22;
// A code, a source and a target.
constexpr std::size_t dealing_bytes = 10;

const dealing_rules& rules_for(const device_info& device) {
  return group_items(device) == 1 ? cpu_rules : gpu_rules;
}

std::uint32_t tile_of(const device_info& device) {
  // A row takes six bytes of local memory, and the blocks take some too.
  return static_cast<std::uint32_t>(std::min<std::size_t>(
      group_items(device) * rules_for(device).rows_per_item, device.local_memory / 10));
}

kernel blocks_kernel(const context& device, std::string_view name) {
  return library_program(device, {"algorithms/blocks.cl"})[name];
}

}  // namespace

placed_elements::placed_elements(const context& device,
                                 const std::optional<shared_column>& elements, bool alone)
    : memory(device) {
  if (!elements) {
    return;
  }
  owner = elements->owner;
  bytes = bytes_of(elements->type);
  if (elements->device != nullptr) {
    elements->device->memory()->lend(device, access::read);
    memory = region(elements->device->memory());
    first = elements->first;
  } else {
    memory = alone ? reach_column(device, *elements, bytes) : elements->memory(device);
  }
}

coded_piece::coded_piece(placed_elements codes, std::size_t rows, std::size_t groups,
                         std::size_t visits, std::size_t first_row)
    : codes_(std::move(codes)),
      size_(rows),
      groups_(groups),
      first_row_(first_row),
      block_bits_(static_cast<std::uint32_t>(std::bit_width(std::max<std::size_t>(groups, 1) - 1))),
      sources_(codes_.memory.owner()),
      targets_(sources_) {
  const context& device = sources_.owner();
  const bool is_cpu = group_items(device.device()) == 1;
  const tuning& tuned = tuning_of(device);
  if (size_ == 0 || groups <= rules_for(device.device()).most_undealt_groups ||
      size_ < (is_cpu ? tuned.brief_max_rows : tuned.fitted_min_queries)) {
    return;
  }
  if (is_cpu || (visits >= least_dealt_visits && groups <= most_windowed_groups) ||
      groups > most_cached_groups) {
    deal();
  }
  is_scattered_ = !is_cpu && (!is_dealt() || groups > most_windowed_groups);
}

std::size_t coded_piece::scratch_per_row(std::size_t groups) {
  return groups > gpu_rules.most_undealt_groups ? dealing_bytes : 0;
}

void coded_piece::deal() {
  const context& device = sources_.owner();
  const device_info& info = device.device();
  const dealing_rules& rules = rules_for(info);
  const std::uint32_t shift =
      std::max(rules.least_block_bits + rules.most_bits_of_blocks, block_bits_) -
      rules.most_bits_of_blocks;
  const auto blocks = static_cast<std::uint32_t>(((groups_ - 1) >> shift) + 1);
  const auto count = static_cast<std::uint32_t>(size_);
  const std::uint32_t tile = tile_of(info);
  const auto chunk = static_cast<std::uint32_t>(
      round_up(divide_up(size_, std::size_t{16} * info.compute_units), tile));

  std::vector<std::uint32_t> sizes(blocks + 1);
  const region cursors = region::zeroed(device, sizes.size(), sizeof(std::uint32_t));
  blocks_kernel(device, "count_blocks")(ndrange{divide_up(size_, chunk) * group_items(info)},
                                        codes_.memory, codes_.first, count, chunk, shift, blocks,
                                        local<std::uint32_t>(sizes.size()), cursors);
  cursors.download(sizes.data(), sizes.size() * sizeof(std::uint32_t));
  // Keys that come in order, or that are nearly all new, have their groups in runs already.
  if (sizes.back() > count / 4 * 3) {
    return;
  }
  std::exclusive_scan(sizes.begin(), sizes.end(), sizes.begin(), 0U);
  cursors.upload(sizes.data(), sizes.size() * sizeof(std::uint32_t));

  sources_ = region::scratch(device, size_, sizeof(std::uint16_t));
  targets_ = region::scratch(device, size_, sizeof(row));
  const region dealt = region::scratch(device, size_, sizeof(row));
  blocks_kernel(device, "deal_blocks")(ndrange{divide_up(size_, tile) * group_items(info)},
                                       codes_.memory, codes_.first, count, tile, shift, blocks,
                                       local<std::uint32_t>(tile), local<std::uint16_t>(tile),
                                       local<std::uint32_t>(blocks), local<std::uint32_t>(blocks),
                                       cursors, sources_, targets_, dealt);
  codes_ = {dealt, sizeof(row)};
  block_bits_ = shift;
}

placed_elements coded_piece::followed(const region& elements, std::size_t first,
                                      std::size_t bytes) const {
  const context& device = sources_.owner();
  const std::uint32_t tile = tile_of(device.device());
  const region dealt = region::scratch(device, size_, bytes);
  blocks_kernel(device, "follow_blocks")(
      ndrange{divide_up(size_, tile) * group_items(device.device())}, elements, first,
      static_cast<std::uint32_t>(bytes), static_cast<std::uint32_t>(size_), tile, sources_,
      targets_, dealt);
  return {dealt, bytes};
}

placed_elements coded_piece::arranged(const placed_elements& elements) const {
  return is_dealt() && !elements.memory.null()
             ? followed(elements.memory, elements.first, elements.bytes)
             : elements;
}

placed_elements coded_piece::row_numbers() const {
  const context& device = sources_.owner();
  return is_dealt() ? followed(region(device), first_row_, sizeof(row)) : placed_elements(device);
}

}  // namespace copse::detail
