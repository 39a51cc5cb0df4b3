#include "algorithms/group_tally.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "launch/library_program.hpp"
#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/tuning.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

// Several work-groups with a window of this size fit a GPU's compute unit.
constexpr std::size_t gpu_window_bytes = std::size_t{40} << 10;
// One of this size fits a core's own cache.
constexpr std::size_t cpu_window_bytes = std::size_t{640} << 10;
// With a copy of the window for each member of a warp, none waits for another.
constexpr std::uint32_t most_spread = 5;
// Among far more groups than slots, a GPU's window need only catch the frequent ones.
constexpr std::uint32_t sparse_window_shift = 9;
// Fewer rows do not pay for a work-group.
constexpr std::size_t least_chunk = 4096;

/// As in kernels/algorithms/long_numbers.h and tally.cl.
constexpr std::uint32_t wide_decimal = 16;
struct tally_plan {
  std::uint64_t first_code, first_number, first_other, first_null;
  std::uint32_t first_row, count, groups, type, other_type, operation, part, limbs, width, chunk,
      shift, spread, lead, other_lead, clears;
};

std::uint32_t log2_floor(std::size_t value) {
  return static_cast<std::uint32_t>(std::bit_width(value)) - 1;
}

std::uint32_t log2_ceiling(std::size_t value) { return log2_floor(std::bit_ceil(value)); }

bool is_short_integer(key_type type) { return bytes_of(type) <= 4 && !is_floating(type.first); }

/// The limbs that 2^30 rows cannot overflow.
std::uint32_t slot_limbs_for(tallied kind, key_type type, key_type other) {
  if (kind == tallied::product) {
    return type == wide_type || other == wide_type             ? 12
           : is_short_integer(type) && is_short_integer(other) ? 3
                                                               : 8;
  }
  if (kind != tallied::sum) {
    return 1;
  }
  return type == wide_type ? 5 : is_floating(type.first) ? 4 : is_short_integer(type) ? 2 : 3;
}

std::uint32_t width_for(tallied kind, key_type type, std::uint32_t slot_limbs, std::size_t rows) {
  switch (kind) {
    case tallied::lead:
      return 1;
    case tallied::minimum:
    case tallied::maximum:
      return static_cast<std::uint32_t>(divide_up(bytes_of(type), sizeof(std::uint32_t)));
    default:
      return slot_limbs == 2 && rows > INT32_MAX ? 4 : slot_limbs + slot_limbs % 2;
  }
}

struct window_shape {
  std::uint32_t shift;
  std::uint32_t spread;
  std::size_t words;
  std::size_t holders;
  /// The rows of a work-group.
  std::size_t chunk;
};

window_shape window_for(const device_info& device, const coded_piece& piece, std::size_t limbs) {
  const std::size_t items = group_items(device);
  const bool alone = items == 1;
  const std::size_t room = std::min<std::size_t>(alone ? cpu_window_bytes : gpu_window_bytes,
                                                 device.local_memory - 1024);
  const std::size_t slot_bytes = sizeof(std::uint32_t) * (alone ? round_up(limbs, 2) : limbs);
  // A few rows do not pay for clearing a large window.
  const auto most_shift = [&](std::size_t bytes) {
    return std::min(log2_floor(room / bytes), log2_ceiling(piece.size()));
  };
  window_shape shape{};
  shape.shift = piece.block_bits();
  bool is_sparse = false;
  if (!alone && !piece.is_dealt() && shape.shift <= most_shift(slot_bytes)) {
    shape.spread = std::min({most_shift(slot_bytes) - shape.shift, most_spread, log2_floor(items)});
  } else {
    const std::uint32_t most = most_shift(slot_bytes + sizeof(std::uint32_t));
    is_sparse = !alone && shape.shift > most + 2;
    // A GPU's window has room for the next block too, if it can, since it never empties a slot.
    shape.shift = std::min(most, is_sparse ? sparse_window_shift : shape.shift + (alone ? 0 : 1));
    shape.holders = std::size_t{1} << shape.shift;
  }
  const std::size_t slots = std::size_t{1} << (shape.shift + shape.spread);
  shape.words = divide_up(slots * slot_bytes, sizeof(std::uint64_t));
  // Long enough to pay for clearing and adding a window, and short enough to fill the device. With
  // large blocks, the work-groups that run together should be in so few that those stay in the
  // cache.
  const std::size_t share = piece.size() / (device.compute_units * (alone ? 4 : 32));
  shape.chunk = round_up(
      std::max({4 * slots, least_chunk, is_sparse && piece.is_dealt() ? 0 : share}), items);
  return shape;
}

}  // namespace

