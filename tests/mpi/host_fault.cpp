#include "mpi/host_fault.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {

thread_local std::size_t* allocations_until_fault = nullptr;

}  // namespace

namespace copse::test {

scoped_host_fault::scoped_host_fault(std::size_t nth) : remaining_(nth) {
  allocations_until_fault = &remaining_;
}

scoped_host_fault::~scoped_host_fault() { allocations_until_fault = nullptr; }

}  // namespace copse::test

void* operator new(std::size_t bytes) {
  // Smaller blocks are mostly the drivers', which cannot unwind.
  constexpr std::size_t least_bytes = 1024;
  if (allocations_until_fault != nullptr && *allocations_until_fault > 0 && bytes >= least_bytes &&
      --*allocations_until_fault == 0) {
    throw std::bad_alloc();
  }
  void* block = std::malloc(std::max<std::size_t>(bytes, 1));
  if (block == nullptr) {
    throw std::bad_alloc();
  }
  return block;
}

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(std::max<std::size_t>(bytes, 1));
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
