#pragma once

// The answers that joins are checked against.

#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include <copse/copse.hpp>

namespace copse::test::draws {

inline constexpr std::array all_hows{how::inner, how::left, how::outer, how::semi, how::anti};

inline row_pairs nested_loops(std::size_t lefts, std::size_t rights, how kind,
                              const std::function<bool(row, row)>& equal) {
  const bool only_left = kind == how::semi || kind == how::anti;
  row_pairs pairs;
  std::vector<bool> met(rights);
  const auto add = [&](row left, row right) {
    pairs.left.push_back(left);
    pairs.right.insert(pairs.right.end(), only_left ? 0 : 1, right);
  };
  for (row left = 0; left < lefts; ++left) {
    bool partnered = false;
    for (row right = 0; right < rights; ++right) {
      if (equal(left, right)) {
        met[right] = partnered = true;
        if (!only_left) {
          add(left, right);
        }
      }
    }
    if (kind == how::semi ? partnered : !partnered && kind != how::inner) {
      add(left, npos);
    }
  }
  for (row right = 0; right < rights && kind == how::outer; ++right) {
    if (!met[right]) {
      add(npos, right);
    }
  }
  return pairs;
}

inline row_pairs downloaded(const array_row_pairs& pairs) {
  return {pairs.left.to_vector(), pairs.right.to_vector()};
}

/// Exact for integers; for floats, as pandas computes it.
template <class T>
auto apart(T early, T late) {
  if constexpr (std::floating_point<T>) {
    return early == late ? T{0} : late - early;
  } else {
    return static_cast<std::uint64_t>(late) - static_cast<std::uint64_t>(early);
  }
}

/// Looks at every right row that `eligible` allows.
template <class T>
row plain_asof(T time, const std::vector<T>& right, const asof_options<T>& options,
               const auto& eligible) {
  row before = npos;
  row after = npos;
  for (row i = 0; i < right.size(); ++i) {
    if (!eligible(i) || (!options.exact && right[i] == time)) {
      continue;
    }
    if (options.direction != direction::forward && right[i] <= time &&
        (before == npos || right[i] >= right[before])) {
      before = i;
    }
    if (options.direction != direction::backward && right[i] >= time &&
        (after == npos || right[i] < right[after])) {
      after = i;
    }
  }
  const bool backward =
      after == npos || (before != npos && apart(right[before], time) <= apart(time, right[after]));
  const row best = backward ? before : after;
  if (best == npos || !options.tolerance) {
    return best;
  }
  return (backward ? apart(right[best], time) : apart(time, right[best])) <=
                 apart(T{0}, *options.tolerance)
             ? best
             : npos;
}

}  // namespace copse::test::draws
