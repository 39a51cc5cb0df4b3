#include "table/running_statistics.hpp"

#include <algorithm>
#include <array>

#include <copse/select.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/take.hpp"
#include "algorithms/tally_results.hpp"
#include "algorithms/transfer.hpp"
#include "column/checks.hpp"
#include "column/moves.hpp"
#include "runtime/tuning.hpp"
#include "table/grouping.hpp"

namespace copse::detail {
namespace {

// For a row that cannot be read as it lies: its code, a mask, and a decoded value.
constexpr std::size_t prepared_row_bytes = 32;
// A piece has some work for each group, which so many rows outweigh.
constexpr std::size_t least_rows_per_group = 16;
// A core tallies so many in some hundredths of a second.
constexpr std::size_t least_rows_per_unit = std::size_t{1} << 20;

bool can_be_tallied(const data_type& type) {
  return is_number(stored(type)) || type.id() == type_id::decimal;
}

tallied tallied_for(statistic wanted) {
  return wanted == statistic::minimum || wanted == statistic::first ? tallied::minimum
                                                                    : tallied::maximum;
}

shared_column as_codes(const column& integers) {
  const context& device = integers.context();
  const converted_key rows = convert(integers, type_id::uint32);
  return filled(device, rows.keys, rows.unusable(device), npos);
}

row_mask empty_groups(const group_tally* counts) {
  return counts != nullptr ? row_mask(flag_equal(counts->device(), counts->words({scalar::u64}), 0))
                           : std::nullopt;
}

/// The best of each group's strings, or of anything else that only a sort can order. Each group's
/// `earlier` best takes part as one more row.
column best_in_order(const std::optional<column>& earlier, std::optional<shared_column> codes,
                     column values, std::size_t groups, tallied kind) {
  const context device = values.context();
  if (earlier && codes) {
    const shared_column own(first_rows(device, earlier->size()), row_type);
    codes = readable_values(
        concatenated(std::array{rows_column(device, own), rows_column(device, *codes)}));
  }
  values = earlier ? concatenated(std::array{*earlier, values}) : values.to_device();
  const grouping distinct({&values, 1}, {.nulls = null_keys::skipped, .sorted = true});
  const placed_elements absent(device);
  const coded_piece piece({device, codes}, values.size(), groups, 2);
  const placed_elements skipped = piece.arranged({device, device_nulls(values)});
  group_tally ranks(device, kind, values.size());
  ranks.add(piece, {piece.arranged({device, distinct.codes()}), absent, skipped});
  group_tally counts(device, tallied::count, values.size());
  counts.add(piece, {absent, absent, skipped});
  const shared_column rows = gathered(device, distinct.firsts(), best_of(ranks, &counts));
  return gathered(values, filled(device, rows, empty_groups(&counts), npos), gaps::possible);
}

}  // namespace

/// Brings the parts of one piece's columns to the device, each when it is first wanted.
class running_statistics::piece_reader {
 public:
  piece_reader(const running_statistics& whole, const coded_piece& piece,
               std::span<const column> slices)
      : whole_(whole), device_(whole.device_), piece_(piece), slices_(slices) {}

  [[nodiscard]] tallied_values values_for(const measure& own) {
    const bool picks_rows = own.numbers == none && own.tally.kind() != tallied::count &&
                            own.tally.kind() != tallied::sum;
    return {picks_rows ? piece_.row_numbers() : values(own.numbers), values(own.others),
            nulls(own.skipped), whole_.tally(own.leads), whole_.tally(own.other_leads)};
  }

  /// Frees the inputs that no later measure reads, so that a wide table's are not all held at once.
  void release_after(std::size_t measured) {
    const measure& own = whole_.measures_[measured];
    for (const std::size_t number : {own.numbers, own.others}) {
      if (number != none && whole_.inputs_[number].last_measure == measured) {
        values_.erase(number);
      }
    }
  }

 private:
  placed_elements values(std::size_t number) {
    if (number == none || piece_.size() == 0) {
      return placed_elements(device_);
    }
    if (!values_.contains(number)) {
      const input& own = whole_.inputs_[number];
      const column& slice = slices_[number];
      const shared_column elements =
          own.ranks ? readable_values(own.ranks->ranks(slice))
          : own.categories
              ? gathered(device_, readable_values(*own.categories), readable_values(slice))
          : tuning_of(device_).search_host_memory ? readable_values(slice)
                                                  : device_values(slice);
      values_.emplace(number, piece_.arranged({device_, elements, own.alone}));
    }
    return values_.at(number);
  }

