#include "algorithms/column_rows.hpp"

#include <algorithm>
#include <vector>

#include "algorithms/gather_columns.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/transfer.hpp"
#include "column/concatenate.hpp"
#include "column/moves.hpp"

namespace copse {
namespace detail {

std::vector<column> gathered(std::span<const column> columns, const shared_column& rows,
                             gaps missing) {
  if (columns.empty()) {
    return {};
  }
  const context& device = columns.front().context();
  std::vector<gathered_part> sources;
  std::vector<bool> has_nulls;
  for (const column& one : columns) {
    const column_parts given = readable_parts(one);
    sources.push_back({given.values});
    has_nulls.push_back(given.nulls.has_value());
    if (given.nulls) {
      sources.push_back({*given.nulls, 1});
    }
  }
  const std::vector<shared_column> taken = gather_columns(device, sources, rows);
  row_mask absent;
  if (missing == gaps::possible && std::ranges::count(has_nulls, false) != 0) {
    absent = flag_equal(device, rows, npos);
  }
  std::vector<column> results;
  auto next = taken.begin();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const shared_column& values = *next++;
    results.push_back(column_like(columns[i], {values, has_nulls[i] ? row_mask(*next++) : absent}));
  }
  return results;
}

column gathered(const column& values, const shared_column& rows, gaps missing) {
  return gathered({&values, 1}, rows, missing).front();
}

column decoded(const column& values) {
  if (values.type().id() != type_id::category) {
    return values;
  }
  const context& device = values.context();
  const column_parts codes = readable_parts(values);
  const column_parts taken = state_of(gathered(values.categories(), codes.values)).on_device;
  return make_column(device, values.type().values(),
                     {taken.values, either(device, codes.nulls, taken.nulls)});
}

column decoded_if_shorter(const column& values) {
  const std::optional<column>& categories = state_of(values).categories;
  return categories && categories->size() > values.size() && !values.type().ordered()
             ? decoded(values)
             : values;
}

column concatenated(std::span<const column> columns) {
  const context& device = columns.front().context();
  const bool has_nulls = std::ranges::any_of(columns, may_have_nulls);
  std::vector<shared_column> values;
  std::vector<shared_column> nulls;
  for (const column& one : columns) {
    const column_parts parts = readable_parts(one);
    values.push_back(parts.values);
    if (has_nulls) {
      nulls.push_back(
          parts.nulls
              ? *parts.nulls
              : shared_column(buffer::zeroed(device, 1, one.size(), sharing::coarse), mask_type));
    }
  }
  const auto joined = [&](const std::vector<shared_column>& parts) {
    return shared_column(concatenate(device, views_of(parts)), parts.front().type);
  };
  return column_like(columns.front(),
                     {joined(values), has_nulls ? row_mask(joined(nulls)) : row_mask()});
}

column nans_as_nulls(const column& values) {
  const column_state& own = state_of(values);
  const context& device = own.device;
  if (!is_float(own.type.values())) {
    return values;
  }
  if (own.categories) {
    const bool has_nans =
        nans_as_nulls(*own.categories).null_count() != own.categories->null_count();
    return has_nans ? nans_as_nulls(decoded(values)) : values;
  }
  if (own.host) {
    host_layout layout = own.host->layout();
    layout.sentinels = layout.form != element_form::absent;
    return make_host_column(device, own.type, layout, own.host->chunks())
        .slice(own.first, own.size);
  }
  const row_mask nans = flag_nans(device, own.on_device.values);
  return flags_any(device, nans) ? column_like(values, {own.on_device.values,
                                                        either(device, own.on_device.nulls, nans)})
                                 : values;
}

row_mask nulls_of_any(std::span<const column> columns) {
  row_mask nulls;
  for (const column& one : columns) {
    nulls = either(one.context(), nulls, device_nulls(one));
  }
  return nulls;
}

}  // namespace detail

std::size_t column::null_count() const {
  if (inner_->null_count == detail::column_state::uncounted) {
    inner_->null_count =
        on_device()
            ? detail::selection(inner_->on_device.nulls.value().memory(context()), size()).size()
            : detail::count_host_nulls(*this);
  }
  return inner_->null_count;
}

}  // namespace copse
