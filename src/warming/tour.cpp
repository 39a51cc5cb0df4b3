// The calls that fill the caches. PoCL compiles a kernel only at its first launch, so building the
// programs would not do. A feature with kernels of its own adds a call here.

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include <copse/arithmetic.hpp>
#include <copse/asof_join.hpp>
#include <copse/bst.hpp>
#include <copse/btree.hpp>
#include <copse/detail/any_dictionary.hpp>
#include <copse/detail/first_run.hpp>
#include <copse/gather.hpp>
#include <copse/group_by.hpp>
#include <copse/hash_table.hpp>
#include <copse/interval_index.hpp>
#include <copse/join.hpp>
#include <copse/merge.hpp>
#include <copse/overlap_join.hpp>
#include <copse/point_index.hpp>
#include <copse/rolling.hpp>
#include <copse/select.hpp>
#include <copse/sort.hpp>
#include <copse/sorted_index.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/gather_columns.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/scan.hpp"
#include "algorithms/take.hpp"
#include "algorithms/transfer.hpp"
#include "column/concatenate.hpp"
#include "column/moves.hpp"
#include "index/index_core.hpp"
#include "runtime/doubles.hpp"
#include "runtime/key_type.hpp"
#include "runtime/tuning.hpp"
#include "table/grouping.hpp"
#include "table/heads.hpp"
#include "table/join.hpp"
#include "table/ordering.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

// Enough for the steps that only many keys or groups take.
constexpr std::size_t tour_rows = 300'000;

/// A column on the device.
class tour_column {
 public:
  /// Of unspecified content.
  tour_column(const context& device, key_type type, std::size_t size = tour_rows)
      : type_(type), size_(size), parts_{{device, bytes_of(type), size}, std::nullopt} {}
  tour_column(const context& device, const typed_column& values)
      : type_(values.type), size_(values.size), parts_(concatenate(device, {&values, 1})) {}

  [[nodiscard]] typed_column first(std::size_t count) const {
    const buffer* text = parts_.characters ? &*parts_.characters : nullptr;
    return {{nullptr, &parts_.elements, count},
            type_,
            {nullptr, text, text != nullptr ? text->size() : 0}};
  }
  [[nodiscard]] typed_column all() const { return first(size_); }
  [[nodiscard]] typed_output out() { return {{nullptr, &parts_.elements, size_}, type_}; }

 private:
  key_type type_;
  std::size_t size_;
  column_buffers parts_;
};

/// Random bits, or strings of up to 16 random bytes, of which about a third are repeats.
tour_column random_column(const context& device, key_type type) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::vector<std::array<std::uint64_t, 2>> drawn(tour_rows);
  std::ranges::generate(drawn, [&] { return std::array{random(), random()}; });
  std::vector<std::byte> bytes;
  std::vector<std::uint64_t> offsets{0};
  for (std::size_t i = 0; i < tour_rows; ++i) {
    const auto& one = drawn[random() % tour_rows];
    const auto taken =
        std::as_bytes(std::span(one)).first(is_text(type) ? one[1] % 16 + 1 : bytes_of(type));
    bytes.insert(bytes.end(), taken.begin(), taken.end());
    offsets.push_back(bytes.size());
  }
  const raw_column data{bytes.data(), nullptr, is_text(type) ? bytes.size() : tour_rows};
  return {device, is_text(type) ? typed_column{{offsets.data(), nullptr, tour_rows}, type, data}
                                : typed_column{data, type}};
}

void ask_all(const any_index& index, const typed_column& keys) {
  tour_column answers(index.owner(), key_type_of<row>());
  const std::array both{keys, keys};
  for (const query asked : {query::find, query::count, query::count_range}) {
    if (index.core().kind().answers(asked)) {
      index.answer(asked, std::span(both).first(asked == query::count_range ? 2 : 1),
                   answers.out());
    }
  }
  if (index.core().kind().answers(query::count_range)) {
    static_cast<void>(index.range(keys, keys));
  }
}

void visit_indexes(const context& device, const tour_column& keys) {
  const buffer numbers = first_rows(device, tour_rows);
  const auto rows = [&](std::size_t count) {
    return typed_column{{nullptr, &numbers, count}, key_type_of<row>()};
  };
  for (const index_descriptor* kind :
       {&sorted_index_descriptor, &compact_index_descriptor, &hash_table_descriptor,
        &btree_descriptor, &bst_descriptor}) {
    // A short copy is a kernel of its own for PoCL.
    static_cast<void>(any_index(device, *kind, keys.first(100), std::nullopt));
    any_index index(device, *kind, keys.all(), rows(tour_rows));
    ask_all(index, keys.all());
    static_cast<void>(index.device_entries());
    for (const std::size_t count : {std::size_t{100}, tour_rows / 2}) {
      for (const edit change : {edit::insert_or_assign, edit::erase, edit::insert}) {
        if (kind->editable) {
          index.apply(change, keys.first(count), rows(count));
        }
      }
    }
  }
  ask_all(index_intervals(device, keys.all(), keys.all(), {}), keys.all());
}

