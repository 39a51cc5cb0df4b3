#pragma once

// Seeded keys, in the distributions that send a search down its different paths.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "index/places.hpp"

namespace copse::test {

enum class shape { uniform, lognormal, clustered, nested, dense, strided, repeated, ends };

inline constexpr std::array shapes{shape::uniform,  shape::lognormal, shape::clustered,
                                   shape::nested,   shape::dense,     shape::strided,
                                   shape::repeated, shape::ends};

inline const char* name_of(shape form) {
  return std::array{"uniform", "lognormal", "clustered", "nested",
                    "dense",   "strided",   "repeated",  "ends"}[static_cast<std::size_t>(form)];
}

inline std::uint64_t up_to(std::uint64_t last, random_bits& random) {
  return last == ~0ULL ? random() : random() % (last + 1);
}

/// The ends of a type and the values around its zero; for floats, the infinities and NaN too.
inline std::uint64_t notable_place(scalar part, random_bits& random) {
  const std::uint64_t last = last_place(part);
  const std::array<std::uint64_t, 3> starts{0, (last - 1) / 2 - 1, last - 3};
  return part == scalar::none ? 0 : starts[random() % 3] + random() % 4;
}

inline std::vector<std::uint64_t> part_shaped(shape form, scalar part, std::size_t count,
                                              random_bits& random) {
  const std::uint64_t last = last_place(part);
  const std::size_t bits = 8 * detail::bytes_of(part);
  std::vector<std::uint64_t> centres(form == shape::clustered ? 1 + count / 256 : 7);
  for (std::uint64_t& centre : centres) {
    centre = up_to(last - 1024, random);
  }
  const auto draw = [&](std::uint64_t i) -> std::uint64_t {
    switch (form) {
      case shape::uniform:
        return up_to(last, random);
      case shape::lognormal: {
        double normal = -6;
        for (int term = 0; term < 12; ++term) {
          normal += static_cast<double>(random() % 1000003) / 1000003;
        }
        return static_cast<std::uint64_t>(std::exp(2 * normal - 13) * static_cast<double>(last));
      }
      case shape::clustered:
        return centres[random() % centres.size()] + random() % 1024;
      case shape::nested: {
        const std::uint64_t scale = random() % bits;
        return up_to(last, random) >> scale;
      }
      case shape::dense:
        return last / 2 - count / 2 + i;
      case shape::strided:
        return i << (bits - 1 - static_cast<std::size_t>(std::log2(count) + 1));
      case shape::repeated:
        return i % 16 == 15 ? up_to(last, random) : centres[random() % centres.size()];
      case shape::ends:
        return i % 2 == 0 ? notable_place(part, random) : i % 4 == 1 ? i / 4 : last - i / 4;
    }
    return 0;
  };
  std::vector<std::uint64_t> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = draw(i);
  }
  return values;
}

/// In random order. Of a pair, one part has the shape and the other takes a few notable values.
inline places keys_shaped(shape form, key_type type, std::size_t count, random_bits& random) {
  const bool in_second = type.second != scalar::none && random() % 2 == 0;
  const scalar other = in_second ? type.first : type.second;
  std::vector<std::uint64_t> others(1 + random() % 4);
  for (std::uint64_t& value : others) {
    value = notable_place(other, random);
  }
  places keys;
  keys.reserve(count);
  for (const std::uint64_t value :
       part_shaped(form, in_second ? type.second : type.first, count, random)) {
    const std::uint64_t rest = form == shape::uniform ? up_to(last_place(other), random)
                                                      : others[random() % others.size()];
    keys.push_back(in_second ? place{rest, value} : place{value, rest});
  }
  std::shuffle(keys.begin(), keys.end(), random);
  return keys;
}

/// Exactly `count` different keys, spread over the whole type, in random order.
inline places distinct_keys(key_type type, std::size_t count, random_bits& random) {
  const std::uint64_t step = last_place(type.first) / (count + 1);
  places keys(count);
  for (std::size_t i = 0; i < count; ++i) {
    keys[i] = {i * step + random() % step, up_to(last_place(type.second), random)};
  }
  std::shuffle(keys.begin(), keys.end(), random);
  return keys;
}

/// Queries: some of `keys`, their nearest neighbours, notable values and random ones.
inline places queries_for(const places& keys, key_type type, std::size_t count,
                          random_bits& random) {
  const place last = last_place(type);
  const auto nudged = [&](std::uint64_t value, std::uint64_t limit) {
    return random() % 2 == 0 ? value - (value > 0 ? 1 : 0) : value + (value < limit ? 1 : 0);
  };
  places queries(count);
  for (place& query : queries) {
    const std::uint64_t choice = random() % 8;
    if (choice == 0) {
      query = {notable_place(type.first, random), notable_place(type.second, random)};
    } else if (choice == 1 || keys.empty()) {
      query = {up_to(last.first, random), up_to(last.second, random)};
    } else {
      query = keys[random() % keys.size()];
      if (choice == 2 || (choice == 3 && type.second == scalar::none)) {
        query.first = nudged(query.first, last.first);
      } else if (choice == 3) {
        query.second = nudged(query.second, last.second);
      }
    }
  }
  return queries;
}

/// Rows of any value but `npos`, the two extremes included.
inline std::vector<row> random_rows(std::size_t count, random_bits& random) {
  std::vector<row> rows(count);
  for (row& value : rows) {
    const std::uint64_t choice = random() % 32;
    value = choice == 0 ? 0 : choice == 1 ? npos - 1 : static_cast<row>(random() % npos);
  }
  return rows;
}

}  // namespace copse::test
