#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <copse/dictionary.hpp>
#include <copse/reduce.hpp>

namespace tools {

/// Counts how often each key occurs in many batches. A dictionary numbers the keys, and their
/// counts stay on the device.
template <class K>
class key_counter {
 public:
  explicit key_counter(const copse::context& device)
      : seen_(device), counts_(device), uncounted_(device) {}

  /// `batch` is on the device.
  template <class Batch>
  void add(const Batch& batch) {
    uncounted_.append(seen_.insert(batch));
    // Counting visits each key's total once, however many of the codes are its own.
    constexpr std::size_t codes_per_key = 4;
    constexpr std::size_t most_codes = std::size_t{1} << 22U;
    if (uncounted_.size() >= std::min(codes_per_key * seen_.size(), most_codes)) {
      count_codes();
    }
  }

  /// The distinct keys, and the count of each.
  [[nodiscard]] auto keys() const { return seen_.keys(); }
  [[nodiscard]] const copse::array<std::uint64_t>& counts() {
    count_codes();
    return counts_;
  }

 private:
  void count_codes() {
    copse::count_by(seen_.context(), uncounted_, seen_.size(), counts_);
    uncounted_.resize(0);
  }

  copse::dictionary<K> seen_;
  copse::array<std::uint64_t> counts_;
  copse::array<copse::row> uncounted_;
};

}  // namespace tools
