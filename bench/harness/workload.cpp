#include "harness/workload.hpp"

#include <algorithm>
#include <concepts>
#include <memory>

#include "harness/parallel.hpp"
#include "harness/random.hpp"
#include "harness/sampling.hpp"

namespace bench {

template <class K>
void workload<K>::select(const scenario& task, std::span<const u32> ip_keys) {
  const bool real = task.keys == distribution::geoip;
  const std::size_t count = real ? ip_keys.size() : key_count(task);
  if (task.keys == shape_ && count == keys_.size()) {
    return;
  }
  keys_.resize(count);
  shape_ = task.keys;
  if (!real) {
    generate_keys(shape_, keys_);
  } else if constexpr (std::integral<K>) {
    std::copy(ip_keys.begin(), ip_keys.end(), keys_.begin());
  }
  shuffled_.clear();
  for (auto& entry : query_sets_) {
    entry.second.on_host = false;
    entry.second.device.reset();
  }
}

template <class K>
const std::vector<K>& workload<K>::shuffled_keys() {
  if (shuffled_.empty()) {
    shuffled_.resize(keys_.size());
    parallel_fill(shuffled_, [&](std::size_t row) { return keys_[permuted(row, keys_.size())]; });
  }
  return shuffled_;
}

template <class K>
copse::array<copse::row> workload<K>::device_rows() const {
  // A vector would have one thread fault all the pages in.
  const auto memory = std::make_unique_for_overwrite<copse::row[]>(keys_.size());
  const std::span rows(memory.get(), keys_.size());
  parallel_fill(rows, [](std::size_t row) { return static_cast<copse::row>(row); });
  return {device_, rows};
}

template <class K>
K workload<K>::absent_key(std::size_t number) const {
  for (u64 draw = number;; draw += u64{1} << 32) {
    const std::size_t rank = random_below(keys_.size(), stream::misses, draw);
    const K key = keys_[rank];
    if constexpr (std::integral<K>) {
      // The last gap wraps round to the first key, so there always is one.
      const K next = keys_[rank + 1 < keys_.size() ? rank + 1 : 0];
      if (next - key > 1) {
        return key + 1 + static_cast<K>(random_bits(stream::places, draw)) % (next - key - 1);
      }
    } else {
      return {key.first, ~key.second};
    }
  }
}

template <class K>
auto workload<K>::generated(const scenario& task) -> query_set& {
  variant kind = task.variant;
  if (kind != variant::half_misses && kind != variant::misses && kind != variant::sorted) {
    kind = variant::plain;
  }
  query_set& set = query_sets_[kind];
  const std::size_t wanted = has_own_queries(task) ? task.batch : query_count_;
  if (set.on_host && set.host.size() == wanted) {
    return set;
  }
  set.device.reset();
  set.host.reserve(query_count_);
  set.host.resize(wanted);
  const std::size_t count = keys_.size();
  const auto hit = [&](std::size_t i) { return random_below(count, stream::hits, i); };
  if (kind == variant::plain) {
    parallel_fill(set.host, [&](std::size_t i) { return keys_[hit(i)]; });
  } else if (kind == variant::sorted) {
    parallel_fill(set.host, [&](std::size_t i) { return keys_[(i * count + hit(i)) / wanted]; });
  } else {
    parallel_fill(set.host, [&](std::size_t i) {
      const bool miss = kind == variant::misses || random_below(2, stream::mix, i) == 0;
      return miss ? absent_key(i) : keys_[hit(i)];
    });
  }
  set.on_host = true;
  return set;
}

template <class K>
const std::vector<K>& workload<K>::queries(const scenario& task) {
  return generated(task).host;
}

template <class K>
const copse::array<K>& workload<K>::device_queries(const scenario& task) {
  query_set& set = generated(task);
  if (!set.device) {
    set.device.emplace(device_, set.host);
  }
  return *set.device;
}

template <class K>
void workload<K>::check(const scenario& task, std::span<const K> queries,
                        const std::vector<u32>& sample) const {
  const auto expected_rank = [&](const K& query) -> u32 {
    const auto low = std::lower_bound(keys_.begin(), keys_.end(), query);
    if (task.what == operation::floor) {
      return static_cast<u32>(std::upper_bound(low, keys_.end(), query) - keys_.begin()) - 1;
    }
    const bool answered =
        task.what == operation::lower_bound || (low != keys_.end() && *low == query);
    return answered ? static_cast<u32>(low - keys_.begin()) : copse::npos;
  };
  const bool shuffled = task.variant == variant::shuffled || task.family == family::job;
  const std::vector<copse::row> positions = sample_positions(queries.size());
  expect_equal("size of the sample", sample.size(), positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const bool stored = shuffled && sample[i] < keys_.size();
    expect_answer(positions[i], stored ? permuted(sample[i], keys_.size()) : sample[i],
                  expected_rank(queries[positions[i]]));
  }
}

template class workload<u32>;
template class workload<u64>;
template class workload<u128>;

}  // namespace bench
