#include "relational/shared_codes.hpp"

#include <vector>

#include <fmt/core.h>

#include <copse/detail/any_dictionary.hpp>
#include <copse/error.hpp>
#include <copse/hash_table.hpp>

#include "column/checks.hpp"
#include "index/search_tuning.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

// With so many searches for each key, a second table pays for its build.
constexpr std::size_t searches_per_key = 3;

/// Beyond the cache, a dictionary's search has two misses. A hash table's has one, which the
/// grouping of a large batch then saves too.
void find_codes(const any_dictionary& seen, std::span<const typed_column> key,
                const typed_output& codes) {
  const context& device = seen.owner();
  if (key.size() == 1 && !is_text(key[0].type) && key[0].device != nullptr &&
      key[0].size >= searches_per_key * seen.size() &&
      seen.bytes() > tuning_of<search_tuning>(device).cache_bytes) {
    try {
      const buffer keys = seen.keys(0).elements;
      any_index(device, hash_table_descriptor, {{nullptr, &keys, keys.size()}, key[0].type},
                std::nullopt)
          .answer(query::find, key, codes);
      return;
    } catch (const out_of_memory&) {
      // The dictionary needs no more memory.
    }
  }
  seen.find(key, codes);
}

}  // namespace

shared_codes code_keys(const context& device, std::span<const typed_column> left,
                       std::span<const typed_column> right) {
  if (left.empty() || left.size() != right.size()) {
    throw usage_error(fmt::format(
        "the left key has {} columns and the right key {}; give both the same, at least one",
        left.size(), right.size()));
  }
  check_row_count(left[0].size);
  check_row_count(right[0].size);
  std::vector<key_type> types;
  for (std::size_t i = 0; i < left.size(); ++i) {
    check_type(right[i].type, types.emplace_back(left[i].type),
               fmt::format("right keys in column {}", i));
  }

  // Distinct right keys are their own codes, which spares a join the grouping of its rows.
  const bool numbers_left = 2 * left[0].size < right[0].size;
  shared_codes coded{{{device, sizeof(row), left[0].size}, numbers_left},
                     {{device, sizeof(row), right[0].size}, !numbers_left},
                     0};
  const auto into = [](coded_side& side) {
    return typed_output{{nullptr, &side.codes, side.size()}, key_type_of<row>()};
  };
  any_dictionary seen(device, types);
  seen.insert(numbers_left ? left : right, into(numbers_left ? coded.left : coded.right));
  find_codes(seen, numbers_left ? right : left, into(numbers_left ? coded.right : coded.left));
  coded.groups = seen.size();
  return coded;
}

}  // namespace copse::detail
