#include "table/window_folds.hpp"

#include "column/moves.hpp"
#include "memory/staging.hpp"
#include "table/folds.hpp"
#include "table/window_bounds.hpp"

namespace copse::detail {
namespace {

/// As in kernels/table/window_folds.cl.
constexpr std::uint32_t fold_fan = 8;

void fold_into(const column_parts& results, const row_windows& windows, const fold_job& job,
               const column_parts& values, const fold_plan& plan) {
  const timeline& line = windows.line;
  const context& device = line.device();
  const library_program kernels(device, {"table/window_folds.cl"}, job.defines());

  const region elements = region::scratch(device, line.size(), job.element_bytes());
  const bool counts = values.nulls && plan.least_values != 0;
  const region flags = counts ? region::scratch(device, line.size(), 1) : region(device);
  kernels["arrange_elements"](at_least(line.tour_items()),
                              reach_column(device, values.values, bytes_of(values.values.type)),
                              memory_of(device, values.nulls), line.rows(), line.tour(),
                              line.count(), plan, elements, flags, job.news());
  const marked_places nulls = counts ? marked_places(flags, line.size()) : marked_places(device);

  const std::size_t all_nodes = line.size() / (fold_fan - 1) + 1;
  const region own = region::scratch(device, all_nodes, job.fold_bytes());
  const region heads = region::scratch(device, all_nodes, job.fold_bytes());
  const region tails = region::scratch(device, all_nodes, job.fold_bytes());
  std::uint32_t nodes = line.count() / fold_fan;
  kernels["fold_elements"](at_least(nodes), elements, nulls.marks, nodes, own);
  for (std::uint32_t base = 0; nodes != 0; base += nodes, nodes /= fold_fan) {
    kernels["fold_level"](at_least(nodes), own, base, nodes, heads, tails);
  }
  kernels["fold_windows"](at_least(line.sweep_items()), elements, nulls.marks, nulls.before, own,
                          heads, tails, windows.bounds, line.rows(), line.tour(), line.count(),
                          plan, results.values.memory(device), memory_of(device, results.nulls),
                          job.news());
}

column folded_numbers(const row_windows& windows, const request& asked) {
  const context& device = windows.line.device();
  const std::size_t size = windows.line.size();
  const column& given = asked.values.value();
  const fold_job job(device, asked, given.type(), false);
  const column_parts values = readable_parts(given);
  column_parts results{new_column(device, size, stored(job.result()))};
  const std::uint32_t least = job.least_values();
  if (least > 1 || (least == 1 && (values.nulls || !windows.hold_own_row))) {
    results.nulls.emplace(buffer::zeroed(device, 1, size, sharing::coarse), mask_type);
  }
  job.run(size, [&](const fold_plan& plan) { fold_into(results, windows, job, values, plan); });
  return make_column(device, job.result(),
                     {results.values, results.nulls ? results.nulls : windows.skipped});
}

}  // namespace

column window_folds(const row_windows& windows, const request& given) {
  return with_foldable(windows.line.device(), windows.line.size(), given,
                       [&](const request& asked) { return folded_numbers(windows, asked); });
}

}  // namespace copse::detail
