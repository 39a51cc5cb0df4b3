#pragma once

// Owners of CUDA's memory and streams. Only for sources that CUDA compiles.

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>

#include <cuda_runtime.h>

namespace bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
  }
}

template <class T>
using cuda_memory = std::unique_ptr<T, cudaError_t (*)(void*)>;
using cuda_stream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;

template <class T>
cuda_memory<T> allocate(std::size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return {memory, cudaFree};
}

template <class T>
cuda_memory<T> allocate_pinned(std::size_t count) {
  T* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(T)));
  return {memory, cudaFreeHost};
}

template <class T>
cuda_memory<T> device_copy(const void* elements, std::size_t count) {
  cuda_memory<T> copy = allocate<T>(count);
  check(cudaMemcpy(copy.get(), elements, count * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

template <class T>
T element(const cuda_memory<T>& elements, std::size_t position) {
  T value{};
  check(cudaMemcpy(&value, elements.get() + position, sizeof(T), cudaMemcpyDeviceToHost));
  return value;
}

/// It does not wait for the default stream.
inline cuda_stream open_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

}  // namespace bench
