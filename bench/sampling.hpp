#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "random.hpp"

namespace bench {

/// Calls `visit(i)` for the first position in a batch, for the last,
/// and for a random one in each of up to 8,192 equal parts.
void for_each_sample(std::size_t count, const auto& visit) {
  const std::size_t parts = std::min<std::size_t>(count, 8192);
  for (std::size_t part = 0; part < parts; ++part) {
    visit((part * count + random_below(count, stream::sample, part)) / parts);
  }
  visit(0);
  visit(count - 1);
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

/// Throws unless `index` holds these distinct keys, each with its position as its row.
template <class K>
void expect_entries(const auto& index, const std::vector<K>& keys) {
  expect_equal("size", index.size(), keys.size());
  std::vector<K> sample;
  for_each_sample(keys.size(), [&](std::size_t row) { sample.push_back(keys[row]); });
  const auto rows = index.find(sample);
  std::size_t query = 0;
  for_each_sample(keys.size(), [&](std::size_t row) {
    expect_answer(query, rows[query], row);
    ++query;
  });
}

}  // namespace bench
