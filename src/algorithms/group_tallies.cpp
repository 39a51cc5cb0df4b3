#include "algorithms/group_tallies.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/kernel.hpp>

#include "algorithms/sort.hpp"
#include "algorithms/transfer.hpp"
#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

// Several work-groups with a window of this size fit a GPU's compute unit.
constexpr std::size_t gpu_window_bytes = std::size_t{32} << 10;
// One of this size fits a core's own cache.
constexpr std::size_t cpu_window_bytes = std::size_t{256} << 10;
// With a copy of the window for each member of a warp, none waits for another.
constexpr std::uint32_t most_spread = 5;
// Two copies of the codes and rows while they are partitioned, and one of the values.
constexpr std::size_t partition_bytes = 24;

std::uint32_t log2_floor(std::size_t value) {
  return static_cast<std::uint32_t>(std::bit_width(value)) - 1;
}

/// Those that a window has for each group.
std::size_t window_limbs(scalar type, operation wanted) {
  return wanted != operation::sum ? 1 : is_floating(type) ? 4 : 2;
}

}  // namespace

void check_group_count(std::size_t groups) {
  if (groups > npos) {
    throw usage_error(
        fmt::format("{} groups asked for, but codes can name at most {}", groups, npos));
  }
}

group_tallies::group_tallies(const context& device, std::size_t groups, scalar type,
                             operation wanted, const region& wrapping_totals)
    : device_(device),
      groups_(static_cast<std::uint32_t>(groups)),
      type_(type),
      wanted_(wanted),
      exact_(wrapping_totals.null()),
      leads_(device),
      limbs_(wrapping_totals),
      counts_(device),
      seen_(device) {
  const device_info& info = device_.device();
  const std::size_t window_bytes =
      std::min<std::size_t>(info.kind == device_kind::cpu ? cpu_window_bytes : gpu_window_bytes,
                            info.local_memory - 1024);
  const std::uint32_t most_shift =
      log2_floor(window_bytes / sizeof(std::uint32_t) / window_limbs(type, wanted));
  shift_ = std::min(most_shift, log2_floor(std::bit_ceil(groups)));
  spread_ = std::min({most_shift - shift_, most_spread, log2_floor(group_items(info))});
  windows_ = static_cast<std::uint32_t>(divide_up(groups, std::size_t{1} << shift_));

  if (wanted != operation::sum || is_floating(type)) {
    leads_ = zeroed_limbs(1);
  }
  if (exact_ && (wanted == operation::sum || bytes_of(type) == 8)) {
    limbs_ = zeroed_limbs(wanted == operation::sum ? 4 : 1);
  }
}

group_tallies::group_tallies(const context& device, std::size_t groups, scalar type,
                             operation wanted, with_counts counted)
    : group_tallies(device, groups, type, wanted, region(device)) {
  if (counted == with_counts::yes && wanted == operation::sum) {
    counts_ = zeroed_limbs(2);
  } else if (counted == with_counts::yes && !is_floating(type)) {
    // A float shows in its group's lead, which is then never zero.
    seen_ = zeroed_limbs(1);
  }
}

group_tallies group_tallies::wrapping(const region& totals, std::size_t groups, scalar type) {
  return {totals.owner(), groups, type, operation::sum, totals};
}

std::size_t group_tallies::scratch_per_row() const { return windows_ > 1 ? partition_bytes : 0; }

void group_tallies::add(const region& codes, const region& values, std::size_t count) {
  const region none(device_);
  const windowed_rows rows = partition({codes, {values, count, type_}, none});
  if (!leads_.null()) {
    region old_leads(device_);
    if (started_ && !limbs_.null()) {
      old_leads = region::scratch(device_, groups_, sizeof(std::uint32_t));
      old_leads.copy_from(leads_, groups_ * sizeof(std::uint32_t));
    }
    tally(rows, wanted_, step::leads, leads_);
    if (!old_leads.null()) {
      kernels({})["follow_leads"](at_least(groups_), old_leads, leads_, groups_, number_of(type_),
                                  wanted_, limbs_);
    }
  }
  if (!limbs_.null()) {
    tally(rows, wanted_, exact_ ? step::limbs : step::wrapping_sums, limbs_);
  }
  if (!counts_.null()) {
    tally({rows.codes, {none, count, scalar::u64}, rows.starts}, operation::sum,
          step::wrapping_sums, counts_);
  }
  if (!seen_.null()) {
    tally({rows.codes, {none, count, scalar::u32}, rows.starts}, operation::maximum, step::leads,
          seen_);
  }
  started_ = true;
}

