#include "table/key_table.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/hash_table.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/transfer.hpp"
#include "column/counted_columns.hpp"
#include "column/moves.hpp"
#include "column/narrow_uploads.hpp"
#include "column/piece_cutter.hpp"
#include "index/dictionary/held_keys.hpp"
#include "index/search_tuning.hpp"
#include "table/few_keys.hpp"
#include "table/key_tuning.hpp"

namespace copse::detail {
namespace {

// With so many searches for each key, a hash table pays for its build.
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

/// Beyond the cache, a dictionary's search has two misses. A hash table's has one, which the
/// grouping of a large batch then saves too.
bool hashing_pays(const context& device, std::span<const shared_column> words, std::size_t keys,
                  std::size_t searches) {
  const shared_column& one = words.front();
  return words.size() == 1 && !is_text(one.type) && one.device != nullptr &&
         searches >= searches_per_key * keys &&
         keys * (bytes_of(one.type) + 2 * sizeof(row)) >
             tuning_of<search_tuning>(device).cache_bytes;
}

/// The column where kernels can read it twice, for its bounds and for its words, with one upload at
/// most. Nothing if that takes more than the bytes that are left of the `room`, or if it is known
/// to have strings that fit no word.
std::optional<column> within_reach(const column& values, std::size_t& room) {
  const column_state& own = state_of(values);
  if (!own.host) {
    return values;
  }
  if (const std::optional<shared_column> text =
          own.size * packed_view_bytes <= room ? packed_views(own) : std::nullopt) {
    room -= own.size * packed_view_bytes;
    return column_like(values, {*text, device_nulls(values)});
  }
  own.host->check(own.device);
  if (tuning_of(own.device).search_host_memory &&
      own.host->plain_elements(own.first, own.size) != nullptr) {
    return values;
  }
  const std::size_t bytes = bytes_to_upload(own, 0, own.size);
  if (bytes > room || own.host->lengths().bound() > most_word_string_bytes) {
    return std::nullopt;
  }
  room -= bytes;
  return values.to_device();
}

}  // namespace

/// Turns the pieces of one call's key into words. It works on each column's categories once.
class key_table::encoder {
 public:
  /// Unless it is for a search, it enters new strings into the fields.
  encoder(const key_table& table, std::span<const column> key, packing purpose)
      : table_(table),
        device_(table.device_),
        purpose_(purpose),
        adds_(purpose != packing::searching),
        of_categories_(key.size()) {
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
    return table_.layout_->pack(device_, columns, piece.front().size(), purpose_);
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
  packing purpose_;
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
    return;
  }
  std::vector<column> columns(key.begin(), key.end());
  // A lone column of 32-bit integers is not packed, and so no pass would check a guess.
  const bool guesses = key.front().size() >= tuning_of<key_tuning>(device_).least_long_rows &&
                       (key.size() > 1 || bytes_of(stored(key.front().type())) != sizeof(row));
  lay_out(columns, nulls, guesses);
  if (!number(columns, kept, skipped, guesses)) {
    fields_.clear();
    layout_.reset();
    direct_.reset();
    words_.reset();
    lay_out(columns, nulls, false);
    number(columns, kept, skipped, false);
  }
}

void key_table::lay_out(std::span<column> key, null_keys nulls, bool guesses) {
  const std::size_t rows = key.front().size();
  std::size_t room = std::min(most_piece_scratch(device_),
                              most_kept_pieces * tuning_of(device_).column_piece_bytes);
  std::vector<column> surveyed;
  std::vector<bool> is_surveyed;
  for (column& one : key) {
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

  const std::vector<value_bounds> bounds = bounds_of(surveyed, guesses);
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
}

bool key_table::hash_distinct(std::span<const shared_column> words, std::size_t searches) {
  const shared_column& key = words.front();
  if (!hashing_pays(device_, words, key.size, searches)) {
    return false;
  }
  try {
    if (hashed_.emplace(device_, hash_table_descriptor, key, std::nullopt).size() != key.size) {
      hashed_.reset();
    }
  } catch (const out_of_memory&) {
    // A dictionary takes less.
    return false;
  }
  return hashed_.has_value();
}

bool key_table::number(std::span<const column> key, numbered_parts kept, const row_mask& skipped,
                       bool guessed) {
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
  const encoder words(*this, key, guessed ? packing::checking : packing::entering);
  std::size_t done = 0;
  bool strayed = false;
  const auto enter = [&](std::size_t first, std::span<const column> piece) {
    packed_key packed = strayed ? packed_key{.words = {}, .strayed = true} : words.encode(piece);
    strayed = packed.strayed;
    std::vector<shared_column>& columns = packed.words;
    if (strayed) {
      return;
    }
    if (direct_) {
      return direct_->insert(columns[0], packed.least, kept.codes ? &codes : nullptr,
                             wanted_firsts);
    }
    const std::size_t given = piece.front().size();
    const bool is_whole = given == key.front().size();
    if (skipped && entered) {
      const kept_rows here = is_whole ? present_ : kept_rows(device_, skipped->slice(first, given));
      std::ranges::for_each(columns, [&](shared_column& one) { one = here.of(one); });
    }
    const std::size_t count = columns.front().size;
    if (is_whole && !kept.firsts && hash_distinct(columns, kept.searches)) {
      return count_up(region(codes.memory()), codes.size());
    }
    if (!words_) {
      words_ = dictionary_for(device_, columns);
    }
    buffer unwanted(device_, sizeof(row), kept.codes ? 0 : count);
    words_->insert(
        views_of(columns),
        {{nullptr, kept.codes ? &codes : &unwanted, count, kept.codes ? done : 0}, row_type},
        wanted_firsts, done);
    done += count;
  };
  const auto coded =
      std::ranges::count_if(fields_, [](const field& one) { return one.values != nullptr; });
  for_each_slice(key,
                 encoding_bytes + (layout_ ? layout_->bytes() : 0) +
                     sizeof(row) * static_cast<std::size_t>(coded),
                 enter);
  if (strayed) {
    return false;
  }
  size_ = direct_ ? direct_->size() : words_ ? words_->size() : hashed_.value().size();
  if (kept.codes) {
    codes_ = {std::move(codes), row_type};
    codes_ = entered ? present_.spread(codes_) : codes_;
  }
  if (kept.firsts) {
    firsts_ = {std::move(firsts), row_type};
    firsts_ = entered ? gathered(device_, *entered, firsts_) : firsts_;
  }
  return true;
}

shared_column key_table::find_words(std::span<const shared_column> words) const {
  const shared_column& key = words.front();
  const auto search_hashed = [&] {
    return filled_column(device_, key.size, row_type, [&](const typed_output& codes) {
      hashed_.value().answer(query::find, views_of(words), codes);
    });
  };
  if (!words_) {
    return search_hashed();
  }
  if (!hashing_pays(device_, words, size(), key.size)) {
    return found_in(*words_, words);
  }
  try {
    std::unique_lock lock(hashing_);
    if (!hashed_) {
      hashed_.emplace(device_, hash_table_descriptor, shared_column(words_->keys(0), key.type),
                      std::nullopt);
    }
    lock.unlock();
    return search_hashed();
  } catch (const out_of_memory&) {
    // The dictionary needs no more memory.
    return found_in(*words_, words);
  }
}

column key_table::answer(std::span<const column> given, destination wanted,
                         const std::function<shared_column(shared_column)>& finish) const {
  if (given.size() != fields_.size()) {
    throw usage_error(fmt::format("a key of {} came to meet one of {}; give both as many",
                                  counted_columns(given.size()), fields_.size()));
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
  const encoder words(*this, key, packing::searching);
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
