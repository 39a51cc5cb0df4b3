#include <algorithm>
#include <array>
#include <bit>

#include <copse/error.hpp>
#include <copse/kernel.hpp>
#include <copse/reduce.hpp>

#include <fmt/core.h>

#include "algorithms/scan.hpp"
#include "algorithms/sort.hpp"
#include "algorithms/transfer.hpp"
#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "launch/work_group.hpp"
#include "memory/allocation.hpp"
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

/// The tallies of kernels/algorithms/reduce_by.cl, which any number of pieces add to.
class group_tallies {
 public:
  /// An integer sum goes straight to the totals.
  group_tallies(const region& totals, std::size_t groups, scalar type, operation wanted)
      : device_(totals.owner()),
        totals_(totals),
        groups_(static_cast<std::uint32_t>(groups)),
        type_(type),
        wanted_(wanted),
        limb_count_(wanted != operation::sum ? 1
                    : is_floating(type)      ? 4
                                             : 2),
        leads_(device_),
        limbs_(device_) {
    const device_info& info = device_.device();
    const std::size_t window_bytes =
        std::min<std::size_t>(info.kind == device_kind::cpu ? cpu_window_bytes : gpu_window_bytes,
                              info.local_memory - 1024);
    const std::uint32_t most_shift = log2_floor(window_bytes / sizeof(std::uint32_t) / limb_count_);
    shift_ = std::min(most_shift, log2_floor(std::bit_ceil(groups)));
    spread_ = std::min({most_shift - shift_, most_spread, log2_floor(group_items(info))});
    windows_ = static_cast<std::uint32_t>(divide_up(groups, std::size_t{1} << shift_));

    if (wanted == operation::sum && !is_floating(type)) {
      limbs_ = totals;
      return;
    }
    leads_ = region::zeroed(device_, groups, sizeof(std::uint32_t));
    if (wanted == operation::sum || bytes_of(type) == 8) {
      limbs_ = region::zeroed(device_, groups, limb_count_ * sizeof(std::uint32_t));
    }
  }

  [[nodiscard]] std::size_t scratch_per_row() const { return windows_ > 1 ? partition_bytes : 0; }

  /// Null values are all one.
  void add(const region& codes, const region& values, std::size_t count) {
    const windowed_rows rows = partition({codes, {values, count, type_}, region(device_)});
    if (!leads_.null()) {
      region old_leads(device_);
      if (started_ && !limbs_.null()) {
        old_leads = region::scratch(device_, groups_, sizeof(std::uint32_t));
        old_leads.copy_from(leads_, groups_ * sizeof(std::uint32_t));
      }
      tally(rows, true);
      if (!old_leads.null()) {
        kernels({})["follow_leads"](at_least(groups_), old_leads, leads_, groups_, number_of(type_),
                                    wanted_, limbs_);
      }
    }
    if (!limbs_.null()) {
      tally(rows, false);
    }
    started_ = true;
  }

  /// The first `known` totals have values to combine with.
  void finish(std::size_t known) const {
    if (!leads_.null()) {
      kernels({})["finish_tallies"](at_least(groups_), leads_, limbs_, groups_, number_of(type_),
                                    wanted_, known, totals_);
    }
  }

 private:
  struct windowed_rows {
    region codes;
    number_column values;
    /// Null if there is one window.
    region starts;
  };

  [[nodiscard]] library_program kernels(const std::vector<library_program::number>& defines) const {
    return {device_, {"algorithms/reduce_by.cl"}, defines};
  }

