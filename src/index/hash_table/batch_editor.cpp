#include "index/hash_table/batch_editor.hpp"

#include <algorithm>
#include <array>

#include <index/hash_table/tally.h>

#include "index/hash_table/tuning.hpp"
#include "runtime/context_state.hpp"
#include "runtime/interruption.hpp"

namespace copse::detail {
namespace {

using tally = std::array<std::uint32_t, std::size_t{COPSE_TALLY_LINES} * COPSE_TALLY_STRIDE>;

struct wide_atomics {
  explicit wide_atomics(const context_state& state)
      : present(cl::Device(state.device().native, true)
                    .getInfo<CL_DEVICE_EXTENSIONS>()
                    .find("cl_khr_int64_base_atomics") != std::string::npos) {}

  bool present;
};

/// One 64-bit atomic writes a narrow key with its row, which spares most batches the election.
bool keys_can_race(const index_core& table) {
  return table.word_bytes() == sizeof(std::uint32_t) &&
         state_of(table.owner()).part<wide_atomics>().present;
}

}  // namespace

library_program hash_edit_kernels(const index_core& table) {
  return table.kernels("index/hash_table/hash_edit.cl",
                       {{"RACING", keys_can_race(table) ? 1U : 0U}});
}

hash_batch_editor::hash_batch_editor(const index_core& table, edit change, region keys,
                                     std::uint32_t codec, region rows, std::size_t size)
    : index_(table),
      change_(change),
      keys_(std::move(keys)),
      codec_(codec),
      rows_(std::move(rows)),
      size_(size),
      piece_size_(std::min({size, tuning_of<hash_table_tuning>(table.owner()).edit_max_keys,
                            rows_between_checks(table.owner()),
                            table.owner().device().max_allocation / (2 * sizeof(std::uint64_t))})),
      kernels_(hash_edit_kernels(table)),
      tally_(region::zeroed(table.owner(), 1, sizeof(tally))),
      workspace_(region::scratch(table.owner(), piece_size_, sizeof(std::uint64_t))),
      adds_(region::scratch(table.owner(), piece_size_, 1)) {}

std::vector<hash_batch_editor::piece> hash_batch_editor::pieces() const {
  std::vector<piece> all;
  for (std::size_t first = 0; first < size_; first += piece_size_) {
    all.push_back({first, static_cast<std::uint32_t>(std::min(piece_size_, size_ - first))});
  }
  return all;
}

std::array<std::size_t, 2> hash_batch_editor::take_tally() const {
  const auto counts = tally_.element<tally>();
  std::array<std::size_t, 2> sums{};
  for (std::size_t line = 0; line < counts.size(); line += COPSE_TALLY_STRIDE) {
    sums[0] += counts[line];
    sums[1] += counts[line + 1];
  }
  if (sums[0] + sums[1] != 0) {
    tally_.fill(0, sizeof(tally));
  }
  return sums;
}

std::size_t hash_batch_editor::count_absent() const {
  std::size_t absent = 0;
  for (const piece part : pieces()) {
    choose_new(part, tally_);
    absent += take_tally()[0];
  }
  return absent;
}

void hash_batch_editor::choose_new(piece part, const region& tally) const {
  elect_leaders(part);
  kernels_["choose_new"](at_least(part.count), index_, keys_, codec_, part.first, part.count,
                         workspace_, adds_, tally);
}

void hash_batch_editor::elect_leaders(piece part) const {
  workspace_.fill(0xFF, part.count * sizeof(std::uint64_t));
  kernels_["elect_leaders"](at_least(part.count), keys_, codec_, part.first, part.count,
                            std::uint32_t{change_ == edit::insert_or_assign}, workspace_);
}

void hash_batch_editor::insert(const region& table, piece part, slot_counts& counts,
                               bool& written) const {
  const ndrange range = at_least(part.count);
  const bool assign = change_ == edit::insert_or_assign;
  // Racing keys hold an election only afterwards, and only if some were equal or present.
  const bool racing = keys_can_race(index_) && counts.used == counts.live;
  if (!racing) {
    choose_new(part, region(index_.owner()));
  }
  written = true;
  kernels_["add_keys"](range, table, keys_, codec_, part.first, part.count, rows_,
                       std::uint32_t{racing}, adds_, tally_);
  const auto [not_added, reused] = take_tally();
  const std::size_t added = part.count - not_added;
  counts = {counts.live + added, counts.used + added - reused};
  if (not_added != 0 && (assign || (racing && added != 0))) {
    if (racing) {
      elect_leaders(part);
    }
    kernels_["settle_rows"](range, table, keys_, codec_, part.first, part.count, rows_, workspace_,
                            adds_, std::uint32_t{assign});
  }
}

void hash_batch_editor::erase(const region& table, piece part, slot_counts& counts,
                              bool& written) const {
  const ndrange range = at_least(part.count);
  kernels_["find_places"](range, table, keys_, codec_, part.first, part.count, workspace_);
  written = true;
  kernels_["erase_places"](range, table, workspace_, part.count, tally_);
  counts.live -= take_tally()[0];
}

slot_counts hash_batch_editor::run(const region& table, slot_counts counts, bool& written) const {
  for (const piece part : pieces()) {
    if (uninterrupted::now() && asked_to_stop()) {
      break;
    }
    change_ == edit::erase ? erase(table, part, counts, written)
                           : insert(table, part, counts, written);
  }
  const auto size = static_cast<std::uint32_t>(counts.live);
  table.upload(&size, sizeof(size));
  return counts;
}

}  // namespace copse::detail
