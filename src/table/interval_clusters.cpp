#include "table/interval_clusters.hpp"

#include <cstdint>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/select.hpp"
#include "table/intervals.hpp"
#include "table/times.hpp"

namespace copse::detail {

shared_column cluster_codes(const interval_columns& given, const distance& gap) {
  const long double width = internals::of(gap).count;
  if (!(width >= 0)) {
    throw usage_error("the gap is negative or NaN; give a distance of zero or more");
  }
  const context& device = given.lows.context();
  const std::vector<column> ends =
      width == 0 ? checked_ends(given, "") : in_one_end_type(checked_ends(given, ""));
  const data_type& type = ends[0].type();
  const std::uint64_t limit = width == 0 || is_untyped(ends[0]) ? 0 : most_apart(gap, type, "gap");
  const std::unique_ptr table = table_for(given.key, false);
  const std::size_t groups = table ? table->size() : 1;
  const region codes = interval_codes(ends[0], ends[1],
                                      {table ? table->codes().memory(device) : region(device),
                                       groups, false, reversed_rows::refused})
                           .memory(device);
  const timeline by_low({codes, ends_on_device(ends[0])}, groups);
  // Rounded down to the type of the low ends, the high ones keep their order with those.
  const timeline by_high({codes, on_device(device, convert(ends[1], type, rounding::floor).keys)},
                         groups);

  const library_program kernels = range_kernels(device);
  const std::size_t size = by_low.size();
  const region flags = region::scratch(device, size, 1);
  kernels["flag_gaps"](at_least(size), by_low.codes(), by_low.times(), by_high.times(), size,
                       number_of(stored(type).first), limit, flags);
  const selection gaps(flags, size);
  shared_column clusters = new_column(device, size, row_type);
  kernels["number_clusters"](at_least(size), by_low.codes(), by_low.rows(), gaps.marks(),
                             gaps.starts(), size, clusters.memory(device));
  if (by_low.rows().null()) {
    return clusters;
  }
  column_parts parts{clusters};
  if (by_low.starts().element<row>(groups) != size) {
    parts.nulls = flag_equal(device, clusters, npos);
  }
  const column in_order_of_ends = make_column(device, type_id::uint32, std::move(parts));
  return table_for({&in_order_of_ends, 1}, false)->codes();
}

buffer find_clusters(const interval_columns& intervals, const distance& gap) {
  return cluster_codes(intervals, gap).release();
}

}  // namespace copse::detail
