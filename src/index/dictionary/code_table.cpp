#include "index/dictionary/code_table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/select.hpp"
#include "column/words.hpp"
#include "index/dictionary/tuning.hpp"
#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

constexpr std::size_t slot_bytes = sizeof(std::uint32_t);
constexpr std::size_t fewest_slots = 1024;
// A table starts half full, and a search then seldom leaves its first sector. It grows at three
// quarters, and shrinks if a guess has left it with more slots a key than this.
constexpr double most_slots_per_key = 3.5;
// A slot numbers at least this many rows, so that few batches need wider numbers.
constexpr std::size_t least_numbers = std::size_t{1} << 24;
// In a table that is three quarters full, a probe of this length is as good as impossible.
constexpr std::uint32_t longest_probe = 2048;

// A sweep passes over so many slots in the time of one write to a random slot.
constexpr std::size_t slots_per_write = 16;

constexpr std::uint8_t first_flag = 1;
constexpr std::uint8_t known_flag = 2;

/// On a CPU, more misses than a core can overlap, and no more than the bits of a word.
std::size_t rows_per_item(const context& device) {
  return device.device().kind == device_kind::cpu ? 64 : 1;
}

ndrange over_rows(const records& batch) {
  const std::size_t share = rows_per_item(batch.data.owner());
  // Few to a group, so that a batch of some thousands already spreads over the cores.
  return share == 1 ? at_least(batch.size) : at_least(divide_up(batch.size, share)).local(16);
}

library_program slot_kernels(const context& device) {
  return {device, {"index/dictionary/slots.cl"}};
}

void check_key_count(std::size_t size) {
  if (size > max_dictionary_keys) {
    throw usage_error(
        fmt::format("{} keys asked for, but a dictionary holds at most {}; split them", size,
                    max_dictionary_keys));
  }
}

/// HyperLogLog's estimate, or for few keys that of the registers left empty.
double distinct_hashes(const sketch& ranks) {
  constexpr double bias = 0.7205;
  const auto count = static_cast<double>(ranks.size());
  double sum = 0;
  for (const std::uint32_t rank : ranks) {
    sum += std::ldexp(1.0, -static_cast<int>(rank));
  }
  const double estimate = bias * count * count / sum;
  const auto empty = static_cast<double>(std::ranges::count(ranks, 0U));
  return estimate < 2.5 * count && empty != 0 ? count * std::log(count / empty) : estimate;
}

/// If a long batch has few keys, its first rows show nearly all. Once those have codes, the other
/// rows find them side by side in the cache, and need no second pass.
std::size_t rows_in_advance(std::size_t rows, std::size_t known, std::size_t expected) {
  constexpr std::size_t long_batch = std::size_t{1} << 20;
  const std::size_t enough = 24 * expected;
  return rows >= long_batch && enough <= rows / 4 && expected > 2 * known ? enough : 0;
}

}  // namespace

code_table::code_table(const context& device, const record_layout& layout, std::size_t size)
    : word_bytes_(layout.word_bytes()),
      encodes_(layout.word_codec() != COPSE_VERBATIM),
      keys_(device, layout) {
  rebuild(size, size);
}

void code_table::match(const record_layout& layout, const records& known, const records& asked,
                       const region& rows) {
  const context& device = rows.owner();
  check_key_count(known.size);
  // Most searches of an emptier table end at their first slot, which pays if there are many.
  const code_table table(device, layout, std::clamp(asked.size / 2, known.size, 4 * known.size));
  const library_program program = table.kernels();
  const region slots(table.slots_);
  table_shape shape = table.shape();
  program["claim_slots"](
      over_rows(known), slots, shape, known.data, known.offsets, known.form, known.data,
      known.offsets, known.form, known.size, npos, region::zeroed(device, 1, sizeof(std::uint32_t)),
      region::scratch(device, known.size, sizeof(row)), region::scratch(device, known.size, 1));
  // Each slot now has a row of `known`, which serves as a code.
  shape.size = static_cast<std::uint32_t>(known.size);
  program["find_codes"](over_rows(asked), slots, shape, known.data, known.offsets, known.form,
                        asked.data, asked.offsets, asked.form, asked.size, rows);
}

code_table::table_shape code_table::shape() const noexcept {
  return {static_cast<std::uint32_t>(slots_->bytes() / slot_bytes), mask_,
          static_cast<std::uint32_t>(keys_.size())};
}

