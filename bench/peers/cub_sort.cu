#include <thrust/execution_policy.h>
#include <thrust/sequence.h>
#include <cub/device/device_radix_sort.cuh>

#include "peers/cuda_handles.hpp"
#include "peers/thrust_peer.hpp"

namespace bench {
namespace {

template <class K>
class typed_sort : public cub_sort {
 public:
  explicit typed_sort(untyped_keys keys)
      : count_(static_cast<std::uint32_t>(keys.count)), keys_(device_copy<K>(keys.data, count_)) {
    thrust::sequence(thrust::device, rows_.get(), rows_.get() + count_);
    // Reused memory may hold the right answers already.
    check(cudaMemset(sorted_rows_.get(), 0xfe, count_ * sizeof(std::uint32_t)));
    // Without storage, CUB only says how much it needs.
    sort_pairs();
    storage_ = allocate<char>(storage_bytes_);
  }

  void sort() override {
    sort_pairs();
    check(cudaDeviceSynchronize());
  }

  std::uint64_t key(std::size_t rank) const override { return element(sorted_keys_, rank); }
  std::uint32_t row(std::size_t rank) const override { return element(sorted_rows_, rank); }

 private:
  void sort_pairs() {
    check(cub::DeviceRadixSort::SortPairs(storage_.get(), storage_bytes_, keys_.get(),
                                          sorted_keys_.get(), rows_.get(), sorted_rows_.get(),
                                          count_));
  }

  // 32 bits, so that CUB takes its narrower offsets.
  std::uint32_t count_;
  cuda_memory<K> keys_;
  cuda_memory<K> sorted_keys_ = allocate<K>(count_);
  cuda_memory<std::uint32_t> rows_ = allocate<std::uint32_t>(count_);
  cuda_memory<std::uint32_t> sorted_rows_ = allocate<std::uint32_t>(count_);
  cuda_memory<char> storage_{nullptr, cudaFree};
  std::size_t storage_bytes_ = 0;
};

}  // namespace

std::unique_ptr<cub_sort> make_cub_sort(untyped_keys keys) {
  if (keys.key_bytes == sizeof(std::uint32_t)) {
    return std::make_unique<typed_sort<std::uint32_t>>(keys);
  }
  return std::make_unique<typed_sort<std::uint64_t>>(keys);
}

}  // namespace bench
