#include "table/key_table.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/hash_table.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/short_strings.hpp"
#include "algorithms/transfer.hpp"
#include "algorithms/word_packer.hpp"
#include "column/moves.hpp"
#include "index/dictionary/held_keys.hpp"
#include "index/search_tuning.hpp"

namespace copse::detail {
namespace {

// With so many searches for each key, a second table pays for its build.
constexpr std::size_t searches_per_key = 3;
// For each row of a column: its converted values, its codes and its share of the words.
constexpr std::size_t encoding_bytes = 16;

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

}  // namespace

/// Turns the pieces of one call's key into words. It works on each column's categories once.
class key_table::encoder {
 public:
  struct encoded_piece {
    std::vector<shared_column> words;
    /// The rows that can equal none of the table's.
    row_mask unmatched;
  };

  /// With `adds`, it enters new strings into the fields.
  encoder(const key_table& table, std::span<const column> key, bool adds)
      : table_(table), device_(table.device_), adds_(adds), of_categories_(key.size()) {
    for (std::size_t i = 0; i < key.size(); ++i) {
      if (key[i].type().id() == type_id::category && !table.fields_[i].untyped) {
        of_categories_[i] = values_of(key[i].categories().to_device(), i);
      }
    }
  }

  [[nodiscard]] encoded_piece encode(std::span<const column> piece) const {
    word_packer packer(device_, piece.front().size());
    row_mask unmatched;
    for (std::size_t i = 0; i < piece.size(); ++i) {
      const field& own = table_.fields_[i];
      if (own.untyped) {
        packer.add_flag(device_nulls(piece[i]));
        continue;
      }
      const converted_key given = of_categories_[i] ? coded(piece[i], i) : values_of(piece[i], i);
      if (!own.nullable) {
        packer.add(given.keys, {}, own.bits);
        unmatched = either(device_, unmatched, given.unusable(device_));
        continue;
      }
      if (own.values) {
        // The highest code stands for a value that is not there, and the next for a null.
        packer.add(filled(device_, given.keys, given.nulls, npos - 1), {}, own.bits);
      } else {
        packer.add_flag(given.nulls);
        packer.add(given.keys, given.nulls, own.bits);
      }
      unmatched = either(device_, unmatched, except(device_, given.missed, given.nulls));
    }
    return {packer.pairs(), unmatched};
  }

 private:
  [[nodiscard]] converted_key values_of(const column& values, std::size_t position) const {
    const field& own = table_.fields_[position];
    converted_key given = convert(values, own.type);
    if (own.is_short) {
      given.keys = short_strings_as_words(device_, given.keys);
      return given;
    }
    const any_dictionary* strings = own.values ? own.values.get()
                                    : adds_    ? nullptr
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
  for (const column& one : key) {
    field& own = fields_.emplace_back(field{one.type().values(), is_untyped(one)});
    own.nullable = nulls == null_keys::equal && may_have_nulls(one);
    own.bits = own.type.id() == type_id::boolean ? 1 : 0;
    const bool is_coded = one.type().id() == type_id::category;
    const bool has_text = is_text(stored(own.type));
    if (has_text && !is_coded && !kept.searched) {
      own.bits = bits_of_short_strings(one);
      own.is_short = own.bits != 0;
    }
    if (is_coded || (has_text && !own.is_short && (own.nullable || key.size() > 1))) {
      own.type = widened(own.type);
      own.values = std::make_unique<any_dictionary>(device_, std::array{stored(own.type)});
      own.bits = is_coded ? static_cast<unsigned>(std::bit_width(one.categories().size() + 1)) : 0;
    }
  }

  const std::size_t rows = present_.rows() ? present_.rows()->size : key.front().size();
  buffer codes(device_, sizeof(row), kept.codes ? rows : 0);
  buffer firsts(device_, sizeof(row), 0);
  const encoder words(*this, key, true);
  std::size_t done = 0;
  for_each_slice(
      key, encoding_bytes * key.size(), [&](std::size_t first, std::span<const column> piece) {
        std::vector<shared_column> columns = words.encode(piece).words;
        if (skipped && present_.rows()) {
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
            kept.firsts ? &firsts : nullptr, done);
        done += count;
      });
  if (kept.codes) {
    codes_ = present_.spread({std::move(codes), row_type});
  }
  if (kept.firsts) {
    firsts_ = {std::move(firsts), row_type};
    firsts_ = present_.rows() ? gathered(device_, *present_.rows(), firsts_) : firsts_;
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
    const encoder::encoded_piece encoded = words.encode(piece);
    return finish(filled(device_, find_words(encoded.words), encoded.unmatched, npos));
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