  placed_elements nulls(null_sources skipped) {
    if (!nulls_.contains(skipped)) {
      const row_mask mask = either(device_, mask_of(skipped.first), mask_of(skipped.second));
      nulls_.emplace(skipped, piece_.arranged({device_, mask}));
    }
    return nulls_.at(skipped);
  }

  const row_mask& mask_of(std::size_t number) {
    if (number != none && !masks_.contains(number)) {
      masks_[number] = device_nulls(slices_[number]);
    }
    return masks_[number];
  }

  const running_statistics& whole_;
  const context& device_;
  const coded_piece& piece_;
  std::span<const column> slices_;
  std::map<std::size_t, placed_elements> values_;
  std::map<std::size_t, row_mask> masks_;
  std::map<null_sources, placed_elements> nulls_;
};

std::size_t running_statistics::input_for(const column& values, bool ranked) {
  const auto [known, is_new] =
      input_numbers_.emplace(std::pair(&state_of(values), ranked), inputs_.size());
  if (is_new) {
    inputs_.push_back({values, ranked ? std::optional(category_ranks(values)) : std::nullopt});
  }
  return known->second;
}

key_type running_statistics::elements_of(std::size_t number) const {
  return number == none || inputs_[number].ranks ? row_type
                                                 : stored(inputs_[number].values.type().values());
}

std::size_t running_statistics::measure_for(tallied kind, null_sources skipped, std::size_t numbers,
                                            std::size_t others) {
  const std::tuple name(kind, skipped, numbers, others);
  if (const auto known = measure_numbers_.find(name); known != measure_numbers_.end()) {
    return known->second;
  }
  const auto prepared = [&](std::size_t number) {
    if (number == none) {
      return none;
    }
    input& own = inputs_[number];
    if (own.values.type().id() == type_id::category && !own.ranks && !own.categories) {
      own.categories = own.values.categories().to_device();
    }
    const bool is_scaled = kind == tallied::sum || kind == tallied::product;
    return is_scaled && is_floating(elements_of(number).first)
               ? measure_for(tallied::lead, skipped, number)
               : none;
  };
  const std::size_t leads = prepared(numbers);
  const std::size_t other_leads = prepared(others);
  for (const std::size_t number : {numbers, others}) {
    if (number != none) {
      inputs_[number].last_measure = measures_.size();
    }
  }
  measures_.push_back(
      {group_tally(device_, kind, rows_, elements_of(numbers),
                   others == none ? std::nullopt : std::optional(elements_of(others))),
       numbers, others, skipped, leads, other_leads});
  return measure_numbers_[name] = measures_.size() - 1;
}

std::size_t running_statistics::ask(const request& asked) {
  using enum statistic;
  plan own{asked};
  const bool is_best = asked.wanted == minimum || asked.wanted == maximum;
  const bool is_coded = asked.values && asked.values->type().id() == type_id::category;
  own.values = asked.values ? input_for(*asked.values, is_best && is_coded) : none;
  const std::size_t other = asked.other ? input_for(*asked.other) : none;
  const auto if_nullable = [&](std::size_t number) {
    return number != none && may_have_nulls(inputs_[number].values) ? number : none;
  };
  const std::size_t first_nulls = if_nullable(own.values);
  const std::size_t other_nulls = other == own.values ? none : if_nullable(other);
  const null_sources skipped = std::minmax(first_nulls, other_nulls);

  const bool is_picked = is_best || asked.wanted == first || asked.wanted == last;
  if (is_best && !can_be_tallied(inputs_[own.values].values.type())) {
    own.best = only_nulls(device_, inputs_[own.values].values.type(), 0).to_device();
  } else if (is_picked) {
    if (!is_best) {
      check_row_count(rows_);
    }
    own.own = measure_for(tallied_for(asked.wanted), skipped, is_best ? own.values : none);
  } else if (asked.wanted != count) {
    own.own = measure_for(tallied::sum, skipped, own.values);
  }
  if (is_picked ? !own.best && (skipped.first != none || !all_have_rows_) : asked.wanted != sum) {
    own.counts = measure_for(tallied::count, skipped);
  }
  if (asked.wanted == var || asked.wanted == std || asked.wanted == corr) {
    own.squares = measure_for(tallied::product, skipped, own.values, own.values);
  }
  if (asked.wanted == corr) {
    inputs_[other].alone = false;
    own.other_sums = measure_for(tallied::sum, skipped, other);
    own.other_squares = measure_for(tallied::product, skipped, other, other);
    own.products = measure_for(tallied::product, skipped, own.values, other);
  }
  plans_.push_back(std::move(own));
  return plans_.size() - 1;
}

void running_statistics::add(const std::optional<column>& codes, std::size_t first,
                             std::size_t count, std::size_t groups) {
  if (plans_.empty()) {
    return;
  }
  std::vector<column> columns;
  const std::size_t dealing = coded_piece::scratch_per_row(groups);
  std::size_t scratch = dealing;
  for (const input& one : inputs_) {
    columns.push_back(one.values.slice(first, count));
    const bool is_prepared = one.ranks || one.categories || !can_be_tallied(one.values.type());
    scratch += is_prepared ? prepared_row_bytes : 1;
    scratch += dealing != 0 ? bytes_of(stored(one.values.type().values())) : 0;
  }
  std::size_t visits = 0;
  for (const measure& one : measures_) {
    visits += one.tally.visits();
  }
  if (codes || columns.empty()) {
    columns.push_back(codes ? *codes : only_nulls(device_, type_id::boolean, count));
  }
  scratch += codes && (codes->type() != type_id::uint32 || may_have_nulls(*codes))
                 ? prepared_row_bytes
                 : 0;

  const auto visit = [&](std::size_t start, std::span<const column> slices) {
    const std::size_t size = slices.back().size();
    const std::optional<shared_column> own_codes =
        codes ? std::optional(as_codes(slices.back())) : std::nullopt;
    const coded_piece piece({device_, own_codes}, size, groups, visits, first + start);
    piece_reader reader(*this, piece, slices);
    for (std::size_t i = 0; i < measures_.size(); ++i) {
      measures_[i].tally.add(piece, reader.values_for(measures_[i]));
      reader.release_after(i);
    }
    for (plan& one : plans_) {
      if (one.best) {
        one.best = best_in_order(one.best->empty() ? std::nullopt : one.best, own_codes,
                                 slices[one.values], groups, tallied_for(one.asked.wanted));
      }
    }
  };
  for_each_slice(columns, scratch, visit,
                 std::max(least_rows_per_group * groups,
                          least_rows_per_unit * device_.device().compute_units));
}

const group_tally* running_statistics::tally(std::size_t number) const {
  return number == none ? nullptr : &measures_[number].tally;
}

moment_tallies running_statistics::moments(std::size_t sums, std::size_t squares) const {
  const measure& own = measures_[sums];
  return {inputs_[own.numbers].values.type().values(), tally(own.leads), &own.tally,
          tally(squares)};
}

column running_statistics::result(std::size_t number) const {
  using enum statistic;
  const plan& own = plans_[number];
  const request& asked = own.asked;
  const group_tally* counts = tally(own.counts);
  if (own.best) {
    return *own.best;
  }
  if (asked.wanted == count) {
    return make_column(device_, type_id::int64, {counts->words({scalar::i64})});
  }
  const measure& main = measures_[own.own];
  const bool may_be_empty = main.skipped.first != none || !all_have_rows_;
  const row_mask empty = may_be_empty && own.squares == none ? empty_groups(counts) : std::nullopt;
  if (asked.wanted == first || asked.wanted == last) {
    const column rows = make_column(device_, type_id::uint32, {best_of(main.tally, counts), empty});
    return asked.values ? take_rows({&*asked.values, 1}, rows).front().to_device() : rows;
  }
  const input& source = inputs_[own.values];
  const data_type& values = source.values.type().values();
  const data_type type = source.ranks ? type_id::uint32 : result_type(asked);
  const scalar elements = stored(type).first;
  column_parts parts;
  if (asked.wanted == sum) {
    parts = {sums_of(main.tally, tally(main.leads), values)};
  } else if (asked.wanted == mean) {
    parts = {means_of(main.tally, tally(main.leads), *counts, values, elements), empty};
  } else if (asked.wanted == corr) {
    parts =
        correlations_of(moments(own.own, own.squares), moments(own.other_sums, own.other_squares),
                        *tally(own.products), *counts);
  } else if (own.squares != none) {
    parts = variances_of(moments(own.own, own.squares), *counts,
                         static_cast<std::uint64_t>(asked.number.value_or(1)), asked.wanted == std,
                         elements);
  } else {
    parts = {best_of(main.tally, counts), empty};
  }
  const column results = make_column(device_, type, parts);
  return source.ranks ? source.ranks->with_ranks(results) : results;
}

}  // namespace copse::detail
