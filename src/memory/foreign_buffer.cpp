// Copies between arrays and users' own OpenCL buffers.

#include <fmt/core.h>

#include <copse/detail/buffer.hpp>
#include <copse/error.hpp>

#include "memory/pool.hpp"
#include "memory/region.hpp"
#include "runtime/context_state.hpp"

namespace copse::detail {
namespace {

struct foreign_buffer {
  /// Throws `usage_error` unless the context can use that many bytes of it.
  foreign_buffer(const context& owner, cl_mem given, std::size_t bytes) : memory(owner) {
    const context_state& state = state_of(owner);
    if (given == nullptr) {
      throw usage_error("the cl_mem is null; give a buffer");
    }
    cl::Buffer native(given, true);
    if (native.getInfo<CL_MEM_TYPE>() != CL_MEM_OBJECT_BUFFER ||
        native.getInfo<CL_MEM_CONTEXT>()() != state.native()()) {
      throw usage_error(
          "the cl_mem is not a buffer of this context; create it in context.native(), or copy it "
          "through the host");
    }
    if (const std::size_t size = native.getInfo<CL_MEM_SIZE>(); size < bytes) {
      throw usage_error(
          fmt::format("the elements take {} bytes, but the cl_mem has {}", bytes, size));
    }
    restricted = (native.getInfo<CL_MEM_FLAGS>() & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) != 0;
    memory = region::adopt(owner, std::exchange(native(), nullptr));
  }

  region memory;
  /// Its flags may forbid the kernel that copies to and from SVM, though not a copy to a buffer.
  bool restricted = false;
};

void copy_and_wait(const region& source, const region& target, std::size_t bytes, bool by_scratch) {
  if (by_scratch) {
    const region between = region::scratch(source.owner(), bytes, 1);
    between.copy_from(source, bytes);
    target.copy_from(between, bytes);
  } else {
    target.copy_from(source, bytes);
  }
  source.owner().wait();
}

}  // namespace

buffer buffer::copy_of(const context& owner, cl_mem source, std::size_t element_bytes,
                       std::size_t size) {
  const std::size_t bytes = allocation_bytes(owner, size, element_bytes);
  const foreign_buffer given(owner, source, bytes);
  buffer copy(owner, element_bytes, size);
  copy_and_wait(given.memory, region(copy.memory()), bytes, given.restricted);
  return copy;
}

void buffer::copy_out(cl_mem target) const {
  const region own(memory());
  const foreign_buffer given(owner_, target, size_ * element_bytes_);
  copy_and_wait(own, given.memory, size_ * element_bytes_, given.restricted);
}

}  // namespace copse::detail
