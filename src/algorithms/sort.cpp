#include "algorithms/sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "launch/library_program.hpp"
#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

constexpr std::size_t digits = std::size_t{1} << digit_bits;
// Past this many ties, sorting by all the digits is quicker than comparing them.
constexpr std::uint32_t most_ties = 256;

// Small tiles are quick to compile, and spread a short input over the whole GPU.
constexpr std::size_t brief_keys_per_item = 4;

/// As in kernels/algorithms/sort.cl.
constexpr std::uint32_t narrow_words = 256;
struct digit_rule {
  std::uint32_t shift;
  std::uint32_t hash_range;
};

struct findings {
  std::uint32_t unsorted;
  std::array<std::uint32_t, 4> varying_bits;
  /// By the number of bits up to the highest that differs, how many pairs of neighbours were seen.
  std::array<std::uint32_t, 129> nearest;

  /// The shifts of the digits that cover the bits that vary, from the highest down.
  [[nodiscard]] std::vector<std::uint32_t> shifts() const {
    std::vector<std::uint32_t> found;
    for (std::uint32_t end = 128; end != 0;) {
      if ((varying_bits.at((end - 1) / 32) >> (end - 1) % 32) % 2 == 0) {
        --end;
      } else {
        end = found.emplace_back(std::max(end, digit_bits) - digit_bits);
      }
    }
    return found;
  }

  /// About how many others share a word's bits from `shift` up. If the input is shuffled, each of
  /// them is its neighbour with a chance of one in the size.
  [[nodiscard]] std::size_t ties(std::uint32_t shift) const {
    return std::accumulate(nearest.begin(), nearest.begin() + shift + 1, std::size_t{0});
  }
};

/// Keys in a work-item's share of a tile: as many as fit its registers, and local memory beside the
/// kernel's tables.
std::size_t keys_per_item(const device_info& device, std::size_t word_bytes) {
  constexpr std::size_t register_bytes = 480;
  constexpr std::size_t table_bytes = 1280;
  constexpr std::size_t table_bytes_per_item = 25;
  // With more, AMD's compute units would have neither memory nor registers to spare.
  const std::size_t local_bytes = std::min<std::size_t>(device.local_memory, 48 << 10);
  const std::size_t fitting =
      ((local_bytes - table_bytes) / group_items(device) - table_bytes_per_item) / 4;
  return std::min(fitting, register_bytes / (word_bytes + 4)) / 4 * 4;
}

class radix_sort {
 public:
  explicit radix_sort(word_entries input, bool by_hash = false)
      : entries_(std::move(input)),
        device_(entries_.words.owner()),
        items_(group_items(device_.device())),
        brief_(entries_.size < tuning_of(device_).brief_max_rows),
        per_item_(items_ == 1 ? 1
                  : brief_    ? brief_keys_per_item
                              : keys_per_item(device_.device(), entries_.word_bytes)),
        kernels_(device_,
                 {"algorithms/sort.cl",
                  items_ == 1 ? "algorithms/sort_chunks.cl" : "algorithms/sort_tiles.cl"},
                 {{"COPSE_BITS", widens() ? 64 : entries_.word_bytes * 8},
                  {brief_ ? "BRIEF" : "BY_HASH", !brief_ && by_hash ? 1U : 0U},
                  {"PER_ITEM", per_item_}}) {}

  [[nodiscard]] word_entries result() && { return std::move(entries_); }

  [[nodiscard]] findings survey() const {
    // Enough that the atomics at the end cost little.
    const std::uint32_t per_item = items_ == 1 ? 2048 : 32;
    const region report = region::zeroed(device_, 1, sizeof(findings));
    kernels_["survey"](at_least(divide_up(entries_.size - 1, items_ * per_item) * items_),
                       entries_.words, codec(), count(), per_item, report);
    return report.element<findings>();
  }

  /// On a GPU, comparing this many ties for each word takes as long as a pass. A CPU mispredicts
  /// a branch for each.
  [[nodiscard]] std::size_t ties_per_pass() const { return items_ == 1 ? 1 : 12; }

  void encode() {
    region words = region::scratch(device_, entries_.size, entries_.word_bytes);
    kernels_["encode"](at_least(entries_.size), entries_.words, entries_.size, codec(), words);
    entries_.words = std::move(words);
    entries_.codec = 0;
  }

