// The library's calls on columns. All results are on the device.

#include <array>

#include <nanobind/stl/array.h>
#include <copse/asof_join.hpp>
#include <copse/error.hpp>
#include <copse/gather.hpp>
#include <copse/join.hpp>
#include <copse/reduce.hpp>
#include <copse/select.hpp>
#include <copse/sort.hpp>

#include "algorithms/convert.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/scan.hpp"
#include "algorithms/transfer.hpp"
#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "columns.hpp"
#include "index/dictionary/members.hpp"
#include "memory/cuda_exchange.hpp"
#include "runtime/key_type.hpp"

namespace copse::python {
namespace {

using namespace detail;
using data = const shared_column&;
using data_pair = std::pair<shared_column, shared_column>;

constexpr key_type mask_type{scalar::u8};

/// As a function of Python's that takes the context first.
template <class Result, class... Arguments>
void define(nb::module_& core, const char* name, Result (*function)(const context&, Arguments...)) {
  const auto locked = [function](locked_context& owner, Arguments... arguments) {
    return call(owner, [&] { return function(owner.device, arguments...); });
  };
  core.def(name, locked);
}

using part_fields = std::tuple<shared_column, scalar, bool, bool, std::array<std::uint64_t, 2>>;

data_pair converted(const context& device, const std::vector<part_fields>& given, rounding way) {
  std::vector<converted_part> parts;
  parts.reserve(given.size());
  for (const auto& [numbers, to, to_bool, divides, factors] : given) {
    parts.push_back({numbers.view, to, to_bool, divides, factors});
  }
  converted_keys result = convert(device, parts, way);
  return {{std::move(result.keys), {parts[0].to, parts.size() == 2 ? parts[1].to : scalar::none}},
          {std::move(result.missed), mask_type}};
}

/// `card` is the one that they are likely to be lent to.
shared_column widened(const context& device, data rows, std::optional<int> card) {
  buffer wide = card ? buffer_for_cuda(device, *card, sizeof(std::int64_t), rows.view.size)
                     : buffer(device, sizeof(std::int64_t), rows.view.size);
  widen_rows(rows.view, wide);
  return {std::move(wide), {scalar::i64}};
}

/// Zero, or an empty string, where a row is past the end.
shared_column gathered(const context& device, data values, data rows) {
  if (is_text(values.view.type)) {
    return shared_column(gather_strings(device, values.view, rows.view, {}));
  }
  check_column(rows.view, row_type, "rows");
  const std::size_t width = bytes_of(values.view.type);
  const std::array<std::uint64_t, 2> zero{};
  buffer result(device, width, rows.view.size);
  gatherer(on_device(device, values.view).elements, values.view.size, width, zero.data())(
      on_device(device, rows.view).elements, rows.view.size, region(result.memory()));
  return {std::move(result), values.view.type};
}

shared_column sorted_rows(const context& device, const column_list& key) {
  const std::size_t size = key.at(0).view.size;
  check_row_count(size);
  return filled_column(device, size, row_type, sizeof(row), [&](const typed_output& rows) {
    sort_rows(device, views_of(key), order::ascending, rows);
  });
}

shared_column reduced_by(const context& device, data codes, std::size_t groups,
                         const std::optional<typed_column>& values, operation wanted) {
  const scalar type = values ? result_of(values->type.first, wanted) : scalar::u64;
  buffer totals(device, bytes_of(type), 0);
  reduce_groups(device, codes.view, groups, values, wanted, totals);
  return {std::move(totals), {values ? type : scalar::i64}};
}

shared_column matched_times(const context& device, const column_list& left_key, data left_times,
                            const column_list& right_key, data right_times, direction way,
                            bool exact, std::uint64_t most_apart) {
  return {match_times(device, {views_of(left_key), left_times.view},
                      {views_of(right_key), right_times.view}, {way, exact, nullptr, most_apart}),
          row_type};
}

void bind_conversions(nb::module_& core) {
  nb::enum_<rounding>(core, "Rounding")
      .value("below", rounding::below)
      .value("floor", rounding::floor)
      .value("exact", rounding::exact)
      .value("ceiling", rounding::ceiling)
      .value("above", rounding::above);
  define(core, "convert", converted);
  define(
      core, "split_pairs", +[](const context& device, data pairs) {
        auto [firsts, seconds] = split_pairs(device, pairs.view);
        return data_pair({std::move(firsts), {pairs.view.type.first}},
                         {std::move(seconds), {pairs.view.type.second}});
      });
  const auto widen = [](locked_context& owner, data rows, std::optional<int> card) {
    return call(owner, [&] { return widened(owner.device, rows, card); });
  };
  core.def("widen_rows", widen, nb::arg(), nb::arg(), nb::arg().none());
}

void bind_masks(nb::module_& core) {
  define(
      core, "flag_greater", +[](const context& device, data left, data right) {
        return shared_column(flag_greater(device, left.view, right.view), mask_type);
      });
  define(
      core, "flag_equal", +[](const context& device, data integers, std::uint64_t wanted) {
        return shared_column(flag_equal(device, integers.view, wanted), mask_type);
      });
  define(
      core, "flag_members", +[](const context& device, data known, data asked, bool invert) {
        return shared_column(flag_members(device, known.view, asked.view, invert), mask_type);
      });
  define(
      core, "flag_missing", +[](const context& device, data numbers) {
        std::optional<buffer> flags = flag_missing(device, numbers.view);
        return flags ? std::optional(shared_column(std::move(*flags), mask_type)) : std::nullopt;
      });
  define(
      core, "overwrite",
      +[](const context& device, data numbers, data mask, std::uint64_t kept_bits,
          std::uint64_t set_bits) {
        return shared_column(overwrite(device, numbers.view, mask.view, kept_bits, set_bits),
                             numbers.view.type);
      });
  define(
      core, "largest",
      +[](const context& device, data mask_or_rows) { return largest(device, mask_or_rows.view); });
  define(
      core, "where", +[](const context& device, data mask) {
        return shared_column(flagged_rows(device, mask.view), row_type);
      });
}

void bind_reductions(nb::module_& core) {
  nb::enum_<operation>(core, "Operation")
      .value("sum", operation::sum)
      .value("min", operation::minimum)
      .value("max", operation::maximum);
  define(
      core, "prefix_sums", +[](const context& device, data mask) {
        return filled_column(
            device, mask.view.size + 1, {scalar::u64}, sizeof(std::uint64_t),
            [&](const typed_output& sums) { sum_prefixes(device, mask.view, sums); });
      });
  define(
      core, "reduce_by",
      +[](const context& device, data codes, std::size_t groups, data values, operation wanted) {
        return reduced_by(device, codes, groups, values.view, wanted);
      });
  define(
      core, "count_by", +[](const context& device, data codes, std::size_t groups) {
        return reduced_by(device, codes, groups, std::nullopt, operation::sum);
      });
}

void bind_joins(nb::module_& core) {
  nb::enum_<how>(core, "How")
      .value("inner", how::inner)
      .value("left", how::left)
      .value("outer", how::outer)
      .value("semi", how::semi)
      .value("anti", how::anti);
  nb::enum_<direction>(core, "Direction")
      .value("backward", direction::backward)
      .value("forward", direction::forward)
      .value("nearest", direction::nearest);
  define(
      core, "join",
      +[](const context& device, const column_list& left, const column_list& right, how kind,
          std::size_t host_bytes_each, std::size_t device_bytes_each) {
        const planned_copies copies({host_bytes_each, device_bytes_each});
        pair_buffers pairs = join_keys(device, views_of(left), views_of(right), kind);
        return data_pair({std::move(pairs.left), row_type}, {std::move(pairs.right), row_type});
      });
  define(core, "asof_join", matched_times);
}

}  // namespace

void bind_algorithms(nb::module_& core) {
  bind_conversions(core);
  bind_masks(core);
  bind_reductions(core);
  bind_joins(core);
  define(core, "gather", gathered);
  define(core, "argsort", sorted_rows);
  define(
      core, "iota", +[](const context& device, std::size_t count) {
        return shared_column(first_rows(device, count), row_type);
      });
}

}  // namespace copse::python