void group_tallies::finish(const region& totals, std::size_t known) const {
  finish(totals, known, region(device_), nullptr);
}

void group_tallies::finish_with_nulls(const region& results, const region& empty) const {
  finish(results, 0, empty, nullptr);
}

void group_tallies::finish_checked(const region& totals, std::size_t known,
                                   const overflow_check& check) const {
  // The first totals must outlast an error.
  const region sums = known == 0 ? totals : region::scratch(device_, groups_, sizeof(std::int64_t));
  if (known != 0) {
    sums.copy_from(totals, std::min<std::size_t>(known, groups_) * sizeof(std::int64_t));
  }
  finish(sums, known, region(device_), &check);
  check.throw_if_raised();
  if (known != 0) {
    totals.copy_from(sums, groups_ * sizeof(std::int64_t));
  }
}

void group_tallies::finish(const region& totals, std::size_t known, const region& empty,
                           const overflow_check* check) const {
  kernels({})["finish_tallies"](at_least(groups_), leads_, limbs_, counts_,
                                seen_.null() ? leads_ : seen_, groups_, number_of(type_), wanted_,
                                known, check != nullptr ? check->least() : std::int64_t{0}, totals,
                                empty, check != nullptr ? check->flag() : region(device_));
}

region group_tallies::zeroed_limbs(std::size_t count) const {
  return region::zeroed(device_, groups_, count * sizeof(std::uint32_t));
}

library_program group_tallies::kernels(const std::vector<library_program::number>& defines) const {
  return {device_, {"algorithms/reduce_by.cl"}, defines};
}

group_tallies::windowed_rows group_tallies::partition(windowed_rows rows) const {
  if (windows_ == 1) {
    return rows;
  }
  const std::size_t count = rows.values.count;
  region& values = rows.values.elements;
  const std::size_t value_bytes = bytes_of(type_);
  // Values of a row's size can travel in its place.
  const bool carried = value_bytes == sizeof(row);
  const auto bits = static_cast<std::uint32_t>(round_up(log2_floor(windows_ - 1) + 1, digit_bits));
  const word_entries parted = partition_by_bits(
      {rows.codes, carried ? values : region(device_), count, sizeof(row)}, shift_, shift_ + bits);
  rows.codes = parted.words;
  if (carried) {
    values = parted.rows;
  } else if (!values.null()) {
    const gatherer fetch(values, count, value_bytes, nullptr);
    values = region::scratch(device_, count, value_bytes);
    fetch(parted.rows, count, values);
  }
  rows.starts = region::scratch(device_, windows_ + 1, sizeof(std::uint32_t));
  kernels({})["find_windows"](at_least(windows_ + 1), rows.codes, static_cast<std::uint32_t>(count),
                              shift_, (1U << bits) - 1, windows_, rows.starts);
  return rows;
}

void group_tallies::tally(const windowed_rows& rows, operation wanted, step taken,
                          const region& tallies) const {
  const device_info& info = device_.device();
  const auto& [values, count, type] = rows.values;
  const bool leading = taken == step::leads;
  const std::size_t slots = std::size_t{1} << (shift_ + spread_);
  // Long enough to pay for clearing and adding a window, and short enough to fill the device.
  const std::size_t chunk =
      std::max({4 * slots, std::size_t{4096}, count / (info.compute_units * 16)});
  auto fitting = fitting_for(rows.values, wanted);
  if (!fitting.empty()) {
    fitting.push_back({"FIXED_LEADING", leading ? 1U : 0U});
  }
  kernels(fitting)["tally_rows"](
      ndrange{(windows_ + count / chunk) * group_items(info)}, rows.codes, values,
      static_cast<std::uint32_t>(count), number_of(type), wanted, std::uint32_t{leading}, groups_,
      rows.starts, windows_, static_cast<std::uint32_t>(chunk), shift_, spread_,
      local<std::uint32_t>(slots * (leading ? 1 : window_limbs(type, wanted))),
      leading ? region(device_) : leads_, std::uint32_t{taken == step::limbs}, tallies);
}

}  // namespace copse::detail