  void pass(digit_rule rule) {
    // Each tile writes to one place for each digit, and on a CPU those must stay in a core's cache.
    const auto tile = static_cast<std::uint32_t>(
        items_ == 1 ? std::max<std::size_t>(
                          divide_up(entries_.size, 4 * device_.device().compute_units), 4096)
                    : items_ * per_item_);
    const std::size_t tiles = divide_up(entries_.size, tile);
    const auto stride = static_cast<std::uint32_t>(round_up(tiles, 4));
    const region counts = region::scratch(device_, stride * digits, sizeof(std::uint32_t));
    const region totals = region::scratch(device_, digits, sizeof(std::uint32_t));
    word_entries moved = room();
    const ndrange by_tile{tiles * items_};
    kernels_["count_digits"](by_tile, entries_.words, codec(), count(), rule, tile, stride, counts);
    if (items_ != 1) {
      kernels_["scan_digits"](ndrange{digits * items_}, counts, stride, totals);
    }
    kernels_["move_digits"](by_tile, entries_.words, entries_.rows, codec(), count(), rule, tile,
                            stride, counts, totals, moved.words, moved.rows);
    entries_ = std::move(moved);
  }

  void passes(std::span<const std::uint32_t> highest_first) {
    std::for_each(highest_first.rbegin(), highest_first.rend(), [&](std::uint32_t shift) {
      pass({shift, 0});
    });
  }

  /// Gives whether the entries are in order now. Equal words keep their order either way.
  [[nodiscard]] bool settle_ties(std::uint32_t low_bits) {
    const region failed = region::zeroed(device_, 1, sizeof(std::uint32_t));
    word_entries moved = room();
    kernels_["settle_ties"](at_least(entries_.size), entries_.words, entries_.rows, codec(),
                            count(), low_bits, most_ties, failed, moved.words, moved.rows);
    entries_ = std::move(moved);
    return failed.element<std::uint32_t>() == 0;
  }

 private:
  [[nodiscard]] bool widens() const { return brief_ && entries_.word_bytes == 4; }
  [[nodiscard]] std::uint32_t codec() const {
    return entries_.codec | (widens() ? narrow_words : 0);
  }
  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(entries_.size); }

  [[nodiscard]] word_entries room() const {
    return {region::scratch(device_, entries_.size, entries_.word_bytes),
            region::scratch(device_, entries_.size, sizeof(std::uint32_t)), entries_.size,
            entries_.word_bytes};
  }

  word_entries entries_;
  context device_;
  std::size_t items_;
  bool brief_;
  std::size_t per_item_;
  library_program kernels_;
};

}  // namespace

word_entries encoded(word_entries input) {
  if (input.codec == 0 || input.size == 0) {
    input.codec = 0;
    return input;
  }
  radix_sort sorter(std::move(input));
  sorter.encode();
  return std::move(sorter).result();
}

word_entries sort(word_entries input) {
  if (input.size < 2 || input.in_order) {
    return encoded(std::move(input));
  }
  radix_sort sorter(std::move(input));
  const findings found = sorter.survey();
  if (found.unsorted == 0) {
    return encoded(std::move(sorter).result());
  }

  // The highest digits leave few ties among most words, and comparing those saves the other passes.
  const std::vector<std::uint32_t> shifts = found.shifts();
  const auto enough = std::ranges::find_if(
      shifts, [&](std::uint32_t shift) { return found.ties(shift) <= sorter.ties_per_pass(); });
  // Comparing costs more than one pass.
  if (shifts.end() - enough > 2) {
    sorter.passes({shifts.begin(), enough + 1});
    if (sorter.settle_ties(*enough)) {
      return std::move(sorter).result();
    }
  }
  sorter.passes(shifts);
  return std::move(sorter).result();
}

word_entries partition_by_bits(word_entries input, std::uint32_t low, std::uint32_t high) {
  radix_sort sorter(std::move(input));
  for (std::uint32_t shift = low; shift < high; shift += digit_bits) {
    sorter.pass({shift, 0});
  }
  return std::move(sorter).result();
}

word_entries partition_by_hash(word_entries input, std::uint32_t range, std::uint32_t low_bits) {
  const auto bits = static_cast<std::uint32_t>(std::bit_width(range - 1));
  if (bits <= low_bits || input.size == 0) {
    return input;
  }
  radix_sort sorter(std::move(input), true);
  for (std::uint32_t shift = low_bits; shift < bits; shift += digit_bits) {
    sorter.pass({shift, range});
  }
  return std::move(sorter).result();
}

}  // namespace copse::detail
