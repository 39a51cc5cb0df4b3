#include "memory/cuda_driver.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include <dlfcn.h>
#include <fmt/core.h>

#include <copse/detail/opencl.hpp>
#include <copse/error.hpp>

#include "runtime/arithmetic.hpp"
#include "runtime/fork_guard.hpp"

#define COPSE_CUDA_FUNCTION(name) reinterpret_cast<decltype(&abi::name)>(symbol(#name))
#define COPSE_CUDA(name, ...) require(COPSE_CUDA_FUNCTION(name)(__VA_ARGS__), #name)

namespace copse::detail::cuda {
namespace {

void* symbol(const char* name) {
  const auto found = [](void* pointer) {
    if (pointer == nullptr) {
      throw no_device(fmt::format("CUDA's driver cannot be loaded: {}", dlerror()));
    }
    return pointer;
  };
  require_unforked();
  static void* const library = found(dlopen("libcuda.so.1", RTLD_NOW));
  return found(dlsym(library, name));
}

void require(abi::result status, const char* call) {
  if (status == abi::result::success) {
    return;
  }
  const char* name = nullptr;
  COPSE_CUDA_FUNCTION(cuGetErrorName)(status, &name);
  const std::string message =
      fmt::format("{} failed with {} ({})", call, name != nullptr ? name : "an error",
                  static_cast<int>(status));
  if (status == abi::result::out_of_memory) {
    throw out_of_memory(message + "; free some tensors, or empty their library's cache");
  }
  throw device_error(message, CL_INVALID_OPERATION);
}

int device_of(int card) {
  int device = 0;
  COPSE_CUDA(cuInit, 0);
  COPSE_CUDA(cuDeviceGet, &device, card);
  return device;
}

/// It is never released, since the last release would destroy all the memory in it.
void* primary_context(int card) {
  static std::mutex mutex;
  static auto& contexts = *new std::map<int, void*>();
  const std::lock_guard lock(mutex);
  void*& context = contexts[card];
  if (context == nullptr) {
    COPSE_CUDA(cuDevicePrimaryCtxRetain, &context, device_of(card));
  }
  return context;
}

/// Makes a card the thread's current one, and then gives it back the one it had.
class current_card {
 public:
  explicit current_card(int card) { COPSE_CUDA(cuCtxPushCurrent_v2, primary_context(card)); }
  current_card(const current_card&) = delete;
  current_card& operator=(const current_card&) = delete;
  ~current_card() {
    void* own = nullptr;
    pop_(&own);
  }

 private:
  decltype(&abi::cuCtxPopCurrent_v2) pop_ = COPSE_CUDA_FUNCTION(cuCtxPopCurrent_v2);
};

void copy_runs(const runs& from, abi::copy_side to) {
  const current_card current(from.card);
  if (from.count != 1) {
    to.pitch = from.run_bytes;
    const abi::copy_of_runs copy{
        {.device = from.first, .pitch = from.pitch}, to, from.run_bytes, from.count};
    COPSE_CUDA(cuMemcpy2DUnaligned_v2, &copy);
  } else if (to.type == abi::memory_type::host) {
    COPSE_CUDA(cuMemcpyDtoH_v2, to.host, from.first, from.run_bytes);
  } else {
    COPSE_CUDA(cuMemcpyDtoD_v2, to.device, from.first, from.run_bytes);
  }
  wait(from.card);
}

}  // namespace

std::string why_unusable() {
  try {
    COPSE_CUDA(cuInit, 0);
    symbol("cuDeviceGetUuid_v2");  // The newest of the functions.
    return {};
  } catch (const error& cause) {
    return cause.what();
  }
}

std::optional<int> card_with(const uuid& wanted) {
  int count = 0;
  if (why_unusable().empty()) {
    COPSE_CUDA(cuDeviceGetCount, &count);
  }
  for (int card = 0; card < count; ++card) {
    uuid own{};
    COPSE_CUDA(cuDeviceGetUuid_v2, &own, device_of(card));
    if (own == wanted) {
      return card;
    }
  }
  return std::nullopt;
}

void wait(int card) {
  const current_card current(card);
  require(COPSE_CUDA_FUNCTION(cuCtxSynchronize)(), "cuCtxSynchronize");
}

void copy_on_card(const runs& from, address to) { copy_runs(from, {.device = to}); }

void copy_to_host(const runs& from, void* to) {
  copy_runs(from, {.type = abi::memory_type::host, .host = to});
}

// These two delegate, so that the destructor undoes whatever they have done before a failure.
memory::memory(int card, const void* content, std::size_t bytes) : memory(card) {
  const current_card current(card);
  bytes_ = bytes;
  COPSE_CUDA(cuMemAlloc_v2, &start_, std::max<std::size_t>(bytes, 1));
  if (bytes != 0) {
    COPSE_CUDA(cuMemcpyHtoD_v2, start_, content, bytes);
    wait(card);
  }
}

memory::memory(int card, std::size_t bytes) : memory(card) {
  const current_card current(card);
  const abi::allocation_properties wanted{.place = {.device = device_of(card)}};
  std::size_t granule = 0;
  COPSE_CUDA(cuMemGetAllocationGranularity, &granule, &wanted, 0);
  bytes_ = round_up(bytes, granule);
  std::uint64_t handle = 0;
  COPSE_CUDA(cuMemCreate, &handle, bytes_, &wanted, 0);
  handle_ = handle;
  COPSE_CUDA(cuMemAddressReserve, &start_, bytes_, 0, 0, 0);
  COPSE_CUDA(cuMemMap, start_, bytes_, 0, handle, 0);
  const abi::access_rights rights{wanted.place};
  COPSE_CUDA(cuMemSetAccess, start_, bytes_, &rights, 1);
}

memory::~memory() {
  try {
    const current_card current(card_);
    wait(card_);
    if (!handle_) {
      COPSE_CUDA(cuMemFree_v2, start_);
      return;
    }
    // The memory goes with its last mapping.
    COPSE_CUDA(cuMemRelease, *handle_);
    if (start_ != 0) {
      COPSE_CUDA_FUNCTION(cuMemUnmap)(start_, bytes_);
      COPSE_CUDA(cuMemAddressFree, start_, bytes_);
    }
  } catch (const std::exception&) {
    // The driver has shut down or failed, or this is a forked child.
  }
}

int memory::exported() const {
  const current_card current(card_);
  int descriptor = -1;
  COPSE_CUDA(cuMemExportToShareableHandle, &descriptor, handle_.value(),
             abi::handle_type::file_descriptor, 0);
  return descriptor;
}

}  // namespace copse::detail::cuda

#undef COPSE_CUDA
#undef COPSE_CUDA_FUNCTION
