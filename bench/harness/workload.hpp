#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <copse/array.hpp>

#include "harness/keys.hpp"
#include "harness/scenario.hpp"

namespace bench {

/// One set of keys at a time, with its queries. Each part is made when first asked for, and in the
/// host memory of the set before: allocating takes longer than the searches do.
template <class K>
class workload {
 public:
  workload(const copse::context& device, std::size_t query_count)
      : device_(device), query_count_(query_count) {}

  /// Changes to the keys of `task`, unless it has them.
  void select(const scenario& task, std::span<const u32> ip_keys);

  /// In ascending order.
  [[nodiscard]] const std::vector<K>& keys() const { return keys_; }
  const std::vector<K>& shuffled_keys();
  /// The rows 0, 1, 2 and so on, one for each key.
  [[nodiscard]] copse::array<copse::row> device_rows() const;

  const std::vector<K>& queries(const scenario& task);
  const copse::array<K>& device_queries(const scenario& task);

  /// A value from the gap after a random key, so that misses are distributed as the keys are.
  [[nodiscard]] K absent_key(std::size_t number) const;

  /// Compares the `sample_of` the answers with `std::lower_bound`'s, and throws if one differs.
  void check(const scenario& task, std::span<const K> queries,
             const std::vector<u32>& sample) const;

 private:
  struct query_set {
    std::vector<K> host;
    std::optional<copse::array<K>> device;
    bool on_host = false;
  };

  query_set& generated(const scenario& task);

  copse::context device_;
  std::size_t query_count_;
  distribution shape_ = distribution::uniform;
  std::vector<K> keys_;
  std::vector<K> shuffled_;
  std::map<variant, query_set> query_sets_;
};

}  // namespace bench
