#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

#include "peers/cuda_handles.hpp"
#include "peers/thrust_peer.hpp"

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

// Large enough to hide a copy's launch, and small enough to stay in the host's cache.
constexpr std::size_t staged_piece_bytes = std::size_t{2} << 20;
// One thread launches all of these, and no core reads them.
constexpr std::size_t pinned_piece_bytes = std::size_t{8} << 20;
// One for each direction of the bus, one for the search and one in waiting.
constexpr std::size_t pinned_streams = 4;

template <class K>
class typed_search : public thrust_search {
 public:
  typed_search(untyped_keys keys, std::size_t batch)
      : count_(keys.count), batch_(batch), keys_(device_copy<K>(keys.data, count_)) {
    check(cudaGetDevice(&device_));
    // Reused memory may hold the right answers already.
    check(cudaMemset(ranks_.get(), 0xfe, batch * sizeof(std::uint32_t)));
    check(cudaDeviceSynchronize());
  }

  void upload(const void* queries) override {
    check(cudaMemcpy(queries_.get(), queries, batch_ * sizeof(K), cudaMemcpyHostToDevice));
  }

  void search() override {
    enqueue_search(0, batch_, nullptr);
    check(cudaDeviceSynchronize());
  }

  void download(std::uint32_t* ranks) const override {
    check(cudaMemcpy(ranks, ranks_.get(), batch_ * sizeof(*ranks), cudaMemcpyDeviceToHost));
  }

  void open_lanes(std::size_t lanes) override { lanes_ = std::vector<std::array<stage, 2>>(lanes); }

  void run_lane(std::size_t lane, const void* queries, std::uint32_t* ranks) override {
    // The choice of a device holds only for the thread that made it.
    check(cudaSetDevice(device_));
    const auto drain = [&](stage& used) {
      check(cudaStreamSynchronize(used.stream.get()));
      std::memcpy(ranks + used.first, used.ranks.get(), used.count * sizeof(*ranks));
      used.count = 0;
    };
    std::size_t turn = 0;
    for (std::size_t first = lane * staged_piece; first < batch_;
         first += lanes_.size() * staged_piece) {
      stage& next = lanes_[lane][turn++ % 2];
      drain(next);
      next.first = first;
      next.count = std::min(staged_piece, batch_ - first);
      std::memcpy(next.queries.get(), static_cast<const K*>(queries) + first,
                  next.count * sizeof(K));
      enqueue_piece(first, next.count, next.queries.get(), next.ranks.get(), next.stream.get());
    }
    drain(lanes_[lane][turn % 2]);
    drain(lanes_[lane][(turn + 1) % 2]);
  }

  std::uint32_t* pin(const void* queries) override {
    pinned_queries_ = allocate_pinned<K>(batch_);
    pinned_ranks_ = allocate_pinned<std::uint32_t>(batch_);
    std::memcpy(pinned_queries_.get(), queries, batch_ * sizeof(K));
    std::memset(pinned_ranks_.get(), 0xfe, batch_ * sizeof(std::uint32_t));
    while (streams_.size() < pinned_streams) {
      streams_.push_back(open_stream());
    }
    return pinned_ranks_.get();
  }

  void search_pinned() override {
    constexpr std::size_t piece = pinned_piece_bytes / sizeof(K);
    for (std::size_t first = 0; first < batch_; first += piece) {
      enqueue_piece(first, std::min(piece, batch_ - first), pinned_queries_.get() + first,
                    pinned_ranks_.get() + first, streams_[first / piece % pinned_streams].get());
    }
    check(cudaDeviceSynchronize());
  }

 private:
  static constexpr std::size_t staged_piece = staged_piece_bytes / sizeof(K);

  /// A lane has two, so that its thread fills one while the device works on the other.
  struct stage {
    cuda_stream stream = open_stream();
    cuda_memory<K> queries = allocate_pinned<K>(staged_piece);
    cuda_memory<std::uint32_t> ranks = allocate_pinned<std::uint32_t>(staged_piece);
    std::size_t first = 0;
    std::size_t count = 0;
  };

  void enqueue_search(std::size_t first, std::size_t count, cudaStream_t stream) {
    const K* keys = keys_.get();
    const K* queries = queries_.get() + first;
    thrust::lower_bound(thrust::cuda::par_nosync.on(stream), keys, keys + count_, queries,
                        queries + count, ranks_.get() + first);
  }

  void enqueue_piece(std::size_t first, std::size_t count, const K* queries, std::uint32_t* ranks,
                     cudaStream_t stream) {
    check(cudaMemcpyAsync(queries_.get() + first, queries, count * sizeof(K),
                          cudaMemcpyHostToDevice, stream));
    enqueue_search(first, count, stream);
    check(cudaMemcpyAsync(ranks, ranks_.get() + first, count * sizeof(*ranks),
                          cudaMemcpyDeviceToHost, stream));
  }

  int device_ = 0;
  std::size_t count_;
  std::size_t batch_;
  cuda_memory<K> keys_;
  cuda_memory<K> queries_ = allocate<K>(batch_);
  cuda_memory<std::uint32_t> ranks_ = allocate<std::uint32_t>(batch_);
  std::vector<std::array<stage, 2>> lanes_;
  cuda_memory<K> pinned_queries_{nullptr, cudaFreeHost};
  cuda_memory<std::uint32_t> pinned_ranks_{nullptr, cudaFreeHost};
  std::vector<cuda_stream> streams_;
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

std::unique_ptr<thrust_search> make_thrust_search(untyped_keys keys, std::size_t queries) {
  switch (keys.key_bytes) {
    case sizeof(std::uint32_t):
      return std::make_unique<typed_search<std::uint32_t>>(keys, queries);
    case sizeof(std::uint64_t):
      return std::make_unique<typed_search<std::uint64_t>>(keys, queries);
    default:
      return std::make_unique<typed_search<two_words>>(keys, queries);
  }
}

}  // namespace bench