std::size_t code_table::room() const noexcept { return std::size_t{shape().capacity} / 4 * 3; }

library_program code_table::kernels(std::string_view file) const {
  return {owner(),
          {file},
          {{"COPSE_BITS", word_bytes_ * 8},
           {"ENCODES", encodes_ ? 1U : 0U},
           {"SHARE", rows_per_item(owner())},
           {"REGISTERS", sketch_.size()},
           {"KNOWN", known_flag}}};
}

void code_table::find(const records& batch, const region& codes) const {
  const records kept = keys_.searched();
  kernels()["find_codes"](over_rows(batch), region(slots_), shape(), kept.data, kept.offsets,
                          kept.form, batch.data, batch.offsets, batch.form, batch.size, codes);
}

void code_table::insert(const records& batch, const region& codes, first_occurrences wanted,
                        bool& written) {
  // Room for all of a smaller batch wastes little.
  const bool estimated = keys_.size() + batch.size > room() && batch.size > keys_.size() / 2;
  const std::size_t expected = estimated ? estimate_size_with(batch) : keys_.size() + batch.size;
  records start = batch;
  start.size = rows_in_advance(batch.size, keys_.size(), expected);
  const std::size_t rows = start.size + batch.size;
  if (expected > room() || keys_.size() + rows >= mask_) {
    rebuild(std::max(expected, reserved_), rows);
  }
  // Before the first write, so that undoing it need not wait for the compiler.
  static_cast<void>(kernels());
  static_cast<void>(slot_kernels(owner()));
  written = true;
  for (const records& part : {start, batch}) {
    // Four times as much again and again, since the batch may be far larger than its keys.
    while (part.size != 0 && !try_insert(part, codes, wanted)) {
      rebuild(std::min(keys_.size() + batch.size, 4 * room()), rows);
    }
  }
  sketched_ = estimated ? keys_.size() : sketched_;
  const std::size_t size = std::max(keys_.size(), reserved_);
  const std::size_t capacity = shape().capacity;
  if (size > room() ||
      (capacity > fewest_slots &&
       static_cast<double>(capacity) > most_slots_per_key * static_cast<double>(size))) {
    rebuild(size, 0);
  }
}

std::size_t code_table::estimate_size_with(const records& batch) {
  const device_info& device = owner().device();
  const region registers = sketched_ == 0
                               ? region::zeroed(owner(), 1, sizeof(sketch))
                               : region::of(owner(), {&sketch_, nullptr, 1}, sizeof(sketch));
  for (const auto& [part, first] : {std::pair{keys_.all(), sketched_}, {batch, 0}}) {
    // Long enough to pay for adding the registers, and short enough to fill the device.
    const std::size_t count = part.size - first;
    const std::size_t per_group =
        std::max(16 * sketch_.size(), divide_up(count, device.compute_units * 16));
    kernels()["sketch"](ndrange{divide_up(count, per_group) * group_items(device)}, part.data,
                        part.offsets, part.form, first, part.size, per_group,
                        local<sketch::value_type>(sketch_.size()), registers);
  }
  sketch_ = registers.element<sketch>();
  const double estimate =
      distinct_hashes(sketch_) * tuning_of<dictionary_tuning>(owner()).estimate_scale;
  return std::clamp(static_cast<std::size_t>(estimate), keys_.size(), keys_.size() + batch.size);
}

void code_table::rebuild(std::size_t size, std::size_t rows) {
  const records kept = keys_.all();
  const context& device = kept.data.owner();
  const std::size_t fullest = std::min<std::size_t>(divide_up(size, 3) * 4, npos);
  const std::size_t largest =
      std::clamp<std::size_t>(device.device().max_allocation / slot_bytes, fullest, npos);
  const std::size_t capacity =
      std::max(std::min(round_up(2 * size, 4), largest / 4 * 4), fewest_slots);
  const std::size_t numbers = std::max({kept.size + rows + 1, 2 * capacity, least_numbers});
  slots_ = std::make_shared<allocation>(device, capacity * slot_bytes, placement::by_use);
  mask_ = static_cast<std::uint32_t>(std::min<std::size_t>(std::bit_ceil(numbers + 1) - 1, npos));
  region(slots_).fill(0xFF, slots_->bytes());
  if (kept.size != 0) {
    kernels("index/dictionary/refill.cl")["enter_codes"](
        at_least(kept.size), region(slots_), shape(), kept.data, kept.offsets, kept.form);
  }
}

