#include "table/statistics.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/entries.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/whole_reductions.hpp"
#include "column/checks.hpp"
#include "column/moves.hpp"
#include "column/naming.hpp"
#include "column/piece_cutter.hpp"
#include "runtime/tuning.hpp"
#include "table/grouping.hpp"
#include "table/running_statistics.hpp"
#include "table/table_rows.hpp"

namespace copse::detail {
namespace {

// The codes of all rows may take as much of the device as so many pieces of a host column.
constexpr std::size_t most_pieces_of_codes = 16;
// For a row of a piece of the key: its copies, its words, its code, and its share of the table.
constexpr std::size_t key_bytes_per_column = 64;
// A wide table then reuses the memory of its tallies. PoCL slows down with each that is alive.
constexpr std::size_t most_requests_at_once = 256;

template <class Work>
auto labelled(const request& asked, Work work) {
  return asked.label.empty() ? work() : naming([&] { return asked.label; }, work);
}

std::vector<request> checked_requests(const context& device, std::size_t rows,
                                      std::span<const request> requests) {
  std::vector<request> typed;
  for (const request& asked : requests) {
    labelled(asked, [&] {
      result_type(asked);
      for (const std::optional<column>& one : {asked.values, asked.other}) {
        if (one) {
          check_values(device, *one, rows);
        }
      }
    });
    typed.push_back(with_typed_values(asked));
  }
  return typed;
}

/// The rows by group, and then by value. Those of no group, and nulls, come last.
word_entries in_order_by_group(const grouped_rows& rows, const column& values) {
  const context& device = rows.device;
  const auto past = static_cast<row>(rows.groups);
  shared_column codes(
      buffer::zeroed(device, sizeof(row), rows.codes ? 0 : rows.size, sharing::coarse), row_type);
  row_mask skipped = device_nulls(values);
  if (rows.codes) {
    const converted_key given = convert(*rows.codes, type_id::uint32);
    codes = given.keys;
    skipped = either(device, skipped, given.unusable(device));
  }
  const shared_column order = sorted_rows({&values, 1});
  const region words = filled(device, codes, skipped, past).memory(device);
  return sort(gathered_words({words, order.memory(device), rows.size, sizeof(row)}, false));
}

/// The statistics that need all of a column at once. Quantiles of one column share its order.
class whole_statistics {
 public:
  explicit whole_statistics(const grouped_rows& rows) : rows_(rows) {}

  column of(const request& asked) {
    check_row_count(rows_.size);
    return asked.wanted == statistic::nunique ? distinct_values(*asked.values) : quantiles(asked);
  }

 private:
  column quantiles(const request& asked) {
    const data_type type = result_type(asked);
    if (sorted_ != &state_of(*asked.values)) {
      order_.reset();
      values_ = decoded(*asked.values).to_device();
      order_ = in_order_by_group(rows_, *values_);
      sorted_ = &state_of(*asked.values);
    }
    column_parts parts =
        quantiles_of(*order_, rows_.groups, readable_values(*values_).memory(rows_.device),
                     values_->type(), asked.number.value_or(0.5), stored(type).first);
    if (rows_.all_have_rows && !may_have_nulls(*values_)) {
      parts.nulls.reset();
    }
    return make_column(rows_.device, type, parts);
  }

  [[nodiscard]] column distinct_values(const column& values) const {
    const context& device = rows_.device;
    const std::vector<column> key =
        rows_.codes ? std::vector{values, *rows_.codes} : std::vector{values};
    const grouping pairs(key, {.nulls = null_keys::skipped, .with_codes = false});
    const std::optional<column> codes =
        rows_.codes ? std::optional(gathered(*rows_.codes, pairs.firsts())) : std::nullopt;
    return statistic_by({device, codes, pairs.size(), rows_.groups}, {statistic::count});
  }

