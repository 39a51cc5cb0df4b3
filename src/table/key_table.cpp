#include "table/key_table.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/hash_table.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/transfer.hpp"
#include "column/moves.hpp"
#include "column/piece_cutter.hpp"
#include "index/dictionary/held_keys.hpp"
#include "index/search_tuning.hpp"
#include "table/few_keys.hpp"

namespace copse::detail {
namespace {

// With so many searches for each key, a second table pays for its build.
constexpr std::size_t searches_per_key = 3;
// For each row of a column: its converted values, its codes and its share of the words.
constexpr std::size_t encoding_bytes = 16;
// A direct table of so many slots for each row is cleared in less time than the rows are hashed.
constexpr std::size_t most_slots_per_row = 4;
// One of this size stays in any device's cache.
constexpr std::size_t small_range = std::size_t{1} << 16;
// A key of up to so many pieces is kept on the device while it is numbered.
constexpr std::size_t most_kept_pieces = 32;

std::vector<column> with_few_categories(std::span<const column> key) {
  std::vector<column> columns;
  std::ranges::transform(key, std::back_inserter(columns), decoded_if_shorter);
  return columns;
}

row_mask skipped_rows(std::span<const column> key, null_keys nulls) {
  check_columns(key.front().context(), key);
  check_row_count(key.front().size());
  return nulls == null_keys::skipped ? nulls_of_any(key) : row_mask();
}

/// The column where kernels can read it twice for the price of once, unless that takes more than
/// the bytes that are left of the `room`.
std::optional<column> within_reach(const column& values, std::size_t& room) {
  const column_state& own = state_of(values);
  if (!own.host) {
    return values;
  }
  own.host->check(own.device);
  if (tuning_of(own.device).search_host_memory &&
      own.host->plain_elements(own.first, own.size) != nullptr) {
    return values;
  }
  const std::size_t bytes = bytes_to_upload(own, 0, own.size);
  if (bytes > room) {
    return std::nullopt;
  }
  room -= bytes;
  return values.to_device();
}

}  // namespace

/// Turns the pieces of one call's key into words. It works on each column's categories once.
class key_table::encoder {
 public:
  /// With `adds`, it enters new strings into the fields.
  encoder(const key_table& table, std::span<const column> key, bool adds)
      : table_(table), device_(table.device_), adds_(adds), of_categories_(key.size()) {
    for (std::size_t i = 0; i < key.size(); ++i) {
      if (key[i].type().id() == type_id::category && !table.fields_[i].untyped) {
        of_categories_[i] = values_of(key[i].categories().to_device(), i);
      }
    }
  }

  [[nodiscard]] packed_key encode(std::span<const column> piece) const {
    std::vector<converted_key> columns;
    for (std::size_t i = 0; i < piece.size(); ++i) {
      columns.push_back(table_.fields_[i].untyped ? converted_key{{}, device_nulls(piece[i]), {}}
                        : of_categories_[i]       ? coded(piece[i], i)
                                                  : values_of(piece[i], i));
    }
    if (!table_.layout_) {
      return {{columns[0].keys}, 0, adds_ ? row_mask() : columns[0].unusable(device_)};
    }
    return table_.layout_->pack(device_, columns, piece.front().size(), !adds_);
  }

 private:
  [[nodiscard]] converted_key values_of(const column& values, std::size_t position) const {
    const field& own = table_.fields_[position];
    converted_key given = convert(values, own.type);
    const any_dictionary* strings = own.values                ? own.values.get()
                                    : adds_ || table_.layout_ ? nullptr
                                                              : &table_.words_.value();
    if (strings != nullptr) {
      given.keys = as_held(*strings, 0, own.type, given.keys, values.type());
    }
    if (own.values) {
      given.keys =
          adds_ ? inserted(*own.values, {&given.keys, 1}) : found_in(*own.values, {&given.keys, 1});
    }
    return given;
  }

