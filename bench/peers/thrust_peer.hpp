#pragma once

// The peers on a CUDA device, behind interfaces that need no CUDA. Calls block unless they say so.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

/// Keys in host memory: unsigned integers of 4 or 8 bytes, or for a search also two of 8.
struct untyped_keys {
  const void* data;
  std::size_t count;
  std::size_t key_bytes;
};

template <class K>
untyped_keys untyped(const std::vector<K>& keys) {
  return {keys.data(), keys.size(), sizeof(K)};
}

/// `thrust::lower_bound` over sorted keys.
class thrust_search {
 public:
  virtual ~thrust_search() = default;

  virtual void upload(const void* queries) = 0;
  virtual void search() = 0;
  virtual void download(std::uint32_t* ranks) const = 0;

  /// Makes the streams and the pinned pieces for this many threads.
  virtual void open_lanes(std::size_t lanes) = 0;
  /// One thread's share of a batch in ordinary memory. Its copies overlap its searches.
  virtual void run_lane(std::size_t lane, const void* queries, std::uint32_t* ranks) = 0;

  /// Copies the queries to pinned memory, and gives the pinned memory that the ranks will go to.
  virtual std::uint32_t* pin(const void* queries) = 0;
  /// Searches those, a piece at a time, with the copies in both directions overlapped.
  virtual void search_pinned() = 0;
};

/// What a user of Thrust writes in place of an index. Each step allocates what it needs.
class thrust_job {
 public:
  virtual ~thrust_job() = default;

  /// `sort_by_key` on a copy of the keys. May only enqueue.
  virtual void build() = 0;
  /// `lower_bound`, and a gather of the rows whose keys are equal. May only enqueue.
  virtual void find() = 0;
  virtual void wait() const = 0;
  /// Frees what the steps have allocated.
  virtual void discard() = 0;
  [[nodiscard]] virtual std::uint32_t answer(std::size_t query) const = 0;
};

/// `cub::DeviceRadixSort::SortPairs` of keys and their positions, with all memory allocated ahead.
class cub_sort {
 public:
  virtual ~cub_sort() = default;

  virtual void sort() = 0;
  [[nodiscard]] virtual std::uint64_t key(std::size_t rank) const = 0;
  [[nodiscard]] virtual std::uint32_t row(std::size_t rank) const = 0;
};

/// One operation on columns that are on the device already.
class column_peer {
 public:
  virtual ~column_peer() = default;

  virtual void run() = 0;
  /// Frees what `run` has allocated.
  virtual void discard() {}
  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual double result(std::size_t position) const = 0;
};

enum class cub_algorithm { flagged, exclusive_sum, sum };

#ifdef COPSE_BENCH_THRUST

/// Selects the CUDA device of this name. False if there is none that can run the compiled code.
bool select_thrust_device(const std::string& name);

/// For batches of `queries` keys.
std::unique_ptr<thrust_search> make_thrust_search(untyped_keys keys, std::size_t queries);

/// A job `on_device` gets its input copied there now, and leaves its answers there. Any other
/// copies from the input, which must outlive it, and to a new `std::vector`.
std::unique_ptr<thrust_job> make_thrust_job(untyped_keys keys, untyped_keys queries,
                                            bool on_device);

std::unique_ptr<cub_sort> make_cub_sort(untyped_keys keys);

/// On unsigned integers or doubles, with all memory allocated ahead. Integers sum in 64 bits.
std::unique_ptr<column_peer> make_cub_peer(cub_algorithm which, untyped_keys values, bool doubles);

/// `sort_by_key` on copies, and `reduce_by_key`: the sums in key order.
std::unique_ptr<column_peer> make_thrust_group_sum(const std::vector<std::uint64_t>& keys,
                                                   const std::vector<double>& values);

/// A sort of the right keys, two searches and an expansion. Its result is the pairs' right rows.
std::unique_ptr<column_peer> make_thrust_join(const std::vector<std::uint64_t>& left,
                                              const std::vector<std::uint64_t>& right);

#else

[[noreturn]] inline void lack_cuda() {
  throw std::logic_error("this peer needs a build with CUDA");
}

inline bool select_thrust_device(const std::string&) { return false; }
inline std::unique_ptr<thrust_search> make_thrust_search(untyped_keys, std::size_t) { lack_cuda(); }
inline std::unique_ptr<thrust_job> make_thrust_job(untyped_keys, untyped_keys, bool) {
  lack_cuda();
}
inline std::unique_ptr<cub_sort> make_cub_sort(untyped_keys) { lack_cuda(); }
inline std::unique_ptr<column_peer> make_cub_peer(cub_algorithm, untyped_keys, bool) {
  lack_cuda();
}
inline std::unique_ptr<column_peer> make_thrust_group_sum(const std::vector<std::uint64_t>&,
                                                          const std::vector<double>&) {
  lack_cuda();
}
inline std::unique_ptr<column_peer> make_thrust_join(const std::vector<std::uint64_t>&,
                                                     const std::vector<std::uint64_t>&) {
  lack_cuda();
}

#endif

}  // namespace bench
