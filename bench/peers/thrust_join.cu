#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include "peers/cuda_handles.hpp"
#include "peers/thrust_peer.hpp"

namespace bench {
namespace {

using row = std::uint32_t;

/// One thread for each left row, which is quickest when all have a few partners.
struct write_pairs {
  const row* ranks;
  const row* ends;
  const row* sorted_rows;
  row* left;
  row* right;

  __host__ __device__ void operator()(row i) const {
    row rank = ranks[i];
    for (row at = i == 0 ? 0 : ends[i - 1]; at < ends[i]; ++at) {
      left[at] = i;
      right[at] = sorted_rows[rank++];
    }
  }
};

class thrust_join : public column_peer {
 public:
  thrust_join(const std::vector<std::uint64_t>& left, const std::vector<std::uint64_t>& right)
      : left_count_(left.size()),
        right_count_(right.size()),
        left_keys_(device_copy<std::uint64_t>(left.data(), left.size())),
        right_keys_(device_copy<std::uint64_t>(right.data(), right.size())) {}

  void run() override {
    const auto policy = thrust::cuda::par_nosync;
    sorted_ = allocate<std::uint64_t>(right_count_);
    scratch_ = allocate<row>(right_count_ + 2 * left_count_);
    std::uint64_t* const keys = sorted_.get();
    const std::uint64_t* const queries = left_keys_.get();
    row* const rows = scratch_.get();
    row* const ranks = rows + right_count_;
    row* const ends = ranks + left_count_;

    check(cudaMemcpy(keys, right_keys_.get(), right_count_ * sizeof(*keys),
                     cudaMemcpyDeviceToDevice));
    thrust::sequence(policy, rows, rows + right_count_);
    thrust::sort_by_key(policy, keys, keys + right_count_, rows);
    thrust::lower_bound(policy, keys, keys + right_count_, queries, queries + left_count_, ranks);
    thrust::upper_bound(policy, keys, keys + right_count_, queries, queries + left_count_, ends);
    thrust::transform(policy, ends, ends + left_count_, ranks, ends, thrust::minus<row>());
    thrust::inclusive_scan(policy, ends, ends + left_count_, ends);

    size_ = element(scratch_, right_count_ + 2 * left_count_ - 1);
    pairs_ = allocate<row>(2 * size_);
    thrust::for_each_n(thrust::device, thrust::counting_iterator<row>(0), left_count_,
                       write_pairs{ranks, ends, rows, pairs_.get() + size_, pairs_.get()});
  }

  void discard() override {
    sorted_.reset();
    scratch_.reset();
    pairs_.reset();
  }

  std::size_t size() const override { return size_; }
  double result(std::size_t position) const override { return element(pairs_, position); }

 private:
  std::size_t left_count_;
  std::size_t right_count_;
  std::size_t size_ = 0;
  cuda_memory<std::uint64_t> left_keys_;
  cuda_memory<std::uint64_t> right_keys_;
  cuda_memory<std::uint64_t> sorted_{nullptr, cudaFree};
  cuda_memory<row> scratch_{nullptr, cudaFree};
  /// The right rows, and then the left.
  cuda_memory<row> pairs_{nullptr, cudaFree};
};

}  // namespace

std::unique_ptr<column_peer> make_thrust_join(const std::vector<std::uint64_t>& left,
                                              const std::vector<std::uint64_t>& right) {
  return std::make_unique<thrust_join>(left, right);
}

}  // namespace bench
