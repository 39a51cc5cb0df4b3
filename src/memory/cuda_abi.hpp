#pragma once

// The part of CUDA's driver interface that Copse uses, so that no toolkit is needed to build.
// Each function has the name under which libcuda exports it, and is only ever found by `dlsym`.

#include <array>
#include <cstddef>
#include <cstdint>

namespace copse::detail::cuda {

using address = std::uint64_t;
using uuid = std::array<std::uint8_t, 16>;

namespace abi {

enum class result : int { success = 0, out_of_memory = 2 };
enum class handle_type : int { file_descriptor = 1 };
enum class memory_type : int { host = 1, device = 2 };

struct location {
  int on_a_device = 1;
  int device = 0;
};

struct allocation_properties {
  int pinned = 1;
  handle_type exported_as = handle_type::file_descriptor;
  location place;
  void* for_windows = nullptr;
  std::uint64_t flags = 0;
};

struct access_rights {
  location place;
  int read_and_write = 3;
};

struct copy_side {
  std::size_t first_byte = 0;
  std::size_t first_run = 0;
  memory_type type = memory_type::device;
  void* host = nullptr;
  address device = 0;
  void* texture = nullptr;
  std::size_t pitch = 0;
};

struct copy_of_runs {
  copy_side from;
  copy_side to;
  std::size_t run_bytes = 0;
  std::size_t runs = 0;
};

extern "C" {
result cuInit(unsigned flags);
result cuGetErrorName(result status, const char** name);
result cuDeviceGetCount(int* count);
result cuDeviceGet(int* device, int card);
result cuDeviceGetUuid_v2(uuid* found, int device);
result cuDevicePrimaryCtxRetain(void** context, int device);
result cuCtxPushCurrent_v2(void* context);
result cuCtxPopCurrent_v2(void** context);
result cuCtxSynchronize();

result cuMemAlloc_v2(address* start, std::size_t bytes);
result cuMemFree_v2(address start);
result cuMemGetAllocationGranularity(std::size_t* bytes, const allocation_properties* wanted,
                                     int recommended);
result cuMemCreate(std::uint64_t* handle, std::size_t bytes, const allocation_properties* wanted,
                   std::uint64_t flags);
result cuMemRelease(std::uint64_t handle);
result cuMemExportToShareableHandle(void* exported, std::uint64_t handle, handle_type type,
                                    std::uint64_t flags);
result cuMemAddressReserve(address* start, std::size_t bytes, std::size_t alignment, address hint,
                           std::uint64_t flags);
result cuMemAddressFree(address start, std::size_t bytes);
result cuMemMap(address start, std::size_t bytes, std::size_t offset, std::uint64_t handle,
                std::uint64_t flags);
result cuMemUnmap(address start, std::size_t bytes);
result cuMemSetAccess(address start, std::size_t bytes, const access_rights* rights,
                      std::size_t count);

result cuMemcpyDtoD_v2(address to, address from, std::size_t bytes);
result cuMemcpyDtoH_v2(void* to, address from, std::size_t bytes);
result cuMemcpyHtoD_v2(address to, const void* from, std::size_t bytes);
result cuMemcpy2DUnaligned_v2(const copy_of_runs* copy);
}

}  // namespace abi
}  // namespace copse::detail::cuda