void check_group_count(std::size_t groups) {
  if (groups > npos) {
    throw usage_error(
        fmt::format("{} groups asked for, but codes can name at most {}", groups, npos));
  }
}

std::uint32_t tallied_type(key_type type) {
  return type == wide_type ? wide_decimal : number_of(type.first);
}

group_tally::group_tally(const context& device, tallied kind, std::size_t rows, key_type type,
                         std::optional<key_type> other)
    : kind_(kind == tallied::count && rows > UINT32_MAX ? tallied::sum : kind),
      rows_(rows),
      type_(type),
      other_(other.value_or(type)),
      slot_limbs_(slot_limbs_for(kind_, type_, other_)),
      width_(kind == tallied::count ? 2 : width_for(kind, type, slot_limbs_, rows)),
      limbs_(device, width_ * sizeof(std::uint32_t), 0),
      before_(device) {}

group_tally group_tally::wrapping(const buffer& totals, scalar type) {
  group_tally tally(totals.owner(), tallied::sum, 0, {type});
  tally.width_ = 2;
  tally.limbs_ = buffer(totals.memory(), sizeof(std::uint64_t), totals.size());
  return tally;
}

std::size_t group_tally::visits() const {
  switch (kind_) {
    case tallied::minimum:
    case tallied::maximum:
      return width_;
    case tallied::sum:
    case tallied::product:
      return width_ / 2;
    default:
      return 1;
  }
}

void group_tally::add(const coded_piece& piece, const tallied_values& values) {
  // So few rows have one work-group, which saves a command by clearing new tallies itself.
  const bool clears = limbs_.size() == 0 && piece.size() != 0 &&
                      std::max(piece.size(), piece.groups()) <= least_chunk;
  if (clears) {
    limbs_ = buffer(device(), limbs_.element_bytes(), piece.groups());
  } else if (piece.groups() > limbs_.size()) {
    limbs_.resize(piece.groups());
  }
  if (piece.size() == 0 || piece.groups() == 0 || takes_common_lead(piece, values)) {
    return;
  }
  if (started_ && kind_ == tallied::lead) {
    before_ = copy_of_limbs();
  } else if (started_ && (values.leads != nullptr || values.other_leads != nullptr)) {
    follow(values);
  }
  const std::uint32_t parts = kind_ == tallied::minimum || kind_ == tallied::maximum ? width_ : 1;
  const region earlier = started_ && parts > 1 ? copy_of_limbs() : region(device());
  for (std::uint32_t part = 0; part < parts; ++part) {
    pass(piece, values, part, clears && part == 0);
    if (!earlier.null() && part + 1 < parts) {
      library_program(device(), {"algorithms/tally_rescale.cl"})["follow_merits"](
          at_least(groups()), earlier, groups(), width_, part, limbs());
    }
  }
  started_ = true;
}

