#include <copse/detail/any_column_index.hpp>

#include <functional>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "column/checks.hpp"
#include "column/concatenate.hpp"
#include "column/counted_columns.hpp"
#include "column/moves.hpp"
#include "column/output_place.hpp"
#include "io/entry_file.hpp"
#include "io/index_file.hpp"
#include "runtime/fork_guard.hpp"
#include "table/column_index.hpp"

namespace copse::detail {
namespace {

bool is_allowed(std::span<const column> key, allowed_keys allowed) {
  return allowed == allowed_keys::any_columns ||
         (key.size() == 1 && family_of(key.front().type()) == type_family::text);
}

/// The columns of a new key.
std::vector<column> admitted(std::span<const column> key, allowed_keys allowed) {
  if (allowed == allowed_keys::any_columns) {
    return with_pairs_split(key);
  }
  check_key_columns(key.size(), 1, "index of strings");
  return {comparable_with(key.front(), type_id::text)};
}

std::vector<column> both_ends(std::vector<column> lows, std::span<const column> highs) {
  if (lows.size() != highs.size()) {
    throw usage_error(fmt::format("lows has {}, but highs {}; give as many of each",
                                  counted_columns(lows.size()), highs.size()));
  }
  lows.insert(lows.end(), highs.begin(), highs.end());
  return lows;
}

/// The columns of one key, and then those of the other if there is one.
std::vector<column> queries_for(const column_index& index, std::span<const column> one,
                                std::span<const column> other = {}) {
  std::vector<column> columns = with_pairs_split(one);
  index.check_width(columns.size());
  if (!other.empty()) {
    columns = both_ends(std::move(columns), with_pairs_split(other));
  }
  check_columns(index.owner(), columns);
  return columns;
}

/// Fills the output with what `answer` gives for a piece of the queries at a time.
event answer_into(const typed_output& out, key_type type, std::span<const column> queries,
                  const std::function<column(std::size_t first, std::span<const column>)>& answer) {
  const context& device = queries.front().context();
  const std::size_t width = bytes_of(type);
  check_column(out, type, "answers");
  check_output({nullptr, nullptr, queries.front().size()}, 0, out, 0);
  event done;
  for_each_slice(queries, width, [&](std::size_t first, std::span<const column> piece) {
    const shared_column part = device_values(answer(first, piece));
    const output_place place(device, part_of(out, first, part.size, width), width);
    place.memory().copy_from(part.memory(device), part.size * width);
    done = place.finish();
  });
  return done;
}

match_buffers match_buffers_of(const match_columns& found) {
  return {found.offsets.release(), found.rows.release()};
}

}  // namespace

any_column_index::any_column_index(column_index made)
    : core_(std::make_unique<column_index>(std::move(made))) {}

any_column_index::any_column_index(const index_descriptor& kind, allowed_keys allowed,
                                   std::span<const column> keys,
                                   const std::optional<column>& rows) {
  if (rows) {
    check_columns(keys.front().context(), {&*rows, 1});
  }
  core_ =
      std::make_unique<column_index>(column_index::of_keys(kind, admitted(keys, allowed), rows));
}

any_column_index::any_column_index(allowed_keys allowed, std::span<const column> lows,
                                   std::span<const column> highs, bool half_open)
    : any_column_index(column_index::of_intervals(
          both_ends(admitted(lows, allowed), admitted(highs, allowed)), half_open)) {}

any_column_index any_column_index::load(const context& device, const index_descriptor* kind,
                                        allowed_keys allowed, const std::filesystem::path& path) {
  const auto file = std::make_shared<const saved_columns>(read_any_file(path));
  if (kind != nullptr ? !has_entries(file->container) : !has_intervals(file->container)) {
    refuse_file(
        path, fmt::format("it is of another container: it holds {}", content_of(file->container)));
  }
  require_unforked();
  try {
    const std::vector<std::vector<column>> lists = loaded_keys(device, file);
    if (!is_allowed(lists.front(), allowed)) {
      refuse_file(path, "it has another key type: its keys are not one column of strings");
    }
    if (kind != nullptr) {
      return {*kind, allowed, lists.front(),
              lists.size() == 2 ? std::optional(lists.back().front()) : std::nullopt};
    }
    if (lists.size() != 2) {
      throw usage_error("its columns are not low and high ends");
    }
    return {allowed, lists.front(), lists.back(), has_half_open_intervals(file->container)};
  } catch (const usage_error& cause) {
    refuse_file(path, fmt::format("it is damaged: {}", cause.what()));
  }
}

any_column_index::any_column_index(any_column_index&&) noexcept = default;
any_column_index& any_column_index::operator=(any_column_index&&) noexcept = default;
any_column_index::~any_column_index() = default;

const column_index& any_column_index::core() const {
  require_unforked();
  if (!core_) {
    throw usage_error("this index has been moved from; assign to it before using it");
  }
  return *core_;
}

const context& any_column_index::owner() const { return core().owner(); }

const std::vector<data_type>& any_column_index::types() const { return core().types(); }

std::size_t any_column_index::size() const noexcept { return core_ ? core_->size() : 0; }

std::size_t any_column_index::bytes() const noexcept { return core_ ? core_->bytes() : 0; }

void any_column_index::verify() const { core().verify(); }

any_column_index any_column_index::clone() const { return any_column_index(core().clone()); }

void any_column_index::save(const std::filesystem::path& path) const { core().save(path); }

argument any_column_index::as_argument() const { return core().as_argument(); }

std::pair<std::vector<column>, buffer> any_column_index::entries() const {
  std::vector<column> keys = core().entries();
  buffer rows = device_values(keys.back()).release();
  keys.pop_back();
  return {std::move(keys), std::move(rows)};
}

event any_column_index::answer(query asked, const typed_output& out, std::span<const column> keys,
                               std::span<const column> high) const {
  return answer_into(out, asked == query::contains ? mask_type : row_type,
                     queries_for(core(), keys, high),
                     [&](std::size_t first, std::span<const column> piece) {
                       return core().answer(asked, piece, destination::device, first);
                     });
}

event any_column_index::count_prefix(const typed_output& out,
                                     std::span<const column> prefixes) const {
  return answer_into(out, row_type, queries_for(core(), prefixes),
                     [&](std::size_t /*first*/, std::span<const column> piece) {
                       return core().count_prefix(piece, destination::device);
                     });
}

match_buffers any_column_index::list(std::span<const column> low,
                                     std::span<const column> high) const {
  return match_buffers_of(core().list(queries_for(core(), low, high)));
}

match_buffers any_column_index::list_equal(std::span<const column> keys) const {
  return match_buffers_of(core().list_equal(queries_for(core(), keys)));
}

match_buffers any_column_index::with_prefix(std::span<const column> prefixes) const {
  return match_buffers_of(core().with_prefix(queries_for(core(), prefixes)));
}

column_buffers copy_of_strings(const column& text) {
  const typed_column values = state_of(text).on_device.values;
  return concatenate(text.context(), {&values, 1});
}

}  // namespace copse::detail
