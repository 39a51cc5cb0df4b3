#pragma once

// The part of CUDA's driver interface that Copse uses, so that no toolkit is needed to build.
// Each function has the name under which libcuda exports it, and is only ever found by `dlsym`.

#include <array>
#include <cstddef>
#include <cstdint>

namespace copse::detail::cuda {

using address = std::uint64_t;
/// A handle, as the integer that DLPack passes.
using stream_handle = std::uintptr_t;
using uuid = std::array<std::uint8_t, 16>;

namespace abi {

enum class result : int { success = 0, invalid_value = 1, out_of_memory = 2, not_ready = 600 };
enum class capture_mode : int { global = 0, relaxed = 2 };
enum class stream_kind : unsigned { non_blocking = 1 };
enum class handle_type : int { file_descriptor = 1 };
enum class memory_type : int { host = 1, device = 2 };

inline constexpr stream_handle default_stream = 1;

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
result cuThreadExchangeStreamCaptureMode(capture_mode* other);

result cuStreamCreate(stream_handle* handle, stream_kind kind);
result cuStreamIsCapturing(stream_handle handle, int* capturing);
result cuStreamQuery(stream_handle handle);
result cuStreamSynchronize(stream_handle handle);
result cuLaunchHostFunc(stream_handle handle, void (*function)(void*), void* argument);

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

result cuMemcpyDtoDAsync_v2(address to, address from, std::size_t bytes, stream_handle handle);
result cuMemcpyDtoHAsync_v2(void* to, address from, std::size_t bytes, stream_handle handle);
result cuMemcpyHtoDAsync_v2(address to, const void* from, std::size_t bytes, stream_handle handle);
result cuMemcpy2DAsync_v2(const copy_of_runs* copy, stream_handle handle);
result cuMemcpy2DUnaligned_v2(const copy_of_runs* copy);
}

}  // namespace abi
}  // namespace copse::detail::cuda
