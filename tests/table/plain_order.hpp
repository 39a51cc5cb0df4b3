#pragma once

#include "column/plain_columns.hpp"

namespace copse::test::draws {

/// The rows that sorts are checked against, for a direction of each column.
inline row_list plain_order(const plain_key& key, const std::vector<order>& wanted) {
  row_list rows = all_rows(key[0].plain.size());
  std::ranges::stable_sort(rows, [&](row a, row b) {
    for (std::size_t i = 0; i < key.size(); ++i) {
      const std::optional<sample>& x = key[i].plain[a];
      const std::optional<sample>& y = key[i].plain[b];
      if (x && y ? x->key != y->key : x || y) {
        return x && y ? (x->key < y->key) == (wanted[i] == order::ascending) : x.has_value();
      }
    }
    return false;
  });
  return rows;
}

}  // namespace copse::test::draws
