#include "column/column_state.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "column/moves.hpp"
#include "memory/allocation.hpp"
#include "memory/copy_crew.hpp"

namespace copse {
namespace detail {
namespace {

// Their flags stay in a core's first cache.
constexpr std::size_t rows_per_look = std::size_t{1} << 14;

column column_of(std::shared_ptr<column_state> state) {
  return internals::make<column>(std::move(state));
}

/// Stops early once it has found `enough`.
std::size_t count_up_to(const column_state& own, std::size_t enough) {
  std::atomic<std::size_t> found = 0;
  if (own.host->allows_nulls()) {
    share_out(own.device, own.size, rows_per_look, own.size * own.host->layout().width,
              [&](std::size_t first, std::size_t count) {
                if (found < enough) {
                  std::array<std::uint8_t, rows_per_look> flags;
                  own.host->read_nulls(own.first + first, count, flags.data());
                  if (const auto more = std::accumulate(flags.data(), flags.data() + count, 0U)) {
                    found += more;
                  }
                }
              });
  }
  if (found < enough) {
    own.null_count = found.load();
  }
  return found;
}

column from_host_parts(const context& device, data_type type, const column_parts& parts,
                       std::optional<column> categories) {
  const shared_column& values = parts.values;
  const bool text = is_text(values.type);
  const std::size_t width = bytes_of(values.type);
  host_chunk chunk{
      .size = values.size,
      .elements = static_cast<const std::byte*>(values.host),
      .stride = static_cast<std::ptrdiff_t>(width),
      .nulls = parts.nulls ? static_cast<const std::uint8_t*>(parts.nulls->host) : nullptr,
      .category_count = categories ? categories->size() : 0,
      .owner = std::make_shared<column_parts>(parts)};
  if (text) {
    chunk.characters = {
        {static_cast<const std::byte*>(values.characters.host), values.characters.size}};
  }
  return make_host_column(device, std::move(type),
                          {text ? element_form::offsets : element_form::numbers,
                           text ? key_type{scalar::u64} : values.type, width, true},
                          {std::move(chunk)}, std::move(categories));
}

}  // namespace

column make_column(const context& device, data_type type, column_parts parts,
                   std::optional<column> categories) {
  if (parts.values.device == nullptr) {
    return from_host_parts(device, std::move(type), parts, std::move(categories));
  }
  auto state = std::make_shared<column_state>(device, std::move(type), parts.values.size,
                                              std::move(categories));
  state->null_count = parts.nulls ? column_state::uncounted : 0;
  state->on_device = std::move(parts);
  return column_of(std::move(state));
}

column make_host_column(const context& device, data_type type, host_layout layout,
                        std::vector<host_chunk> chunks, std::optional<column> categories) {
  std::vector<std::uint8_t> null_categories;
  if (categories && layout.form != element_form::absent && may_have_nulls(*categories)) {
    const shared_column flags = host_nulls(*categories).value_or(shared_column());
    const auto* first = static_cast<const std::uint8_t*>(flags.host);
    null_categories.assign(first, first + flags.size);
  }
  auto data =
      std::make_shared<host_data>(type, layout, std::move(chunks), std::move(null_categories));
  auto state =
      std::make_shared<column_state>(device, std::move(type), data->size(), std::move(categories));
  state->host = std::move(data);
  return column_of(std::move(state));
}

column rows_column(const context& device, const shared_column& rows) {
  return make_column(device, type_id::uint32, {rows});
}

column column_like(const column& model, column_parts parts) {
  return make_column(model.context(), model.type(), std::move(parts), state_of(model).categories);
}

column borrowed(const context& device, const typed_column& elements) {
  return make_column(device, type_for(elements.type), {shared_column(elements)});
}

column only_nulls(const context& device, const data_type& type, std::size_t size) {
  return make_host_column(device, type, {}, {{.size = size}},
                          type.id() == type_id::category
                              ? std::optional(only_nulls(device, type.values(), 0))
                              : std::nullopt);
}

bool may_have_nulls(const column& values) {
  const column_state& own = state_of(values);
  const std::size_t known = own.null_count;
  return known != column_state::uncounted ? known != 0 : !own.host || count_up_to(own, 1) != 0;
}

std::size_t count_host_nulls(const column& values) {
  return count_up_to(state_of(values), column_state::uncounted);
}

void check_columns(const context& device, std::span<const column> columns) {
  for (const column& one : columns) {
    require_same_context(device, one.context());
    if (one.size() != columns[0].size()) {
      throw usage_error(fmt::format("the columns have the lengths {} and {}; give them one length",
                                    columns[0].size(), one.size()));
    }
  }
}

}  // namespace detail

const data_type& column::type() const noexcept { return inner_->type; }

std::size_t column::size() const noexcept { return inner_->size; }

const context& column::context() const noexcept { return inner_->device; }

bool column::on_device() const noexcept { return !inner_->host; }

column column::slice(std::size_t first, std::size_t count) const {
  if (first > size() || count > size() - first) {
    throw row_error(
        fmt::format("{} rows from row {} asked for, but the column has {}", count, first, size()));
  }
  if (count == size()) {
    return *this;
  }
  auto part = std::make_shared<detail::column_state>(context(), type(), count, inner_->categories);
  part->host = inner_->host;
  part->first = inner_->first + first;
  const auto& [values, nulls] = inner_->on_device;
  if (on_device()) {
    part->on_device = {values.slice(first, count),
                       nulls ? std::optional(nulls->slice(first, count)) : std::nullopt};
  }
  if (inner_->null_count == 0) {
    part->null_count = 0;
  }
  return column(std::move(part));
}

column column::to_device() const {
  const std::optional<column>& coded = inner_->categories;
  if (on_device() && (!coded || coded->on_device())) {
    return *this;
  }
  column moved = make_column(context(), type(), detail::device_parts(*this),
                             coded ? std::optional(coded->to_device()) : std::nullopt);
  moved.inner_->later_lists = inner_->later_lists;
  return moved;
}

const column& column::categories() const {
  if (!inner_->categories) {
    throw type_error(fmt::format("a column of {} has no categories", type().name()));
  }
  return *inner_->categories;
}

}  // namespace copse
