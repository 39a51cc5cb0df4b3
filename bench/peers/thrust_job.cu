#include <vector>

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include "peers/cuda_handles.hpp"
#include "peers/thrust_peer.hpp"

namespace bench {
namespace {

template <class K>
struct row_if_equal {
  const K* keys;
  const std::uint32_t* rows;
  std::size_t count;

  __host__ __device__ std::uint32_t operator()(K query, std::uint32_t rank) const {
    return rank < count && keys[rank] == query ? rows[rank] : ~std::uint32_t{0};
  }
};

/// Not on `thrust::device_vector`, which would spend time on zeroing its elements.
template <class K>
class typed_job : public thrust_job {
 public:
  typed_job(untyped_keys keys, untyped_keys queries, bool on_device)
      : host_keys_(keys), host_queries_(queries), on_device_(on_device) {
    if (on_device_) {
      input_keys_ = device_copy<K>(keys.data, keys.count);
      queries_ = device_copy<K>(queries.data, queries.count);
    }
  }

  void build() override {
    const std::size_t count = host_keys_.count;
    if (on_device_) {
      keys_ = allocate<K>(count);
      check(
          cudaMemcpy(keys_.get(), input_keys_.get(), count * sizeof(K), cudaMemcpyDeviceToDevice));
    } else {
      keys_ = device_copy<K>(host_keys_.data, count);
    }
    rows_ = allocate<std::uint32_t>(count);
    thrust::sequence(thrust::cuda::par_nosync, rows_.get(), rows_.get() + count);
    thrust::sort_by_key(thrust::cuda::par_nosync, keys_.get(), keys_.get() + count, rows_.get());
  }

  void find() override {
    const std::size_t batch = host_queries_.count;
    if (!on_device_) {
      queries_ = device_copy<K>(host_queries_.data, batch);
    }
    answers_ = allocate<std::uint32_t>(batch);
    const K* keys = keys_.get();
    const K* queries = queries_.get();
    std::uint32_t* answers = answers_.get();
    thrust::lower_bound(thrust::cuda::par_nosync, keys, keys + host_keys_.count, queries,
                        queries + batch, answers);
    thrust::transform(thrust::cuda::par_nosync, queries, queries + batch, answers, answers,
                      row_if_equal<K>{keys, rows_.get(), host_keys_.count});
    if (!on_device_) {
      returned_.resize(batch);
      check(
          cudaMemcpy(returned_.data(), answers, batch * sizeof(*answers), cudaMemcpyDeviceToHost));
    }
  }

  void wait() const override { check(cudaDeviceSynchronize()); }

  void discard() override {
    keys_.reset();
    rows_.reset();
    answers_.reset();
    if (!on_device_) {
      queries_.reset();
    }
    returned_ = std::vector<std::uint32_t>();
    wait();
  }

  std::uint32_t answer(std::size_t query) const override {
    return on_device_ ? element(answers_, query) : returned_.at(query);
  }

 private:
  untyped_keys host_keys_;
  untyped_keys host_queries_;
  bool on_device_;
  cuda_memory<K> input_keys_{nullptr, cudaFree};
  cuda_memory<K> keys_{nullptr, cudaFree};
  cuda_memory<K> queries_{nullptr, cudaFree};
  cuda_memory<std::uint32_t> rows_{nullptr, cudaFree};
  cuda_memory<std::uint32_t> answers_{nullptr, cudaFree};
  std::vector<std::uint32_t> returned_;
};

}  // namespace

std::unique_ptr<thrust_job> make_thrust_job(untyped_keys keys, untyped_keys queries,
                                            bool on_device) {
  if (keys.key_bytes == sizeof(std::uint32_t)) {
    return std::make_unique<typed_job<std::uint32_t>>(keys, queries, on_device);
  }
  return std::make_unique<typed_job<std::uint64_t>>(keys, queries, on_device);
}

}  // namespace bench