  [[nodiscard]] windowed_rows partition(windowed_rows rows) const {
    if (windows_ == 1) {
      return rows;
    }
    const std::size_t count = rows.values.count;
    region& values = rows.values.elements;
    const std::size_t value_bytes = bytes_of(type_);
    // Values of a row's size can travel in its place.
    const bool carried = value_bytes == sizeof(row);
    const auto bits =
        static_cast<std::uint32_t>(round_up(log2_floor(windows_ - 1) + 1, digit_bits));
    const word_entries parted =
        partition_by_bits({rows.codes, carried ? values : region(device_), count, sizeof(row)},
                          shift_, shift_ + bits);
    rows.codes = parted.words;
    if (carried) {
      values = parted.rows;
    } else if (!values.null()) {
      const gatherer fetch(values, count, value_bytes, nullptr);
      values = region::scratch(device_, count, value_bytes);
      fetch(parted.rows, count, values);
    }
    rows.starts = region::scratch(device_, windows_ + 1, sizeof(std::uint32_t));
    kernels({})["find_windows"](at_least(windows_ + 1), rows.codes,
                                static_cast<std::uint32_t>(count), shift_, (1U << bits) - 1,
                                windows_, rows.starts);
    return rows;
  }

  void tally(const windowed_rows& rows, bool leading) const {
    const device_info& info = device_.device();
    const std::size_t count = rows.values.count;
    const std::size_t slots = std::size_t{1} << (shift_ + spread_);
    // Long enough to pay for clearing and adding a window, and short enough to fill the device.
    const std::size_t chunk =
        std::max({4 * slots, std::size_t{4096}, count / (info.compute_units * 16)});
    auto fitting = fitting_for(rows.values, wanted_);
    if (!fitting.empty()) {
      fitting.push_back({"FIXED_LEADING", leading ? 1U : 0U});
    }
    kernels(fitting)["tally_rows"](
        ndrange{(windows_ + count / chunk) * group_items(info)}, rows.codes, rows.values.elements,
        static_cast<std::uint32_t>(count), number_of(type_), wanted_, std::uint32_t{leading},
        groups_, rows.starts, windows_, static_cast<std::uint32_t>(chunk), shift_, spread_,
        local<std::uint32_t>(slots * (leading ? 1 : limb_count_)),
        leading ? region(device_) : leads_, leading ? leads_ : limbs_);
  }

  context device_;
  region totals_;
  std::uint32_t groups_;
  scalar type_;
  operation wanted_;
  std::size_t limb_count_;
  std::uint32_t shift_;
  std::uint32_t spread_;
  std::uint32_t windows_;
  region leads_;
  region limbs_;
  bool started_ = false;
};

void check_groups(const typed_column& codes, std::size_t groups,
                  const std::optional<typed_column>& values, const buffer& totals) {
  check_column(codes, key_type_of<row>(), "codes");
  if (values) {
    check_numbers(*values, "values");
    if (values->size != codes.size) {
      throw usage_error(fmt::format("{} codes came with {} values; give one value for each code",
                                    codes.size, values->size));
    }
  }
  if (groups > npos) {
    throw usage_error(
        fmt::format("{} groups asked for, but codes can name at most {}", groups, npos));
  }
  if (codes.device == &totals || (values && values->device == &totals)) {
    throw usage_error("the totals are also an input; give them an array of their own");
  }
}

}  // namespace

void reduce_groups(const context& device, const typed_column& codes, std::size_t groups,
                   const std::optional<typed_column>& values, operation wanted, buffer& totals) {
  check_groups(codes, groups, values, totals);
  const scalar type = values ? values->type.first : scalar::u64;
  check_column(typed_column{{nullptr, &totals}, {result_of(type, wanted)}},
               {result_of(type, wanted)}, "totals");
  totals.memory()->lend(device, access::write);
  const std::array columns{codes, values.value_or(codes)};
  for (const typed_column& one : columns) {
    check_readable(device, one);
  }
  if (groups == 0) {
    return;
  }

  const std::size_t known = totals.size();
  totals.resize(std::max(known, groups));
  try {
    group_tallies tallies(region(totals.memory()), groups, type, wanted);
    for_each_piece(device, std::span(columns).first(values ? 2 : 1), tallies.scratch_per_row(),
                   [&](std::size_t, std::span<const device_column> piece) {
                     tallies.add(piece[0].elements, values ? piece[1].elements : region(device),
                                 piece[0].size);
                   });
    tallies.finish(known);
  } catch (...) {
    totals.resize(known);
    throw;
  }
}

}  // namespace copse::detail