  const grouped_rows& rows_;
  const column_state* sorted_ = nullptr;
  std::optional<column> values_;
  std::optional<word_entries> order_;
};

/// The result of `work`, with the reason in its message if the device is too small.
template <class Work>
auto with_all_values(const request* needy, Work work) {
  try {
    return work();
  } catch (const out_of_memory& cause) {
    if (needy == nullptr) {
      throw;
    }
    throw out_of_memory(fmt::format(
        "{}{}a median, a quantile or nunique needs all rows of its column on the device at once; "
        "split the rows by their key, and take each part by itself. {}",
        needy->label, needy->label.empty() ? "" : ": ", cause.what()));
  }
}

void add_results(const grouped_rows& rows, std::span<const request> requests,
                 std::vector<column>& results) {
  running_statistics running(rows.device, rows.size, rows.all_have_rows);
  std::vector<std::size_t> numbers;
  for (const request& asked : requests) {
    numbers.push_back(
        needs_all_values(asked.wanted) ? 0 : labelled(asked, [&] { return running.ask(asked); }));
  }
  running.add(rows.codes, 0, rows.size, rows.groups);
  whole_statistics whole(rows);
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const request& asked = requests[i];
    results.push_back(needs_all_values(asked.wanted)
                          ? with_all_values(&asked, [&] { return whole.of(asked); })
                          : labelled(asked, [&] { return running.result(numbers[i]); }));
  }
}

std::vector<column> of_checked(const grouped_rows& rows, std::span<const request> requests) {
  std::vector<column> results;
  for (std::size_t first = 0; first < requests.size(); first += most_requests_at_once) {
    add_results(rows,
                requests.subspan(first, std::min(most_requests_at_once, requests.size() - first)),
                results);
  }
  return results;
}

/// Numbers the key a batch at a time. The distinct keys so far go before each batch, and so keep
/// their codes. A batch has at least as many rows as they are, which keeps the whole linear.
aggregated aggregate_in_batches(const context& device, std::span<const column> given,
                                std::span<const request> requests) {
  const std::size_t rows = given.front().size();
  running_statistics running(device, rows, true);
  const std::size_t of_firsts = running.ask({statistic::first});
  std::vector<std::size_t> numbers;
  for (const request& asked : requests) {
    numbers.push_back(labelled(asked, [&] { return running.ask(asked); }));
  }
  // Its categories cross the bus once.
  std::vector<column> models;
  std::vector<std::vector<column>> batch;
  for (const column& one : given) {
    batch.push_back({models.emplace_back(one.slice(0, 0).to_device())});
  }
  std::size_t done = 0;
  std::size_t groups = 0;
  const auto visit = [&](std::size_t first, std::span<const column> piece) {
    for (std::size_t i = 0; i < piece.size(); ++i) {
      batch[i].push_back(column_like(models[i], device_parts(piece[i])));
    }
    const std::size_t count = first + piece.front().size() - done;
    if (count < groups && done + count < rows) {
      return;
    }
    std::vector<column> key;
    for (std::vector<column>& parts : batch) {
      key.push_back(concatenated(parts));
      parts.clear();
    }
    const grouping numbered(key);
    running.add(rows_column(device, numbered.codes().slice(groups, count)), done, count,
                numbered.size());
    for (std::size_t i = 0; i < key.size(); ++i) {
      batch[i].push_back(gathered(key[i], numbered.firsts()));
    }
    groups = numbered.size();
    done += count;
  };
  for_each_slice(given, key_bytes_per_column * given.size(), visit);

  aggregated all{running.result(of_firsts), {}};
  for (std::size_t i = 0; i < requests.size(); ++i) {
    all.results.push_back(labelled(requests[i], [&] { return running.result(numbers[i]); }));
  }
  return all;
}

}  // namespace

std::vector<column> statistics_by(const grouped_rows& rows, std::span<const request> requests) {
  check_group_count(rows.groups);
  if (rows.codes) {
    check_columns(rows.device, {&*rows.codes, 1});
    if (!is_integer(rows.codes->type().values()) && !is_untyped(*rows.codes)) {
      throw type_error(fmt::format(
          "the codes are of type {}, but must be integers; number the groups with a dictionary",
          rows.codes->type().name()));
    }
  }
  return of_checked(rows, checked_requests(rows.device, rows.size, requests));
}

column statistic_by(const grouped_rows& rows, const request& asked) {
  using enum statistic;
  const column result = statistics_by(rows, {&asked, 1}).front();
  constexpr std::array picks{minimum, maximum, first, last};
  return is_float(result.type()) && std::ranges::count(picks, asked.wanted) == 0
             ? column_like(result, {readable_values(result)})
             : result;
}

std::vector<column> keys_at(std::span<const column> key, const column& firsts) {
  std::vector<column> taken = at_rows(key, readable_values(firsts));
  std::ranges::transform(taken, taken.begin(), &column::to_device);
  return taken;
}

aggregated aggregate_by(const context& device, std::span<const column> key, std::size_t rows,
                        std::span<const request> requests) {
  const std::vector<request> checked = checked_requests(device, rows, requests);
  if (key.empty()) {
    return {std::nullopt, of_checked({device, std::nullopt, rows, 1, rows != 0}, checked)};
  }
  check_untyped_key(device, key);
  check_row_count(rows);
  const auto needy = std::ranges::find_if(checked, needs_all_values, &request::wanted);
  const std::size_t room = std::min(most_piece_scratch(device),
                                    most_pieces_of_codes * tuning_of(device).column_piece_bytes);
  const bool streams = rows * sizeof(row) > room && !std::ranges::all_of(key, &column::on_device);
  if (streams && needy == checked.end()) {
    return aggregate_in_batches(device, key, checked);
  }
  const grouping groups =
      with_all_values(streams ? &*needy : nullptr, [&] { return grouping(key); });
  return {rows_column(device, groups.firsts()), of_checked(groups.rows(), checked)};
}

column column_statistic(const context& device, const std::optional<column>& codes,
                        std::size_t groups, const column& values, statistic wanted) {
  if (codes) {
    check_columns(device, std::array{*codes, values});
  } else {
    check_columns(device, {&values, 1});
    if (const std::optional<column> whole = reduced_by_tiles(values, wanted)) {
      return *whole;
    }
  }
  return statistic_by({device, codes, values.size(), groups, !codes && !values.empty()},
                      {wanted, values});
}

column column_counts(const context& device, const column& codes, std::size_t groups) {
  return statistic_by({device, codes, codes.size(), groups}, {statistic::count});
}

}  // namespace copse::detail