void visit_other_keys(const context& device, const typed_column& words) {
  const column names = borrowed(device, words);
  static_cast<void>(sorted_index<column>(device, names).with_prefix(names.slice(0, 100)));
  const column numbers = arange(device, tour_rows);
  const std::vector key{names, numbers, names};
  static_cast<void>(sorted_index<column>(device, key).device_entries());
  static_cast<void>(interval_index<column>(device, key, key).overlaps(key, key));
}

/// Each type, dimension and metric has searches of its own, so these are only the commonest.
void visit_points(const context& device) {
  std::vector<point<float, 3>> points(tour_rows);
  for (std::size_t i = 0; i < tour_rows; ++i) {
    points[i][0] = static_cast<float>(i);
  }
  const point_index<float, 3> index(device, points);
  static_cast<void>(index.nearest(points));
  static_cast<void>(index.pairs_within(1));
  static_cast<void>(index.nearest(std::vector(3, column(device, std::vector<float>(tour_rows)))));
}

/// Those that take a key of any columns.
void visit_keyed_calls(const context& device, std::vector<typed_column> key) {
  tour_column rows(device, key_type_of<row>());
  for (const order wanted : {order::ascending, order::descending}) {
    sort_rows(device, key, wanted, rows.out());
  }
  join_keys(device, key, key, how::outer);

  std::vector<key_type> types(key.size());
  std::ranges::transform(key, types.begin(), &typed_column::type);
  any_dictionary seen(device, types);
  seen.insert(key, rows.out());
  seen.reserve(4 * tour_rows);
  for (std::size_t position = 0; position < key.size(); ++position) {
    static_cast<void>(seen.keys(position));
    key[position].size = 1;
  }
  join_keys(device, key, key, how::left);
}

void visit_numbers(const context& device, const typed_column& numbers) {
  const buffer codes = first_rows(device, tour_rows);
  const typed_column rows{{nullptr, &codes, tour_rows}, key_type_of<row>()};
  const std::size_t width = bytes_of(numbers.type);
  tour_column ordered(device, numbers.type);
  sort_elements(device, numbers, order::ascending, ordered.out());
  for (const typed_column& times : {numbers, ordered.all()}) {
    const std::array key{rows};
    for (const std::size_t columns : {0U, 1U}) {
      const timed_rows side{{key.begin(), key.begin() + columns}, times};
      match_times(device, side, side, {direction::nearest, true, 0});
    }
  }

  // Random integers of 64 bits would overflow.
  const typed_column summed = numbers.type.first == scalar::i64 ? rows : numbers;
  const scalar sum_type = result_of(summed.type.first, operation::sum);
  buffer totals(device, bytes_of(sum_type), 0);
  reduce_groups(device, rows, tour_rows, summed, operation::sum, totals);
  sum_prefixes(device, summed, tour_column(device, {sum_type}, tour_rows + 1).out());

  const shared_column flags = flag_greater(device, numbers, ordered.all());
  flagged_rows(device, flags);
  flag_nans(device, numbers);
  const converted_part part{shared_column(numbers), type_for(numbers.type), type_for(numbers.type)};
  const shared_column pairs = convert_numbers(device, std::array{part, part}, rounding::exact).keys;
  split_pairs(device, pairs);
  widen_rows(rows, buffer(device, sizeof(std::int64_t), tour_rows));
  gather_strided(pairs.memory(device), width, 0, std::array{axis{tour_rows, 2}});
}

/// The steps that nulls, decimals, the reductions of columns and strings from the host add.
void visit_columns(const context& device, const typed_column& words) {
  const shared_column rows(first_rows(device, tour_rows), row_type);
  const column numbers = make_column(device, type_id::uint32, {rows, flag_equal(device, rows, 0)});
  const grouping groups({&numbers, 1}, {.nulls = null_keys::skipped, .sorted = true});
  for (const data_type& type : {data_type(type_id::int64), data_type(type_id::float64),
                                data_type::decimal(most_digits, 2)}) {
    const column values = without_loss(numbers, type);
    for (const statistic wanted :
         {statistic::sum, statistic::mean, statistic::maximum, statistic::std}) {
      static_cast<void>(statistic_by(groups.rows(), {wanted, values}));
    }
    static_cast<void>(grouping({&values, 1}, {.sorted = true}));
  }
  heads_of(groups, 1, {}, order::ascending);
  take_rows({&numbers, 1}, without_loss(numbers, type_id::int64));
  // Some rows have no partner.
  const column keys = borrowed(device, rows);
  join_columns({&keys, 1}, {&numbers, 1}, how::inner, null_keys::skipped);
  const column strings = borrowed(device, words);
  take_rows(std::array{numbers, strings}, rows_column(device, sorted_rows({&strings, 1})));
  gather_strings(device, words, rows, "none");
  const column letters(device, std::vector<std::string>(tour_rows, "a"));
  static_cast<void>(grouping({&letters, 1}));
  const std::vector<std::byte> held(2 * tour_rows * sizeof(std::uint32_t));
  const string_view_16 shared{20, 0, 0, 0};
  static_cast<void>(make_host_column(device, type_id::bytes,
                                     {element_form::views, {}, sizeof(shared)},
                                     {{.size = tour_rows,
                                       .elements = reinterpret_cast<const std::byte*>(&shared),
                                       .characters = {held}}})
                        .to_device());
  static_cast<void>(to_host(numbers).to_device());
  exactly(to_host(borrowed(device, words)), type_id::padded_bytes);
}