  [[nodiscard]] converted_key coded(const column& piece, std::size_t position) const {
    const converted_key& known = of_categories_[position].value();
    const column_parts codes = known.missed ? device_parts(piece) : readable_parts(piece);
    return {gathered(device_, known.keys, codes.values), codes.nulls,
            known.missed ? row_mask(gathered(device_, *known.missed, codes.values)) : row_mask()};
  }

  const key_table& table_;
  const context& device_;
  bool adds_;
  std::vector<std::optional<converted_key>> of_categories_;
};

key_table::key_table(std::span<const column> key, null_keys nulls, numbered_parts kept)
    : key_table(with_few_categories(key), nulls, kept, skipped_rows(key, nulls)) {}

key_table::key_table(std::span<const column> key, null_keys nulls, numbered_parts kept,
                     const row_mask& skipped)
    : device_(key.front().context()), present_(device_, skipped) {
  if (const std::optional<few_codes> few = kept.searched ? std::nullopt : number_few(key, nulls)) {
    codes_ = few->codes;
    firsts_ = few->firsts;
    size_ = firsts_.size;
  } else {
    number(lay_out(key, nulls), kept, skipped);
  }
}

std::vector<column> key_table::lay_out(std::span<const column> key, null_keys nulls) {
  const std::size_t rows = key.front().size();
  std::size_t room = std::min(most_piece_scratch(device_),
                              most_kept_pieces * tuning_of(device_).column_piece_bytes);
  std::vector<column> columns(key.begin(), key.end());
  std::vector<column> surveyed;
  std::vector<bool> is_surveyed;
  for (column& one : columns) {
    const field& own = fields_.emplace_back(field{one.type().values(), is_untyped(one)});
    const bool has_bounds = !own.untyped && one.type().id() != type_id::category &&
                            !is_floating(stored(own.type).first) &&
                            !is_floating(stored(own.type).second);
    const std::optional<column> near = has_bounds ? within_reach(one, room) : std::nullopt;
    is_surveyed.push_back(near.has_value());
    if (near) {
      surveyed.push_back(one = *near);
    }
  }

  const std::vector<value_bounds> bounds = bounds_of(surveyed);
  auto next = bounds.begin();
  std::vector<word_layout::part> parts;
  for (std::size_t i = 0; i < key.size(); ++i) {
    field& own = fields_[i];
    own.nullable = nulls == null_keys::equal && may_have_nulls(key[i]);
    if (own.untyped) {
      parts.push_back({std::nullopt, {}, own.nullable});
      continue;
    }
    const key_type type = stored(own.type);
    const value_bounds found = is_surveyed[i] ? *next++ : value_bounds::of_type(type);
    const bool is_coded = key[i].type().id() == type_id::category;
    if (!is_coded && (!is_text(type) || (is_surveyed[i] && found.are_short()))) {
      parts.push_back({type, found, own.nullable});
    } else if (is_coded || own.nullable || key.size() > 1) {
      own.type = widened(own.type);
      own.values = std::make_unique<any_dictionary>(device_, std::array{stored(own.type)});
      parts.push_back({row_type,
                       value_bounds::of_codes(is_coded ? key[i].categories().size() : rows),
                       own.nullable});
    }
  }
  if (!parts.empty()) {
    layout_.emplace(parts,
                    std::clamp(most_slots_per_row * rows, small_range,
                               std::max(most_piece_scratch(device_) / sizeof(row), small_range)));
  }
  return columns;
}

void key_table::number(std::span<const column> key, numbered_parts kept, const row_mask& skipped) {
  if (const std::optional<std::size_t> range = layout_ ? layout_->range() : std::nullopt) {
    direct_.emplace(device_, *range);
  }
  // A direct table passes over the skipped rows by itself.
  const std::optional<shared_column> entered = direct_ ? std::nullopt : present_.rows();
  buffer codes(device_, sizeof(row),
               !kept.codes ? 0
               : entered   ? entered->size
                           : key.front().size());
  buffer firsts(device_, sizeof(row), 0);
  buffer* const wanted_firsts = kept.firsts ? &firsts : nullptr;
  const encoder words(*this, key, true);
  std::size_t done = 0;
  for_each_slice(
      key, encoding_bytes * key.size(), [&](std::size_t first, std::span<const column> piece) {
        packed_key packed = words.encode(piece);
        std::vector<shared_column>& columns = packed.words;
        if (direct_) {
          return direct_->insert(columns[0], packed.least, kept.codes ? &codes : nullptr,
                                 wanted_firsts);
        }
        if (skipped && entered) {
          const std::size_t count = piece.front().size();
          const kept_rows here =
              count == skipped->size ? present_ : kept_rows(device_, skipped->slice(first, count));
          std::ranges::for_each(columns, [&](shared_column& one) { one = here.of(one); });
        }
        if (!words_) {
          words_ = dictionary_for(device_, columns);
        }
        const std::size_t count = columns.front().size;
        buffer unwanted(device_, sizeof(row), kept.codes ? 0 : count);
        words_->insert(
            views_of(columns),
            {{nullptr, kept.codes ? &codes : &unwanted, count, kept.codes ? done : 0}, row_type},
            wanted_firsts, done);
        done += count;
      });
  size_ = direct_ ? direct_->size() : words_.value().size();
  if (kept.codes) {
    codes_ = {std::move(codes), row_type};
    codes_ = entered ? present_.spread(codes_) : codes_;
  }
  if (kept.firsts) {
    firsts_ = {std::move(firsts), row_type};
    firsts_ = entered ? gathered(device_, *entered, firsts_) : firsts_;
  }
}

shared_column key_table::find_words(std::span<const shared_column> words) const {
  const any_dictionary& seen = words_.value();
  const shared_column& key = words.front();
  // Beyond the cache, a dictionary's search has two misses. A hash table's has one, which the
  // grouping of a large batch then saves too.
  if (words.size() != 1 || is_text(key.type) || key.device == nullptr ||
      key.size < searches_per_key * size() ||
      seen.bytes() <= tuning_of<search_tuning>(device_).cache_bytes) {
    return found_in(seen, words);
  }
  try {
    std::unique_lock lock(hashing_);
    if (!hashed_) {
      hashed_.emplace(device_, hash_table_descriptor, shared_column(seen.keys(0), key.type),
                      std::nullopt);
    }
    lock.unlock();
    return filled_column(device_, key.size, row_type, [&](const typed_output& codes) {
      hashed_->answer(query::find, views_of(words), codes);
    });
  } catch (const out_of_memory&) {
    // The dictionary needs no more memory.
    return found_in(seen, words);
  }
}

column key_table::answer(std::span<const column> given, destination wanted,
                         const std::function<shared_column(shared_column)>& finish) const {
  if (given.size() != fields_.size()) {
    throw usage_error(fmt::format("a key of {} columns came to meet one of {}; give both as many",
                                  given.size(), fields_.size()));
  }
  check_columns(device_, given);
  const std::vector<column> key = with_few_categories(given);
  if (key.size() == 1 && key[0].type().id() == type_id::category) {
    const shared_column known = find({&key[0].categories(), 1});
    const column null = only_nulls(device_, type_id::null, 1);
    const row of_null =
        fields_[0].nullable ? find({&null, 1}).memory(device_).element<row>() : npos;
    return answer_each(key, wanted, encoding_bytes, [&](std::span<const column> piece) {
      const column_parts codes = readable_parts(piece[0]);
      return finish(filled(device_, gathered(device_, known, codes.values), codes.nulls, of_null));
    });
  }
  const encoder words(*this, key, false);
  return answer_each(key, wanted, encoding_bytes * key.size(), [&](std::span<const column> piece) {
    const packed_key packed = words.encode(piece);
    return finish(direct_ ? direct_->find(packed.words[0], packed.least)
                          : filled(device_, find_words(packed.words), packed.unmatched, npos));
  });
}

shared_column key_table::find(std::span<const column> key) const {
  return state_of(answer(key, destination::device, std::identity())).on_device.values;
}

column key_table::contains(std::span<const column> key, bool invert, destination wanted) const {
  return answer(key, wanted, [&](const shared_column& codes) {
    return flag_equal(device_, codes, npos, invert);
  });
}

}  // namespace copse::detail
