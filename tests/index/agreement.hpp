#pragma once

// Comparing an index with the reference. Each function gives the first difference in words, or
// `same`, so that a failure prints one line in place of two long vectors.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <copse/reference.hpp>

#include "index/shapes.hpp"
#include "index/subject.hpp"

namespace copse::test {

using oracle = reference<place>;

inline constexpr const char* same = "no difference";

/// What an index of this kind should make of the input that `all` was given.
inline oracle oracle_for(index_kind kind, const oracle& all) {
  return keeps_equal_keys(kind) ? all : all.distinct();
}

inline std::string text_of(place key) {
  return "place " + std::to_string(key.first) + ":" + std::to_string(key.second);
}

inline std::uint32_t right_answer(const oracle& right, query asked, place low, place high) {
  switch (asked) {
    case query::find:
      return right.find(low);
    case query::contains:
      return right.contains(low);
    case query::floor:
      return right.floor(low);
    case query::ceiling:
      return right.ceiling(low);
    case query::lower_bound:
      return right.lower_bound(low);
    case query::upper_bound:
      return right.upper_bound(low);
    case query::count:
      return right.count(low);
    default:
      return right.count_range(low, high);
  }
}

template <class T>
std::string compare_lists(const std::vector<T>& got, const std::vector<T>& wanted) {
  if (got.size() != wanted.size()) {
    return std::to_string(got.size()) + " answers, not " + std::to_string(wanted.size());
  }
  const auto [wrong, right] = std::mismatch(got.begin(), got.end(), wanted.begin());
  if (wrong == got.end()) {
    return same;
  }
  return "answer " + std::to_string(wrong - got.begin()) + " of " + std::to_string(got.size()) +
         " is " + std::to_string(*wrong) + ", not " + std::to_string(*right);
}

/// `size()`, `verify()` and `entries()`.
inline std::string compare_content(const subject& tested, const entry_list<place>& wanted) {
  const std::size_t size = tested.index.size();
  if (size != wanted.keys.size()) {
    return tested.name() + ": size " + std::to_string(size) + ", not " +
           std::to_string(wanted.keys.size());
  }
  tested.index.verify();
  key_column keys(tested.type, size);
  std::vector<row> rows(size);
  tested.index.copy_entries(keys.at(0), rows.data());
  for (std::size_t i = 0; i < size; ++i) {
    if (!keys.holds(i, wanted.keys[i])) {
      return tested.name() + ": entry " + std::to_string(i) + " is not " + text_of(wanted.keys[i]);
    }
  }
  const std::string found = compare_lists(rows, wanted.rows);
  return found == same ? same : tested.name() + ", rows of entries: " + found;
}

/// High bounds for `lows`: mostly a little above, some equal, some below and some anywhere.
inline places high_bounds_for(const places& lows, random_bits& random) {
  places sorted = lows;
  std::sort(sorted.begin(), sorted.end());
  places highs = lows;
  for (place& high : highs) {
    const auto rank = static_cast<std::size_t>(
        std::lower_bound(sorted.begin(), sorted.end(), high) - sorted.begin());
    const std::size_t step = random() % 32 == 0 ? random() % lows.size() : random() % 6;
    high = sorted[(rank + lows.size() - 1 + step) % lows.size()];
  }
  return highs;
}

inline std::string compare_ranges(const subject& tested, const oracle& right, const places& lows,
                                  const places& highs, form way, random_bits& random) {
  const matches wanted = right.range(lows, highs);
  const matches got = tested.range({tested.type, lows, random}, {tested.type, highs, random}, way);
  const bool offsets_agree = got.offsets == wanted.offsets;
  const std::string found = offsets_agree ? compare_lists(got.rows, wanted.rows)
                                          : compare_lists(got.offsets, wanted.offsets);
  return found == same ? same
                       : tested.name() + " range, " + name_of(way) +
                             (offsets_agree ? ", rows: " : ", offsets: ") + found;
}

inline std::string compare_query(const subject& tested, const oracle& right, query asked,
                                 const places& lows, const places& highs, random_bits& random,
                                 std::span<const form> ways) {
  const key_column low(tested.type, lows, random);
  const key_column high =
      asked == query::count_range ? key_column(tested.type, highs, random) : low;
  answers wanted(lows.size());
  for (std::size_t i = 0; i < lows.size(); ++i) {
    wanted[i] = right_answer(right, asked, lows[i], highs[i]);
  }
  for (const form way : ways) {
    const std::string found = compare_lists(tested.ask(asked, low, high, way), wanted);
    if (found != same) {
      return tested.name() + " " + name_of(asked) + ", " + name_of(way) + ": " + found;
    }
  }
  return same;
}

/// Every query that the index has, in each of `ways`.
inline std::string compare_answers(const subject& tested, const oracle& right, const places& lows,
                                   random_bits& random, std::span<const form> ways = all_forms) {
  const places highs = high_bounds_for(lows, random);
  for (const query asked : queries_of(tested.kind)) {
    if (std::string found = compare_query(tested, right, asked, lows, highs, random, ways);
        found != same) {
      return found;
    }
  }
  if (tested.kind == index_kind::hash_table) {
    return same;
  }

  // Repeated keys could give each range most of the index, so the matches are rationed.
  places few_lows;
  places few_highs;
  std::size_t ration = 2 * right.size() + 4 * lows.size();
  for (std::size_t i = 0; i < lows.size(); ++i) {
    if (const std::size_t count = right.count_range(lows[i], highs[i]); count <= ration) {
      ration -= count;
      few_lows.push_back(lows[i]);
      few_highs.push_back(highs[i]);
    }
  }
  return compare_ranges(tested, right, few_lows, few_highs, batch_forms[random() % 2], random);
}

/// The content, then the answers to about `count` queries and to those at the very ends.
inline std::string compare(const subject& tested, const oracle& right, random_bits& random,
                           std::size_t count = 300, std::span<const form> ways = all_forms) {
  const entry_list<place> wanted = right.entries();
  if (std::string found = compare_content(tested, wanted); found != same) {
    return found;
  }
  places lows = queries_for(wanted.keys, tested.type, count, random);
  lows.insert(lows.end(), {place{0, 0}, last_place(tested.type)});
  if (!wanted.keys.empty()) {
    lows.insert(lows.end(), {wanted.keys.front(), wanted.keys.back()});
  }
  return compare_answers(tested, right, lows, random, ways);
}

}  // namespace copse::test
