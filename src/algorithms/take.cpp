#include "algorithms/take.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/host_take.hpp"
#include "algorithms/masks.hpp"
#include "column/host_numbers.hpp"
#include "column/moves.hpp"
#include "launch/library_program.hpp"
#include "memory/allocation.hpp"
#include "memory/copy_crew.hpp"
#include "memory/result_pages.hpp"

namespace copse::detail {
namespace {

// They stay in a core's second cache, even at 64 bits.
constexpr std::size_t rows_per_narrowing = std::size_t{1} << 13;
// So many rows keep all threads busy while the next ones cross the bus.
constexpr std::size_t least_streamed_rows = std::size_t{1} << 22;
// With more columns, the rows are a small part of the work, and Ctrl-C would wait long for a piece.
constexpr std::size_t most_streamed_columns = 32;

/// Each is `npos` or within the columns.
struct narrowed_rows {
  shared_column rows;
  gaps missing;
};

template <class Given>
bool is_gap(Given number) {
  return (std::is_signed_v<Given> || std::same_as<Given, row>)&&number == static_cast<Given>(-1);
}

/// Anything that is neither a gap nor a row below `size` becomes `size`.
template <class Given>
void narrow_on_host(const Given* given, const std::uint8_t* nulls, std::size_t count, row size,
                    row* out) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto number =
        static_cast<std::uint64_t>(std::common_type_t<Given, std::int64_t>{given[i]});
    out[i] = is_gap(given[i]) ? npos : static_cast<row>(std::min<std::uint64_t>(number, size));
  }
  for (std::size_t i = 0; nulls != nullptr && i < count; ++i) {
    out[i] |= 0U - nulls[i];
  }
}

template <class Given>
narrowed_rows check_on_host(const column_state& own, row size) {
  const host_data& data = *own.host;
  const bool has_nulls = data.allows_nulls();
  const std::byte* const plain = data.plain_elements(own.first, own.size);
  const bool narrows = plain == nullptr || has_nulls || !std::same_as<Given, row>;
  const std::shared_ptr<std::byte> memory =
      narrows ? result_memory(own.device, own.size * sizeof(row)) : nullptr;
  const auto* const rows = reinterpret_cast<const row*>(narrows ? memory.get() : plain);
  std::atomic<bool> has_gaps = false;
  const auto check = [&](std::size_t first, std::size_t count) {
    std::array<Given, rows_per_narrowing> elements;
    std::array<std::uint8_t, rows_per_narrowing> nulls;
    if (plain == nullptr) {
      data.read_elements(own.first + first, count, reinterpret_cast<std::byte*>(elements.data()));
    }
    const Given* const given =
        plain != nullptr ? reinterpret_cast<const Given*>(plain) + first : elements.data();
    if (has_nulls) {
      data.read_nulls(own.first + first, count, nulls.data());
    }
    if (narrows) {
      narrow_on_host(given, has_nulls ? nulls.data() : nullptr, count, size,
                     reinterpret_cast<row*>(memory.get()) + first);
    }
    const auto is_outside = [size](row one) { return one + 1 > size; };
    unsigned outside = 0;
    unsigned missing = 0;
    for (const row one : std::span(rows + first, count)) {
      outside |= is_outside(one) ? 1U : 0U;
      missing |= one == npos ? 1U : 0U;
    }
    if (outside != 0) {
      const row* const found = std::find_if(rows + first, rows + first + count, is_outside);
      throw row_error(fmt::format("row {} asked for, but the column has {} rows",
                                  +given[found - (rows + first)], size));
    }
    if (missing != 0 && !has_gaps) {
      has_gaps = true;
    }
  };
  share_out(own.device, own.size, rows_per_narrowing, own.size * sizeof(Given), check);
  return {shared_column({{rows, nullptr, own.size}, row_type},
                        narrows ? std::shared_ptr<const void>(memory) : own.host),
          has_gaps ? gaps::possible : gaps::none};
}

narrowed_rows check_on_host(const column& rows, row size) {
  const column on_host = to_host(rows);
  return with_integer(stored(rows.type()).first, [&]<class Given>(Given) {
    return check_on_host<Given>(state_of(on_host), size);
  });
}

/// Nothing if one of them is out of range. Blocks.
std::optional<narrowed_rows> check_on_device(const column& given, row size) {
  const context& device = given.context();
  const column_parts& parts = state_of(given).on_device;
  shared_column rows = parts.values;
  if (rows.type != row_type) {
    rows = new_column(device, rows.size, row_type);
    library_program(device, {"algorithms/take.cl"})["narrow_rows"](
        at_least(rows.size), parts.values.memory(device), rows.size,
        number_of(parts.values.type.first), size, rows.memory(device));
  }
  rows = filled(device, rows, parts.nulls, npos);
  const row last = largest(device, rows);
  if (last != npos) {
    return last < size || rows.size == 0 ? std::optional(narrowed_rows{rows, gaps::none})
                                         : std::nullopt;
  }
  const bool within =
      size == 0 ? !flags_any(device, flag_equal(device, rows, npos, false))
                : largest(device, filled(device, rows, flag_equal(device, rows, npos), 0)) < size;
  return within ? std::optional(narrowed_rows{rows, gaps::possible}) : std::nullopt;
}

column integer_rows(const column& rows) {
  if (is_integer(rows.type())) {
    return rows;
  }
  if (!is_untyped(rows)) {
    throw type_error(
        fmt::format("rows are integers, but these are of {}{}", rows.type().name(),
                    rows.type() == type_id::boolean ? "; give the rows where they are true" : ""));
  }
  return only_nulls(rows.context(), type_id::uint32, rows.size());
}

}  // namespace

std::vector<column> take_rows(std::span<const column> columns, const column& rows) {
  const context& device = rows.context();
  const column wanted = integer_rows(rows);
  if (columns.empty()) {
    return {};
  }
  std::vector<column> on_host;
  std::vector<column> resident;
  row size = npos;
  for (const column& one : columns) {
    require_same_context(device, one.context());
    check_row_count(one.size());
    size = std::min(size, static_cast<row>(one.size()));
    (one.on_device() ? resident : on_host).push_back(one);
  }

  const bool streams = wanted.size() >= least_streamed_rows &&
                       on_host.size() <= most_streamed_columns &&
                       !device.device().shares_host_memory;
  const bool checks_there = wanted.on_device() && (on_host.empty() || streams);
  std::optional<narrowed_rows> for_device =
      checks_there ? check_on_device(wanted, size) : std::nullopt;
  if (!for_device || !on_host.empty()) {
    // The host also names the row that the device has found to be out of range.
    const narrowed_rows checked = for_device ? *for_device : check_on_host(wanted, size);
    on_host = take_on_host(on_host, checked.rows, checked.missing);
    if (on_host.size() == columns.size()) {
      return on_host;
    }
    if (!for_device) {
      for_device = {device_parts(rows_column(device, checked.rows)).values, checked.missing};
    }
  }
  resident = gathered(resident, for_device->rows, for_device->missing);
  std::vector<column> taken;
  taken.reserve(columns.size());
  auto next_resident = resident.begin();
  auto next_on_host = on_host.begin();
  for (const column& one : columns) {
    taken.push_back(one.on_device() ? *next_resident++ : *next_on_host++);
  }
  return taken;
}

}  // namespace copse::detail