/// A query from a filter to a sort, on many rows and on few.
void visit_tables(const context& device, const typed_column& words) {
  const column numbers = arange(device, tour_rows);
  const table whole(
      {{"number", numbers}, {"word", borrowed(device, words)}, {"code", numbers % 100}});
  for (const table& rows : {whole, whole.slice(0, 100)}) {
    const table kept = rows.filter(rows["code"] < 50);
    const table merged =
        merge(kept.slice(0, kept.size() / 2), kept, {"number"}, {.how = how::outer});
    static_cast<void>(copse::sort(drop_duplicates(merged, {"code_y"}, keep::last), {"number"},
                                  order::descending));
  }
  // Many groups, whose rows lie scattered.
  const column scattered = numbers * numbers % 1'000'003 % 50'000;
  static_cast<void>(aggregate(whole.assign({{"code", scattered}}), {"code"},
                              {{"total", "number", statistic::sum}}));
}

/// Each type of ends has the same kernels.
void visit_ranges(const context& device, const typed_column& words) {
  const column lows = arange(device, tour_rows) * 7919 % 1'000'003;
  const column key = borrowed(device, words);
  static_cast<void>(nearest_join(device, key, lows, lows, key, lows, lows));
  static_cast<void>(cluster_intervals(device, key, lows, lows));
  // One interval that meets all the others is listed in pieces.
  static_cast<void>(
      overlap_join(device, std::array{0}, std::array{INT32_MAX}, lows, lows, how::outer));
}

/// No step here computes a double, which some devices lack.
void visit_arithmetic(const context& device, const typed_column& words) {
  const column numbers = arange(device, tour_rows);
  const column mask = (numbers > 9) & (borrowed(device, words) != "");
  const column kept = filter(cast(numbers, data_type::decimal(most_digits, 2)), mask);
  static_cast<void>(running_sums(kept));
  static_cast<void>(reduce(device, numbers, maximum));
}

void visit_windows(const context& device) {
  const column numbers = arange(device, tour_rows);
  const column codes = numbers % 5000;
  const windows recent = rolling(device, numbers, 9000, codes);
  const groups by_code = group_by(device, codes);
  for (const type_id type : {type_id::int64, type_id::float32}) {
    const column values = cast(numbers, type);
    static_cast<void>(std::array{recent.sum(values), recent.max(values), by_code.cumsum(values),
                                 by_code.cummax(values), by_code.shift(values)});
    if (has_doubles(device)) {
      static_cast<void>(recent.std(values));
    }
  }
  static_cast<void>(std::array{recent.count(), by_code.rank(tour_rows - numbers)});
}

void visit_all(const context& device) {
  using enum scalar;
  const tour_column words = random_column(device, {text});
  visit_keyed_calls(device, {words.all()});
  static_cast<void>(sort_strings(device, words.all(), order::ascending));
  visit_columns(device, words.all());
  visit_tables(device, words.all());
  visit_arithmetic(device, words.all());
  visit_windows(device);
  visit_ranges(device, words.all());
  visit_other_keys(device, words.all());
  for (const scalar type : {i32, i64, f32, f64}) {
    const tour_column numbers = random_column(device, {type});
    visit_keyed_calls(device, {numbers.all()});
    visit_numbers(device, numbers.all());
    // An index has the same kernels for all keys of one width.
    if (!is_floating(type)) {
      visit_indexes(device, numbers);
      visit_keyed_calls(device, {numbers.all(), numbers.all()});
      visit_keyed_calls(device, {words.all(), numbers.all(), words.all()});
    }
  }
  visit_indexes(device, random_column(device, {i64, i64}));
  visit_points(device);
}

}  // namespace

void warm_caches(const device_info& device) {
  const context own(device);
  visit_all(own);
  tuning_of(own).brief_max_rows = 0;
  tuning_of(own).narrowed_min_rows = 0;
  tuning_of<gather_tuning>(own).least_packed_rows = 0;
  visit_all(own);
  own.wait();
}

}  // namespace copse::detail
