#include <type_traits>

#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "peers/cuda_handles.hpp"
#include "peers/thrust_peer.hpp"

namespace bench {
namespace {

struct plus {
  template <class A, class B>
  __host__ __device__ std::common_type_t<A, B> operator()(A a, B b) const {
    return a + b;
  }
};

template <class T, cub_algorithm Which>
class cub_peer : public column_peer {
  using total = std::conditional_t<std::is_same_v<T, double>, double, std::uint64_t>;
  using output = std::conditional_t<Which == cub_algorithm::flagged, std::uint32_t, total>;

 public:
  explicit cub_peer(untyped_keys values)
      : count_(static_cast<int>(values.count)),
        size_(Which == cub_algorithm::sum ? 1 : values.count),
        values_(device_copy<T>(values.data, values.count)),
        out_(allocate<output>(size_)) {
    // Without storage, CUB only says how much it needs.
    enqueue();
    storage_ = allocate<char>(storage_bytes_);
  }

  /// As in Copse, the host gets the number of rows, or the sum.
  void run() override {
    enqueue();
    if constexpr (Which == cub_algorithm::flagged) {
      size_ = element(selected_, 0);
    } else if constexpr (Which == cub_algorithm::sum) {
      static_cast<void>(element(out_, 0));
    } else {
      check(cudaDeviceSynchronize());
    }
  }

  std::size_t size() const override { return size_; }
  double result(std::size_t position) const override {
    return static_cast<double>(element(out_, position));
  }

 private:
  void enqueue() {
    if constexpr (Which == cub_algorithm::flagged) {
      check(cub::DeviceSelect::Flagged(storage_.get(), storage_bytes_,
                                       thrust::counting_iterator<std::uint32_t>(0), values_.get(),
                                       out_.get(), selected_.get(), count_));
    } else if constexpr (Which == cub_algorithm::sum) {
      check(cub::DeviceReduce::Sum(storage_.get(), storage_bytes_, values_.get(), out_.get(),
                                   count_));
    } else {
      check(cub::DeviceScan::ExclusiveScan(storage_.get(), storage_bytes_, values_.get(),
                                           out_.get(), plus{}, total{0}, count_));
    }
  }

  int count_;
  std::size_t size_;
  cuda_memory<T> values_;
  cuda_memory<output> out_;
  cuda_memory<std::uint32_t> selected_ = allocate<std::uint32_t>(1);
  cuda_memory<char> storage_{nullptr, cudaFree};
  std::size_t storage_bytes_ = 0;
};

template <class T>
std::unique_ptr<column_peer> make_summing(cub_algorithm which, untyped_keys values) {
  if (which == cub_algorithm::sum) {
    return std::make_unique<cub_peer<T, cub_algorithm::sum>>(values);
  }
  return std::make_unique<cub_peer<T, cub_algorithm::exclusive_sum>>(values);
}

class thrust_group_sum : public column_peer {
 public:
  thrust_group_sum(const std::vector<std::uint64_t>& keys, const std::vector<double>& values)
      : count_(keys.size()),
        keys_(device_copy<std::uint64_t>(keys.data(), count_)),
        values_(device_copy<double>(values.data(), count_)) {}

  void run() override {
    sorted_keys_ = allocate<std::uint64_t>(count_);
    sorted_values_ = allocate<double>(count_);
    check(cudaMemcpy(sorted_keys_.get(), keys_.get(), count_ * sizeof(std::uint64_t),
                     cudaMemcpyDeviceToDevice));
    check(cudaMemcpy(sorted_values_.get(), values_.get(), count_ * sizeof(double),
                     cudaMemcpyDeviceToDevice));
    thrust::sort_by_key(thrust::cuda::par_nosync, sorted_keys_.get(), sorted_keys_.get() + count_,
                        sorted_values_.get());
    groups_ = allocate<std::uint64_t>(count_);
    sums_ = allocate<double>(count_);
    size_ = thrust::reduce_by_key(thrust::device, sorted_keys_.get(), sorted_keys_.get() + count_,
                                  sorted_values_.get(), groups_.get(), sums_.get())
                .second -
            sums_.get();
  }

  void discard() override {
    sorted_keys_.reset();
    sorted_values_.reset();
    groups_.reset();
    sums_.reset();
  }

  std::size_t size() const override { return size_; }
  double result(std::size_t position) const override { return element(sums_, position); }

 private:
  std::size_t count_;
  std::size_t size_ = 0;
  cuda_memory<std::uint64_t> keys_;
  cuda_memory<double> values_;
  cuda_memory<std::uint64_t> sorted_keys_{nullptr, cudaFree};
  cuda_memory<double> sorted_values_{nullptr, cudaFree};
  cuda_memory<std::uint64_t> groups_{nullptr, cudaFree};
  cuda_memory<double> sums_{nullptr, cudaFree};
};

}  // namespace

std::unique_ptr<column_peer> make_cub_peer(cub_algorithm which, untyped_keys values, bool doubles) {
  if (which == cub_algorithm::flagged && values.key_bytes == 1) {
    return std::make_unique<cub_peer<std::uint8_t, cub_algorithm::flagged>>(values);
  }
  if (which == cub_algorithm::flagged) {
    return std::make_unique<cub_peer<std::uint32_t, cub_algorithm::flagged>>(values);
  }
  return doubles                                     ? make_summing<double>(which, values)
         : values.key_bytes == sizeof(std::uint32_t) ? make_summing<std::uint32_t>(which, values)
                                                     : make_summing<std::uint64_t>(which, values);
}

std::unique_ptr<column_peer> make_thrust_group_sum(const std::vector<std::uint64_t>& keys,
                                                   const std::vector<double>& values) {
  return std::make_unique<thrust_group_sum>(keys, values);
}

}  // namespace bench
