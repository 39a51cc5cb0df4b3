#include "index/batch_search.hpp"

#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/scan.hpp"
#include "column/checks.hpp"
#include "column/output_place.hpp"
#include "index/large_batch.hpp"
#include "memory/allocation.hpp"
#include "memory/answer_room.hpp"
#include "memory/staging.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

/// The index where it lay at one moment, though another thread may since have moved it into SVM.
struct placed_index {
  explicit placed_index(const index_core& index) : core(index), place(index.as_argument()) {}
  [[nodiscard]] argument as_argument() const { return place; }

  const index_core& core;
  argument place;
};

event search_directly(const placed_index& placed, query asked, const staged_piece& piece,
                      const std::vector<library_program::number>& fitting) {
  const index_core& index = placed.core;
  const ndrange range = at_least_on(piece.queue, piece.count);
  if (asked == query::count_range) {
    return index.kernels("index/range.cl")["count_range"](
        range, placed, index.codec(), piece.inputs[0], piece.inputs[1], piece.count, piece.output);
  }
  const std::string_view overlapped = index.kind().cpu_search;
  if (index.owner().device().kind == device_kind::cpu && index.size() != 0 && !overlapped.empty()) {
    // More misses than a core can overlap, and fewer buckets than its first cache holds.
    constexpr std::uint32_t per_item = 64;
    // Few, so that a batch of some thousands already spreads over the cores.
    constexpr std::size_t per_group = 8;
    const kernel search =
        index.kernels(fmt::format("index/{}.cl", overlapped), fitting)[overlapped];
    return search(at_least_on(piece.queue, divide_up(piece.count, per_item)).local(per_group),
                  placed, index.codec(), asked, piece.inputs[0], piece.count, per_item,
                  piece.output);
  }
  return index.kernels("index/search.cl", fitting)["search"](
      range, placed, index.codec(), asked, piece.inputs[0], piece.count, piece.output);
}

event search_arrays(const index_core& index, query asked, std::span<const raw_column> keys,
                    output_column out) {
  std::vector<region> inputs;
  for (const raw_column& one : keys) {
    inputs.push_back(region::of(index.owner(), one, index.word_bytes()));
  }
  const output_place output(index.owner(), out, answer_bytes(asked));
  const auto done = search_large(index, asked, inputs[0], out.size, output.memory());
  return output.finish(done ? *done
                            : search_directly(placed_index(index), asked,
                                              {inputs, output.memory(), out.size, nullptr},
                                              fitting_for(index, asked, out.size)));
}

event search_host(const index_core& index, query asked, std::span<const raw_column> keys,
                  output_column out, delivery form) {
  std::vector<host_input> inputs;
  for (const raw_column& one : keys) {
    inputs.push_back({one.host, index.word_bytes()});
  }
  // The pieces go to other queues, so the index must be back on the device before the first.
  const placed_index placed(index);
  for (const auto& block : placed.place.memory) {
    block->lend(index.owner(), access::read);
  }
  // The bus bounds a host batch, however long it is.
  const auto fitting = fitting_for(index, asked, 0);
  return stream_batch(
      index.owner(), inputs, {out.host, answer_bytes(asked), form}, out.size,
      [&](const staged_piece& piece) { return search_directly(placed, asked, piece, fitting); });
}

}  // namespace

void check_bounds(raw_column low, raw_column high) {
  if (low.size != high.size) {
    throw usage_error(fmt::format("{} low bounds came with {} high bounds; give as many of each",
                                  low.size, high.size));
  }
}

event search_batch(const index_core& index, query asked, std::span<const raw_column> keys,
                   output_column out, delivery form) {
  check_bounds(keys.front(), keys.back());
  for (const raw_column& one : keys) {
    check_output(one, index.word_bytes(), out, delivered_bytes(answer_bytes(asked), form));
    if ((one.device == nullptr) != (out.device == nullptr)) {
      throw usage_error("a batch and its output must both be on the host, or both on the device");
    }
  }
  return out.device != nullptr ? search_arrays(index, asked, keys, out)
                               : search_host(index, asked, keys, out, form);
}

match_buffers search_ranges(const index_core& index, raw_column low, raw_column high) {
  const context& device = index.owner();
  const std::size_t count = low.size;
  const library_program kernels = index.kernels("index/range.cl");

  const region lows = region::of(device, low, index.word_bytes());
  const bool same = low.host == high.host && low.device == high.device && low.first == high.first;
  const region highs = same ? lows : region::of(device, high, index.word_bytes());
  const region firsts = region::scratch(device, count, sizeof(std::uint32_t));
  buffer offsets(device, sizeof(std::uint64_t), count + 1);
  const region starts(offsets.memory());
  kernels["measure_ranges"](at_least(count), index, index.codec(), lows, highs, count, firsts,
                            starts);
  return list_matches(std::move(offsets), [&](std::uint64_t total, const region& rows) {
    kernels["list_matches"](at_least(total), index, firsts, starts, count, total, rows);
  });
}

match_buffers list_matches(buffer lengths,
                           const std::function<void(std::uint64_t, const region&)>& list) {
  const std::uint64_t total = scan_with_total(region(lengths.memory()), lengths.size() - 1);
  try {
    require_answer_room(lengths.owner(), total, sizeof(row));
    buffer rows(lengths.owner(), sizeof(row), total);
    list(total, region(rows.memory()));
    lengths.owner().wait();
    return {std::move(lengths), std::move(rows)};
  } catch (const out_of_memory& cause) {
    throw out_of_memory(fmt::format("the batch has {} matches: {}", total, cause.what()));
  }
}

}  // namespace copse::detail
