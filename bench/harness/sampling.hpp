#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include <copse/array.hpp>
#include <copse/gather.hpp>

#include "harness/random.hpp"

namespace bench {

/// How many answers are checked where each check scans all the keys.
constexpr std::size_t scanned_samples = 32;

/// A random position in each of up to `most_parts` equal parts of a batch, its first and its last.
inline std::vector<copse::row> sample_positions(std::size_t count, std::size_t most_parts = 8192) {
  const std::size_t parts = std::min(count, most_parts);
  std::vector<copse::row> positions{0, static_cast<copse::row>(count - 1)};
  for (std::size_t part = 0; part < parts; ++part) {
    positions.push_back(static_cast<copse::row>(
        (part * count + random_below(count, stream::sample, part)) / parts));
  }
  return positions;
}

/// `value_at(i)` for each of the `sample_positions`.
auto sample_of(std::size_t count, const auto& value_at) {
  std::vector<decltype(value_at(count))> values;
  for (const copse::row position : sample_positions(count)) {
    values.push_back(value_at(position));
  }
  return values;
}

auto sample_of(const auto& elements) {
  return sample_of(elements.size(), [&](std::size_t i) { return elements[i]; });
}

/// Without a guard, which could move the whole array.
template <class T>
std::vector<T> sample_of(const copse::array<T>& elements) {
  return copse::gather(elements, sample_positions(elements.size()), T{});
}

inline void expect(bool holds, const char* claim) {
  if (!holds) {
    throw std::runtime_error(std::string("expected that ") + claim);
  }
}

inline void expect_equal(const std::string& subject, std::size_t got, std::size_t expected) {
  if (got != expected) {
    throw std::runtime_error("wrong " + subject + ": " + std::to_string(got) + " in place of " +
                             std::to_string(expected));
  }
}

inline void expect_answer(std::size_t query, std::size_t got, std::size_t expected) {
  if (got != expected) {
    expect_equal("answer to query " + std::to_string(query), got, expected);
  }
}

/// Throws unless `rows`, the answers to `sample_of(keys)`, are early positions of those keys.
void expect_rows(const std::vector<copse::row>& rows, const auto& keys) {
  const std::vector<copse::row> positions = sample_positions(keys.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (rows.at(i) > positions[i] || keys[rows[i]] != keys[positions[i]]) {
      expect_answer(i, rows[i], positions[i]);
    }
  }
}

/// Throws unless `index` has `size` entries, and gives each of these keys its position as its row.
void expect_entries(const auto& index, const auto& keys, std::size_t size) {
  expect_equal("size", index.size(), size);
  expect_rows(index.find(sample_of(keys)), keys);
}

void expect_copy(const auto& copy, const auto& original) {
  expect_equal("size", copy.size(), original.size());
  expect(sample_of(copy) == sample_of(original), "a copy equals its original");
}

}  // namespace bench
