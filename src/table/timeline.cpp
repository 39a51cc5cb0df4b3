#include "table/timeline.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "algorithms/entries.hpp"
#include "launch/library_program.hpp"
#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/tuning.hpp"
#include "table/few_order.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

// They fill a large GPU, and their findings come back in one short copy.
constexpr std::size_t most_surveys = 1024;
constexpr std::size_t least_surveyed_rows = 4096;

struct time_survey {
  std::uint64_t least = UINT64_MAX;
  std::uint64_t most = 0;
  std::uint32_t times_fall = 0;
  std::uint32_t rows_fall = 0;
};

kernel timeline_kernel(const context& device, std::string_view name) {
  return library_program(device, {"table/timeline.cl"})[name];
}

std::uint32_t width_of(std::uint64_t largest) {
  return static_cast<std::uint32_t>(std::bit_width(largest));
}

time_survey surveyed(const timed_codes& side) {
  const context& device = side.codes.owner();
  const std::size_t size = side.times.size;
  const std::size_t share = round_up(divide_up(size, most_surveys), least_surveyed_rows);
  std::vector<time_survey> parts(divide_up(size, share));
  const region findings = region::scratch(device, parts.size(), sizeof(time_survey));
  timeline_kernel(device, "survey_times")(
      ndrange{parts.size() * group_items(device.device())}, side.codes, side.times.elements,
      static_cast<std::uint32_t>(size), number_of(side.times.type.first),
      static_cast<std::uint32_t>(share), findings);
  findings.download(parts.data(), parts.size() * sizeof(time_survey));
  time_survey all;
  for (const time_survey& part : parts) {
    all = {std::min(all.least, part.least), std::max(all.most, part.most),
           all.times_fall | part.times_fall, all.rows_fall | part.rows_fall};
  }
  return all;
}

region few_rows_in_order(const timed_codes& side) {
  const context& device = side.codes.owner();
  const region none(device);
  std::vector<ordered_field> key;
  if (!side.codes.null()) {
    key.push_back({{row_type, side.times.size, side.codes, none}, none});
  }
  if (!side.times.elements.null()) {
    key.push_back({side.times, none});
  }
  if (key.empty()) {
    return region(device);
  }
  region rows = region::scratch(device, side.times.size, sizeof(row));
  few_in_order(key, rows);
  return rows;
}

}  // namespace

timeline::timeline(const region& codes, std::size_t size, std::size_t groups,
                   std::uint32_t ignored_bits)
    : timeline({codes, {row_type, size, region(codes.owner()), region(codes.owner())}}, groups,
               ignored_bits) {}

timeline::timeline(const timed_codes& side, std::size_t groups, std::uint32_t ignored_bits)
    : size_(side.times.size),
      groups_(divide_up(groups, std::size_t{1} << ignored_bits)),
      ignored_bits_(ignored_bits),
      rows_(side.codes.owner()),
      codes_(side.codes),
      times_(device()),
      starts_(region::scratch(device(), groups_ + 1, sizeof(row))),
      tour_(device()) {
  const bool needs_order = size_ > 1 && (ignored_bits == 0 || groups_ > 1);
  if (needs_order && are_few_to_order(device(), size_)) {
    rows_ = few_rows_in_order(side);
    codes_ = arranged(codes_, sizeof(row));
  } else if (needs_order) {
    order(side);
  }
  timeline_kernel(device(), "find_starts")(at_least(groups_ + 1), codes_, count(),
                                           static_cast<std::uint32_t>(groups_), ignored_bits,
                                           starts_);
  if (times_.null() && !side.times.elements.null()) {
    times_ = region::scratch(device(), size_, sizeof(std::uint64_t));
    timeline_kernel(device(), "fetch_times")(at_least(tour_items()), side.times.elements,
                                             number_of(side.times.type.first), rows_, tour_,
                                             count(), times_);
  }
}

std::size_t timeline::tour_items() const noexcept { return round_up(size_, leg_places); }

std::size_t timeline::sweep_items() const {
  return tour_items() / (group_items(device().device()) == 1 ? leg_places : 1);
}

region timeline::arranged(const region& elements, std::size_t element_bytes) const {
  if (elements.null() || rows_.null()) {
    return elements;
  }
  region moved = region::scratch(device(), size_, element_bytes);
  timeline_kernel(device(), "move_elements")(at_least(tour_items()), elements,
                                             static_cast<std::uint32_t>(element_bytes), rows_,
                                             tour_, count(), std::uint32_t{0}, moved);
  return moved;
}

void timeline::restore(const region& by_place, std::size_t element_bytes,
                       const region& by_row) const {
  timeline_kernel(device(), "move_elements")(at_least(tour_items()), by_place,
                                             static_cast<std::uint32_t>(element_bytes), rows_,
                                             tour_, count(), std::uint32_t{1}, by_row);
}

void timeline::order(const timed_codes& side) {
  const time_survey found = surveyed(side);
  if (found.rows_fall == 0) {
    return;
  }
  const std::uint32_t time_bits = width_of(found.most - std::min(found.least, found.most));
  if (found.times_fall == 0) {
    order_by_code();
    plan_tour();
  } else if (!codes_.null() && width_of(groups_) + time_bits <= 64 && time_bits < 64) {
    order_packed(side, found.least, time_bits);
  } else {
    const word_entries by_time = sort(words_in_order(side.times, region(device()), false));
    rows_ = by_time.rows;
    if (!codes_.null()) {
      codes_ = arranged(codes_, sizeof(row));
      order_by_code();
    } else if (by_time.word_bytes == sizeof(std::uint64_t)) {
      times_ = by_time.words;
    }
  }
}

void timeline::order_by_code() {
  // In so many bits, `npos` is above every code. Blocks have no such rows.
  const std::uint32_t bits = width_of(groups_ - (ignored_bits_ == 0 ? 0 : 1));
  const word_entries sorted =
      partition_by_bits({codes_, rows_, size_, sizeof(row)}, ignored_bits_, ignored_bits_ + bits);
  codes_ = sorted.words;
  rows_ = sorted.rows;
}

void timeline::order_packed(const timed_codes& side, std::uint64_t least, std::uint32_t time_bits) {
  const auto past = static_cast<std::uint32_t>(groups_);
  region words = region::scratch(device(), size_, sizeof(std::uint64_t));
  timeline_kernel(device(), "pack_times")(at_least(size_), codes_, side.times.elements, count(),
                                          number_of(side.times.type.first), least, time_bits, past,
                                          words);
  const word_entries sorted =
      sort({std::move(words), region(device()), size_, sizeof(std::uint64_t)});
  rows_ = sorted.rows;
  times_ = sorted.words;
  codes_ = region::scratch(device(), size_, sizeof(row));
  timeline_kernel(device(), "unpack_times")(at_least(size_), times_, count(), least, time_bits,
                                            past, codes_);
}

void timeline::plan_tour() {
  if (rows_.null() || size_ < tuning_of<timeline_tuning>(device()).least_toured_rows) {
    return;
  }
  const std::size_t legs = divide_up(size_, leg_places);
  const region firsts = region::scratch(device(), legs, sizeof(row));
  timeline_kernel(device(), "first_of_legs")(at_least(legs), rows_,
                                             static_cast<std::uint32_t>(legs), firsts);
  const std::uint32_t high = std::max(width_of(size_ - 1), digit_bits);
  tour_ = partition_by_bits({firsts, region(device()), legs, sizeof(row)}, high - digit_bits, high)
              .rows;
}

}  // namespace copse::detail
