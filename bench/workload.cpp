#include "workload.hpp"

#include <algorithm>
#include <concepts>

#include "parallel.hpp"
#include "random.hpp"
#include "sampling.hpp"

namespace bench {

template <class K>
void workload<K>::select(const scenario& task, std::span<const u32> ip_keys) {
  const bool real = task.keys == distribution::geoip;
  const std::size_t count = real ? ip_keys.size() : key_count(task);
  if (task.keys == shape_ && count == keys_.size()) {
    return;
  }
  keys_.clear();
  keys_.resize(count);
  shape_ = task.keys;
  if (!real) {
    generate_keys(shape_, keys_);
  } else if constexpr (std::integral<K>) {
    std::copy(ip_keys.begin(), ip_keys.end(), keys_.begin());
  }
  shuffled_.clear();
  for (auto& entry : query_sets_) {
    entry.second.on_host = entry.second.on_device = false;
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
auto workload<K>::generated(variant kind) -> query_set& {
  if (kind != variant::half_misses && kind != variant::misses && kind != variant::sorted) {
    kind = variant::plain;
  }
  query_set& set = query_sets_[kind];
  if (set.on_host) {
    return set;
  }
  set.host.resize(query_count_);
  const std::size_t count = keys_.size();
  const auto hit = [&](std::size_t i) { return random_below(count, stream::hits, i); };
  if (kind == variant::plain) {
    parallel_fill(set.host, [&](std::size_t i) { return keys_[hit(i)]; });
  } else if (kind == variant::sorted) {
    parallel_fill(set.host,
                  [&](std::size_t i) { return keys_[(i * count + hit(i)) / query_count_]; });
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
const std::vector<K>& workload<K>::queries(variant kind) {
  return generated(kind).host;
}

template <class K>
const copse::array<K>& workload<K>::device_queries(variant kind) {
  query_set& set = generated(kind);
  if (!set.device) {
    set.device.emplace(device_, query_count_);
  }
  if (!set.on_device) {
    const auto elements = set.device->write();
    parallel_fill(elements, [&](std::size_t i) { return set.host[i]; });
    set.on_device = true;
  }
  return *set.device;
}

template <class K>
void workload<K>::check(const scenario& task, std::span<const K> queries,
                        std::span<const u32> answers) const {
  const auto expected_rank = [&](const K& query) -> u32 {
    const auto low = std::lower_bound(keys_.begin(), keys_.end(), query);
    if (task.what == operation::floor) {
      return static_cast<u32>(std::upper_bound(low, keys_.end(), query) - keys_.begin()) - 1;
    }
    const bool answered =
        task.what == operation::lower_bound || (low != keys_.end() && *low == query);
    return answered ? static_cast<u32>(low - keys_.begin()) : copse::npos;
  };
  for_each_sample(queries.size(), [&](std::size_t i) {
    const u32 answer = answers[i];
    const bool stored = task.variant == variant::shuffled && answer < keys_.size();
    expect_answer(i, stored ? static_cast<u32>(permuted(answer, keys_.size())) : answer,
                  expected_rank(queries[i]));
  });
}

template class workload<u32>;
template class workload<u64>;
template class workload<u128>;

}  // namespace bench
