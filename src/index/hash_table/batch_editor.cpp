#include "index/hash_table/batch_editor.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include <copse/tally.h>
#include <copse/error.hpp>

#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

using tally = std::array<std::uint32_t, std::size_t{COPSE_TALLY_LINES} * COPSE_TALLY_STRIDE>;

}  // namespace

hash_batch_editor::hash_batch_editor(const index_core& table, edit change, region keys,
                                     std::uint32_t codec, region rows, std::size_t size)
    : index_(table),
      change_(change),
      keys_(std::move(keys)),
      codec_(codec),
      rows_(std::move(rows)),
      size_(size),
      piece_size_(std::min({size, tuning_of(table.owner()).edit_max_keys,
                            table.owner().device().max_allocation / (2 * sizeof(std::uint64_t))})),
      kernels_(table.kernels("hash_edit.cl")),
      tally_(region::zeroed(table.owner(), 1, sizeof(tally))),
      workspace_(region::scratch(table.owner(), piece_size_, sizeof(std::uint64_t))),
      adds_(region::scratch(table.owner(), piece_size_, 1)) {}

template <class Function>
std::size_t hash_batch_editor::sum_over_pieces(Function function) const {
  std::size_t sum = 0;
  for (std::size_t first = 0; first < size_; first += piece_size_) {
    sum += function(piece{first, static_cast<std::uint32_t>(std::min(piece_size_, size_ - first))});
  }
  return sum;
}

std::size_t hash_batch_editor::take_tally() const {
  const auto counts = tally_.element<tally>();
  const std::size_t sum = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
  if (sum != 0) {
    tally_.fill(0, sizeof(tally));
  }
  return sum;
}

std::size_t hash_batch_editor::count_absent() const {
  return sum_over_pieces([&](piece part) {
    kernels_["count_absent"](at_least(part.count), index_, keys_, codec_, part.first, part.count,
                             tally_);
    return take_tally();
  });
}

void hash_batch_editor::elect_leaders(piece part) const {
  workspace_.fill(0xFF, part.count * sizeof(std::uint64_t));
  kernels_["elect_leaders"](at_least(part.count), keys_, codec_, part.first, part.count,
                            std::uint32_t{change_ == edit::insert_or_assign}, workspace_);
}

std::size_t hash_batch_editor::insert(const region& table, piece part, bool& begun) const {
  const ndrange range = at_least(part.count);
  const bool assign = change_ == edit::insert_or_assign;
  // Narrow keys race for their slots, and hold an election only if some were equal or present.
  const bool narrow = index_.word_bytes() == sizeof(std::uint32_t);
  if (!narrow) {
    elect_leaders(part);
    kernels_["choose_new"](range, table, keys_, codec_, part.first, part.count, workspace_, adds_);
  }
  kernels_["add_keys"](range, table, keys_, codec_, part.first, part.count, rows_, adds_, tally_);
  begun = true;
  const std::size_t added = part.count - take_tally();
  if (added != part.count && (assign || (narrow && added != 0))) {
    if (narrow) {
      elect_leaders(part);
    }
    kernels_["settle_rows"](range, table, keys_, codec_, part.first, part.count, rows_, workspace_,
                            adds_, std::uint32_t{assign});
  }
  return added;
}

std::size_t hash_batch_editor::erase(const region& table, piece part, bool& begun) const {
  const ndrange range = at_least(part.count);
  kernels_["find_places"](range, table, keys_, codec_, part.first, part.count, workspace_);
  kernels_["erase_places"](range, table, workspace_, part.count, tally_);
  begun = true;
  return take_tally();
}

std::size_t hash_batch_editor::run(const region& table, std::size_t old_size) const {
  bool begun = false;
  try {
    const std::size_t changed = sum_over_pieces([&](piece part) {
      return change_ == edit::erase ? erase(table, part, begun) : insert(table, part, begun);
    });
    const auto size = static_cast<std::uint32_t>(change_ == edit::erase ? old_size - changed
                                                                        : old_size + changed);
    table.upload(&size, sizeof(size));
    return changed;
  } catch (const out_of_memory& cause) {
    if (!begun) {
      throw;
    }
    throw device_error(cause.what(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  }
}

}  // namespace copse::detail