bool code_table::try_insert(const records& batch, const region& codes, first_occurrences wanted) {
  const library_program program = kernels();
  const library_program numbering = slot_kernels(owner());
  const region slots(slots_);
  const table_shape before = shape();
  const records kept = keys_.searched();
  // Keys with one hash could make any probe long, so there is no limit where all would fit.
  const bool sure = kept.size + batch.size <= room();
  const region crowded = region::zeroed(owner(), 1, sizeof(std::uint32_t));
  const region flags = region::scratch(owner(), batch.size, 1);
  flags.fill(first_flag, batch.size);
  program["claim_slots"](over_rows(batch), slots, before, kept.data, kept.offsets, kept.form,
                         batch.data, batch.offsets, batch.form, batch.size,
                         sure ? npos : longest_probe, crowded, codes, flags);
  const selection firsts(flags, batch.size, 1, first_flag);
  if (!sure && crowded.element<std::uint32_t>() != 0) {
    // Its slots are at their largest.
    check_key_count(before.capacity == npos / 4 * 4 ? room() : 0);
    return false;
  }
  if (firsts.size() == 0) {
    return true;
  }

  check_key_count(kept.size + firsts.size());
  const region rows = region::scratch(owner(), firsts.size(), sizeof(row));
  firsts.list(rows);
  keys_.append(batch, rows, firsts.size());
  if (wanted.rows != nullptr) {
    wanted.rows->resize(keys_.size());
  }
  // If every row has won, the slots' numbers are the codes already.
  const bool all_new = firsts.size() == batch.size;
  const bool sweeps = firsts.size() >= before.capacity / slots_per_write;
  const region none(owner());
  program["number_firsts"](at_least(firsts.size()), all_new || sweeps ? none : slots, before,
                           batch.data, batch.offsets, batch.form, rows, firsts.size(), codes,
                           keys_.all().data, wanted.base,
                           wanted.rows != nullptr ? region(wanted.rows->memory()) : none);
  if (!all_new && sweeps) {
    numbering["number_slots"](at_least(before.capacity / 4), slots, before, firsts.marks(),
                              firsts.starts());
  }
  if (!all_new) {
    numbering["fetch_codes"](at_least(divide_up(batch.size, 4)), slots, before, flags, batch.size,
                             codes);
  }
  return true;
}

void code_table::reserve(std::size_t size) {
  check_key_count(size);
  keys_.reserve(size);
  if (size > room()) {
    rebuild(size, 0);
  }
  reserved_ = std::max(reserved_, size);
}

void code_table::restore() const {
  slot_kernels(owner())["clear_later"](at_least(shape().capacity), region(slots_), shape());
}

code_table code_table::clone() const {
  code_table copy = *this;
  copy.keys_ = keys_.clone();
  copy.reserved_ = 0;
  copy.rebuild(keys_.size(), 0);
  return copy;
}

std::shared_ptr<allocation> code_table::in_one_block(std::size_t record_bytes) const {
  const auto [capacity, mask, size] = shape();
  const std::array<std::uint32_t, 4> header{capacity, mask, size, 0};
  const std::size_t records_at = sizeof(header) + slots_->bytes();
  auto block =
      std::make_shared<allocation>(owner(), records_at + size * record_bytes, placement::by_use);
  const region whole(block);
  whole.from(sizeof(header)).copy_from(region(slots_), slots_->bytes());
  whole.from(records_at).copy_from(keys_.all().data, size * record_bytes);
  whole.upload(header.data(), sizeof(header));
  return block;
}

bool code_table::is_sound() const {
  const std::size_t size = keys_.size();
  std::vector<std::uint32_t> held(shape().capacity);
  region(slots_).download(held.data(), slots_->bytes());
  const auto empty = static_cast<std::size_t>(std::ranges::count(held, npos));
  const auto is_code = [&](std::uint32_t slot) { return slot == npos || (slot & mask_) < size; };
  if (empty == 0 || held.size() - empty != size || !std::ranges::all_of(held, is_code)) {
    return false;
  }
  const region codes = region::scratch(owner(), size, sizeof(row));
  find(keys_.all(), codes);
  held.resize(size);
  codes.download(held.data(), size * sizeof(row));
  row next = 0;
  return std::ranges::all_of(held, [&](row code) { return code == next++; });
}

}  // namespace copse::detail
