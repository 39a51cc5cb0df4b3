#include "table/running_folds.hpp"

#include <algorithm>
#include <bit>

#include "column/moves.hpp"
#include "launch/work_group.hpp"
#include "memory/staging.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/tuning.hpp"
#include "table/folds.hpp"

namespace copse::detail {
namespace {

// So many work-groups fit the local memory of one of NVIDIA's compute units.
constexpr std::size_t segments_per_gpu_unit = 4;

/// How many codes a work-group of a GPU can keep in local memory, beside its other arrays.
std::size_t local_slots(const device_info& device, std::size_t fold_bytes) {
  const std::size_t items = group_items(device);
  const std::size_t others = items * (4 * (divide_up(items, 32) + 1) + fold_bytes + 2) + 64;
  return std::bit_floor((std::min<std::size_t>(device.local_memory, 48 << 10) - others) /
                        (fold_bytes + 1));
}

shared_column swept(const context& device, std::size_t groups, const block_orders& in_blocks,
                    const fold_job& job, const std::optional<column_parts>& values) {
  const auto& tuned = tuning_of<running_tuning>(device);
  const std::size_t items = group_items(device.device());
  const std::size_t most_slots = items == 1 ? 0 : local_slots(device.device(), job.fold_bytes());
  const auto bits = static_cast<std::uint32_t>(
      items == 1 ? 32 : std::countr_zero(std::min(most_slots, tuned.most_slots)));
  const timeline& line = in_blocks(bits);
  shared_column results = new_column(device, line.size(), stored(job.result()));
  if (line.size() == 0) {
    return results;
  }
  const auto slots = static_cast<std::uint32_t>(std::min(groups, std::size_t{1} << bits));
  // The folds that pass from segment to segment are fewer than the rows.
  const std::size_t most_segments =
      device.device().compute_units * (items == 1 ? 1 : segments_per_gpu_unit);
  const auto segment = static_cast<std::uint32_t>(
      std::min(line.size(), std::max({divide_up(line.size(), most_segments), 2 * std::size_t{slots},
                                      tuned.least_segment_rows})));
  const std::size_t segments = divide_up(line.size(), segment);

  std::vector<library_program::number> defines = job.defines();
  defines.push_back({"SLOTS", most_slots});
  const library_program kernels(device, {"table/running.cl"}, defines);
  const region none(device);
  const std::size_t bytes = values ? bytes_of(values->values.type) : 0;
  const region numbers =
      values ? line.arranged(reach_column(device, values->values, bytes), bytes) : none;
  const region nulls = values ? line.arranged(memory_of(device, values->nulls), 1) : none;
  const bool moves = !line.rows().null();
  const region by_place =
      moves ? region::scratch(device, line.size(), bytes_of(results.type)) : results.memory(device);
  job.run(line.size(), [&](const fold_plan& plan) {
    const auto sweep = [&](std::size_t count, const region& folds, const region& written) {
      kernels["sweep_folds"](ndrange{count * items}, line.codes(), line.starts(), numbers, nulls,
                             line.count(), segment, bits, slots, plan, folds, written, job.news());
    };
    const region carries = region::zeroed(device, segments * slots, job.fold_bytes());
    if (segments > 1) {
      const region totals = region::zeroed(device, (segments - 1) * slots, job.fold_bytes());
      sweep(segments - 1, totals, none);
      kernels["carry_folds"](at_least(slots), line.codes(), static_cast<std::uint32_t>(segments),
                             segment, bits, slots, totals, carries);
    }
    sweep(segments, carries, by_place);
    if (moves) {
      line.restore(by_place, bytes_of(results.type), results.memory(device));
    }
  });
  return results;
}

}  // namespace

column running_folds(const context& device, std::size_t rows, std::size_t groups,
                     const block_orders& in_blocks, const request& given) {
  if (!given.values) {
    const fold_job job(device, {statistic::sum, only_nulls(device, type_id::int32, 0)},
                       type_id::int32, true);
    return make_column(device, job.result(), {swept(device, groups, in_blocks, job, std::nullopt)});
  }
  return with_foldable(device, rows, given, [&](const request& asked) {
    const column& numbers = asked.values.value();
    const fold_job job(device, asked, numbers.type(), true);
    const column_parts values = readable_parts(numbers);
    return make_column(device, job.result(),
                       {swept(device, groups, in_blocks, job, values), values.nulls});
  });
}

}  // namespace copse::detail
