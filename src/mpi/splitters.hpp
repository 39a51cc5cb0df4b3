#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <mpi.h>

#include <copse/word.h>

#include "mpi/communicator.hpp"

namespace copse::detail {

/// Shards are ranges of these, not of keys alone, so that even equal keys are spread evenly.
template <class Word>
struct global_entry {
  Word key;
  std::uint64_t row;

  friend bool operator<(const global_entry& a, const global_entry& b) {
    return a.key == b.key ? a.row < b.row : a.key < b.key;
  }
};

/// How many of the sorted `bounds` satisfy `passed`. Unlike `std::partition_point`, it has no
/// branch for random keys to mispredict.
template <class Bound, class Passed>
std::size_t count_passed(const std::vector<Bound>& bounds, Passed passed) {
  std::size_t count = 0;
  for (std::size_t choices = bounds.size() + 1; choices > 1; choices -= choices / 2) {
    count += choices / 2 * static_cast<std::size_t>(passed(bounds[count + choices / 2 - 1]));
  }
  return count;
}

/// Collective. The entries that start the shards of ranks 1 and up. This rank has the `count` rows
/// from `first_row` on, of `total`; `key_at` takes a position among its own.
template <class Word, class KeyAt>
std::vector<global_entry<Word>> choose_splitters(const communicator& ranks, std::uint64_t first_row,
                                                 std::size_t count, std::uint64_t total,
                                                 KeyAt key_at) {
  // A shard's size then varies by at most 1 / sqrt(2048) = 2.2%, as a standard deviation.
  constexpr std::uint64_t samples_per_rank = 2048;
  // Keeps the samples' bytes within an int.
  constexpr std::uint64_t most_samples = std::uint64_t{1} << 24;
  const std::uint64_t size = std::min({total, samples_per_rank * ranks.size(), most_samples});

  // One random row from each of `size` equal stretches. A fixed stride would be fooled by keys
  // that repeat a pattern.
  const auto start_of = [&](std::uint64_t i) { return total / size * i + total % size * i / size; };
  const auto row_of = [&](std::uint64_t i) {
    return start_of(i) + copse_mix(i + 1) % (start_of(i + 1) - start_of(i));
  };

  // Every rank knows the rows, fills in the keys that it has, and leaves the others zero.
  std::vector<Word> keys;
  ranks.together([&] {
    keys.resize(size);
    for (std::uint64_t i = 0; i < size; ++i) {
      if (const std::uint64_t position = row_of(i) - first_row; position < count) {
        keys[i] = key_at(position);
      }
    }
  });
  MPI_Allreduce(MPI_IN_PLACE, keys.data(), static_cast<int>(size * sizeof(Word)), MPI_BYTE, MPI_BOR,
                ranks.native());

  std::vector<global_entry<Word>> splitters;
  ranks.together([&] {
    std::vector<global_entry<Word>> samples(size);
    for (std::uint64_t i = 0; i < size; ++i) {
      samples[i] = {keys[i], row_of(i)};
    }
    std::sort(samples.begin(), samples.end());
    for (std::size_t rank = 1; rank < ranks.size() && size > 0; ++rank) {
      splitters.push_back(samples[rank * size / ranks.size()]);
    }
  });
  return splitters;
}

}  // namespace copse::detail
