#include "algorithms/spread.hpp"

#include <bit>

#include "launch/library_program.hpp"

namespace copse::detail {
namespace {

/// As in kernels/algorithms/spread.cl.
struct column_form {
  std::uint32_t type, tens, sum_width, square_width;
};

column_form column_form_of(const data_type& type) {
  return {tallied_type(stored(type)), static_cast<std::uint32_t>(type.scale()), 0, 0};
}

column_form column_form_of(const moment_tallies& values) {
  column_form form = column_form_of(values.type);
  form.sum_width = values.sums->width() / 2;
  form.square_width = values.squares->width() / 2;
  return form;
}

kernel spread_kernel(const context& device, std::string_view name) {
  return library_program(device, {"algorithms/spread.cl"})[name];
}

column_parts finish_moments(const moment_tallies& values, const moment_tallies& others,
                            const group_tally* products, const group_tally& counts,
                            std::uint64_t ddof, bool roots, scalar result) {
  const context& device = counts.device();
  const std::uint32_t groups = counts.groups();
  const shared_column results = new_column(device, groups, {result});
  const shared_column undefined = new_column(device, groups, mask_type);
  spread_kernel(device, "finish_moments")(
      at_least(groups), counts.limbs(), groups, ddof, std::uint32_t{roots}, column_form_of(values),
      limbs_of(device, values.leads), values.sums->limbs(), values.squares->limbs(),
      column_form_of(others), limbs_of(device, others.leads), others.sums->limbs(),
      others.squares->limbs(), limbs_of(device, products),
      products != nullptr ? products->width() / 2 : 0, number_of(result), results.memory(device),
      undefined.memory(device));
  return {results, undefined};
}

}  // namespace

column_parts variances_of(const moment_tallies& values, const group_tally& counts,
                          std::uint64_t ddof, bool roots, scalar result) {
  return finish_moments(values, values, nullptr, counts, ddof, roots, result);
}

column_parts correlations_of(const moment_tallies& values, const moment_tallies& others,
                             const group_tally& products, const group_tally& counts) {
  return finish_moments(values, others, &products, counts, 0, false, scalar::f64);
}

column_parts quantiles_of(const word_entries& by_group, std::size_t groups, const region& values,
                          const data_type& type, double share, scalar result) {
  const context& device = values.owner();
  const shared_column results = new_column(device, groups, {result});
  const shared_column undefined = new_column(device, groups, mask_type);
  spread_kernel(device, "pick_quantiles")(
      at_least(groups), by_group.words, by_group.rows, static_cast<std::uint32_t>(by_group.size),
      static_cast<std::uint32_t>(groups), values, column_form_of(type),
      std::bit_cast<std::uint64_t>(share), number_of(result), results.memory(device),
      undefined.memory(device));
  return {results, undefined};
}

}  // namespace copse::detail
