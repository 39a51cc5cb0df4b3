#include "thrust_peer.hpp"

#include <stdexcept>

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

namespace bench {
namespace {

// Aligned, so that a key takes one load.
struct alignas(16) two_words {
  std::uint64_t first;
  std::uint64_t second;

  __host__ __device__ bool operator<(const two_words& other) const {
    return first < other.first || (first == other.first && second < other.second);
  }
};

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
  }
}

template <class T>
using cuda_memory = std::unique_ptr<T, cudaError_t (*)(void*)>;

template <class T>
cuda_memory<T> allocate(std::size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return {memory, cudaFree};
}

template <class K>
class typed_search : public thrust_search {
 public:
  typed_search(const void* keys, std::size_t count, std::size_t batch)
      : count_(count), batch_(batch) {
    check(cudaMemcpy(keys_.get(), keys, count * sizeof(K), cudaMemcpyHostToDevice));
    // Reused memory may hold the right answers already.
    check(cudaMemset(ranks_.get(), 0xfe, batch * sizeof(std::uint32_t)));
  }

  void upload(const void* queries) override {
    check(cudaMemcpy(queries_.get(), queries, batch_ * sizeof(K), cudaMemcpyHostToDevice));
  }

  void search() override {
    const K* keys = keys_.get();
    const K* queries = queries_.get();
    thrust::lower_bound(thrust::cuda::par_nosync, keys, keys + count_, queries, queries + batch_,
                        ranks_.get());
    check(cudaDeviceSynchronize());
  }

  void download(std::uint32_t* ranks) const override {
    check(cudaMemcpy(ranks, ranks_.get(), batch_ * sizeof(*ranks), cudaMemcpyDeviceToHost));
  }

 private:
  std::size_t count_;
  std::size_t batch_;
  cuda_memory<K> keys_ = allocate<K>(count_);
  cuda_memory<K> queries_ = allocate<K>(batch_);
  cuda_memory<std::uint32_t> ranks_ = allocate<std::uint32_t>(batch_);
};

__global__ void compiled_for_this_device() {}

}  // namespace

bool select_thrust_device(const std::string& name) {
  cudaDeviceProp properties{};
  for (int device = 0; cudaGetDeviceProperties(&properties, device) == cudaSuccess; ++device) {
    if (name == properties.name) {
      cudaFuncAttributes attributes{};
      return cudaSetDevice(device) == cudaSuccess &&
             cudaFuncGetAttributes(&attributes, compiled_for_this_device) == cudaSuccess;
    }
  }
  return false;
}

std::unique_ptr<thrust_search> make_thrust_search(const void* keys, std::size_t key_bytes,
                                                  std::size_t count, std::size_t queries) {
  switch (key_bytes) {
    case sizeof(std::uint32_t):
      return std::make_unique<typed_search<std::uint32_t>>(keys, count, queries);
    case sizeof(std::uint64_t):
      return std::make_unique<typed_search<std::uint64_t>>(keys, count, queries);
    default:
      return std::make_unique<typed_search<two_words>>(keys, count, queries);
  }
}

}  // namespace bench