bool group_tally::takes_common_lead(const coded_piece& piece, const tallied_values& values) {
  // It pays where each row would have to fetch its group's lead from far away.
  if (kind_ != tallied::lead || piece.size() != rows_ || !piece.is_scattered()) {
    return false;
  }
  const device_info& info = device().device();
  const library_program kernels(device(), {"algorithms/common_lead.cl"});
  const region bounds = region::zeroed(device(), 2, sizeof(std::uint32_t));
  const std::size_t chunk = round_up(divide_up(piece.size(), info.compute_units * 32), least_chunk);
  kernels["bound_leads"](ndrange{divide_up(piece.size(), chunk) * group_items(info)},
                         values.numbers.memory, values.numbers.first, values.nulls.memory,
                         values.nulls.first, static_cast<std::uint32_t>(piece.size()),
                         static_cast<std::uint32_t>(chunk), tallied_type(type_), bounds);
  const auto [most, complement] = bounds.element<std::array<std::uint32_t, 2>>();
  // The bits that kernels/algorithms/fixed_point.h keeps below a float, and the lead of infinity.
  const auto [spare, boundless] =
      type_.first == scalar::f32 ? std::pair(64U, 255U) : std::pair(35U, 2047U);
  if (most == 0 || most == boundless || most - ~complement > spare) {
    return false;
  }
  common_lead_ = most;
  kernels["share_lead"](at_least(groups()), most, groups(), limbs());
  return true;
}

region group_tally::copy_of_limbs() const {
  region copy = region::scratch(device(), groups(), width_ * sizeof(std::uint32_t));
  copy.copy_from(limbs(), std::size_t{groups()} * width_ * sizeof(std::uint32_t));
  return copy;
}

void group_tally::follow(const tallied_values& values) const {
  const auto before = [&](const group_tally* leads) {
    return leads != nullptr ? leads->before_ : region(device());
  };
  library_program(device(), {"algorithms/tally_rescale.cl"})["follow_leads"](
      at_least(groups()), before(values.leads), limbs_of(device(), values.leads),
      tallied_type(type_), before(values.other_leads), limbs_of(device(), values.other_leads),
      tallied_type(other_), groups(), width_ / 2, limbs());
}

void group_tally::pass(const coded_piece& piece, const tallied_values& values, std::uint32_t part,
                       bool clears) const {
  const window_shape window = window_for(device().device(), piece, slot_limbs_);
  const tally_plan plan{piece.codes().first,
                        values.numbers.first,
                        values.others.first,
                        values.nulls.first,
                        static_cast<std::uint32_t>(piece.first_row()),
                        static_cast<std::uint32_t>(piece.size()),
                        static_cast<std::uint32_t>(piece.groups()),
                        tallied_type(type_),
                        tallied_type(other_),
                        static_cast<std::uint32_t>(kind_),
                        part,
                        slot_limbs_,
                        width_,
                        static_cast<std::uint32_t>(window.chunk),
                        window.shift,
                        window.spread,
                        values.leads != nullptr ? values.leads->common_lead_ : 0,
                        values.other_leads != nullptr ? values.other_leads->common_lead_ : 0,
                        clears};
  std::vector<library_program::number> defines;
  const bool is_fitted = piece.size() >= tuning_of(device()).fitted_min_queries;
  if (is_fitted) {
    defines = {{"FIXED_TYPE", plan.type},
               {"FIXED_OTHER_TYPE", plan.other_type},
               {"FIXED_OPERATION", plan.operation},
               {"FIXED_LIMBS", slot_limbs_},
               {"FIXED_WIDTH", width_}};
  }
  if (kind_ == tallied::product) {
    defines.insert(defines.end(), {{"PRODUCTS", 1}, {"WORDS", is_fitted ? width_ / 2 : 6}});
  }
  library_program(device(), {"algorithms/tally.cl"}, defines)["tally_rows"](
      ndrange{divide_up(piece.size(), window.chunk) * group_items(device().device())}, plan,
      piece.codes().memory, values.numbers.memory, values.others.memory, values.nulls.memory,
      limbs_of(device(), values.leads), limbs_of(device(), values.other_leads),
      local<std::uint64_t>(window.words), static_cast<std::uint32_t>(window.words),
      local<std::uint32_t>(std::max<std::size_t>(window.holders, 1)),
      static_cast<std::uint32_t>(window.holders), limbs());
}

}  // namespace copse::detail
