#include "memory/cuda_driver.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <dlfcn.h>
#include <fmt/core.h>

#include <copse/detail/opencl.hpp>
#include <copse/error.hpp>

#include "runtime/arithmetic.hpp"
#include "runtime/fork_guard.hpp"
#include "runtime/interruption.hpp"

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

/// Makes a card the thread's current one, and then gives it back the one it had. Meanwhile, the
/// thread may allocate and wait, which by default would ruin a graph that any thread is capturing.
class current_card {
 public:
  explicit current_card(int card) {
    COPSE_CUDA(cuCtxPushCurrent_v2, primary_context(card));
    exchange_(&mode_);
  }
  current_card(const current_card&) = delete;
  current_card& operator=(const current_card&) = delete;
  ~current_card() {
    exchange_(&mode_);
    void* own = nullptr;
    pop_(&own);
  }

 private:
  decltype(&abi::cuCtxPopCurrent_v2) pop_ = COPSE_CUDA_FUNCTION(cuCtxPopCurrent_v2);
  decltype(&abi::cuThreadExchangeStreamCaptureMode) exchange_ =
      COPSE_CUDA_FUNCTION(cuThreadExchangeStreamCaptureMode);
  abi::capture_mode mode_ = abi::capture_mode::relaxed;
};

/// Streams are passed on and never destroyed, so that a thread's end calls no driver.
class borrowed_stream {
 public:
  explicit borrowed_stream(int card) {
    {
      const std::lock_guard lock(spares().mutex);
      entry_ = spares().by_card.extract(card);
    }
    if (entry_.empty()) {
      entry_ = stream_map{{card, 0}}.extract(card);
      const current_card current(card);
      COPSE_CUDA(cuStreamCreate, &entry_.mapped(), abi::stream_kind::non_blocking);
    }
  }
  borrowed_stream(const borrowed_stream&) = delete;
  borrowed_stream& operator=(const borrowed_stream&) = delete;
  ~borrowed_stream() {
    if (!forked()) {
      const std::lock_guard lock(spares().mutex);
      spares().by_card.insert(std::move(entry_));
    }
  }

  [[nodiscard]] stream_handle handle() const { return entry_.mapped(); }

 private:
  using stream_map = std::multimap<int, stream_handle>;
  struct spare_streams {
    std::mutex mutex;
    stream_map by_card;
  };

  static spare_streams& spares() {
    static auto* const all = new spare_streams;
    return *all;
  }

  stream_map::node_type entry_;
};

bool is_idle(int card, stream_handle asked) {
  const current_card current(card);
  int capturing = 0;
  COPSE_CUDA(cuStreamIsCapturing, asked, &capturing);
  if (capturing != 0) {
    throw usage_error(
        "a tensor cannot be read while its stream captures a CUDA graph; call Copse before or "
        "after the capture");
  }
  const abi::result status = COPSE_CUDA_FUNCTION(cuStreamQuery)(asked);
  if (status != abi::result::not_ready) {
    require(status, "cuStreamQuery");
  }
  return status == abi::result::success;
}

/// Whether there was room for it.
bool allocate_and_free_a_byte() {
  address byte = 0;
  if (COPSE_CUDA_FUNCTION(cuMemAlloc_v2)(&byte, 1) != abi::result::success) {
    return false;
  }
  COPSE_CUDA(cuMemFree_v2, byte);
  return true;
}

/// Whether `cuMemFree` waits for all the card's streams. Its manual says only that it may.
bool freeing_waits(int card) {
  static std::mutex mutex;
  static auto& known = *new std::map<int, bool>();
  const std::lock_guard lock(mutex);
  if (!known.contains(card)) {
    // This byte stays, so that later ones need no page of their own.
    if (address kept = 0; COPSE_CUDA_FUNCTION(cuMemAlloc_v2)(&kept, 1) != abi::result::success) {
      return false;
    }
    const borrowed_stream slow(card);
    const auto nap = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(10)); };
    COPSE_CUDA(cuLaunchHostFunc, slow.handle(), nap, nullptr);
    known[card] = allocate_and_free_a_byte() && is_idle(card, slow.handle());
  }
  return known[card];
}

void copy_runs(const runs& from, abi::copy_side to) {
  const current_card current(from.card);
  stream_handle used = own_stream(from.card);
  if (from.count != 1) {
    to.pitch = from.run_bytes;
    const abi::copy_of_runs copy{
        {.device = from.first, .pitch = from.pitch}, to, from.run_bytes, from.count};
    const abi::result status = COPSE_CUDA_FUNCTION(cuMemcpy2DAsync_v2)(&copy, used);
    if (status == abi::result::invalid_value) {
      // It may refuse a pitch that CUDA has not chosen. This one may not, but takes no stream.
      COPSE_CUDA(cuMemcpy2DUnaligned_v2, &copy);
      used = abi::default_stream;
    } else {
      require(status, "cuMemcpy2DAsync_v2");
    }
  } else if (to.type == abi::memory_type::host) {
    COPSE_CUDA(cuMemcpyDtoHAsync_v2, to.host, from.first, from.run_bytes, used);
  } else {
    COPSE_CUDA(cuMemcpyDtoDAsync_v2, to.device, from.first, from.run_bytes, used);
  }
  COPSE_CUDA(cuStreamSynchronize, used);
}

struct dropped_memory {
  int card;
  address start;
  std::size_t bytes;
  std::optional<std::uint64_t> handle;

  void free() const {
    const current_card current(card);
    if (!handle) {
      COPSE_CUDA(cuMemFree_v2, start);
      return;
    }
    // The memory goes with its last mapping.
    COPSE_CUDA(cuMemRelease, *handle);
    if (start != 0) {
      COPSE_CUDA_FUNCTION(cuMemUnmap)(start, bytes);
      COPSE_CUDA(cuMemAddressFree, start, bytes);
    }
  }
};

struct dropped_list {
  std::mutex mutex;
  std::vector<dropped_memory> entries;
};

dropped_list& all_dropped() {
  static auto* const all = new dropped_list;
  return *all;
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

stream_handle own_stream(int card) {
  thread_local std::map<int, borrowed_stream> streams;
  return streams.try_emplace(card, card).first->second.handle();
}

void wait_for_own_stream(int card) {
  // The shortest sleep takes as long as a small call.
  constexpr std::chrono::milliseconds time_without_sleep{2};
  const auto start = std::chrono::steady_clock::now();
  while (!is_idle(card, own_stream(card))) {
    if (std::chrono::steady_clock::now() - start > time_without_sleep) {
      allow_interruption();
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }
}

// `cuCtxSynchronize` ruins any graph that is being captured, whatever the thread's mode, and
// nothing tells whether one is. Freeing memory waits for the same work, and does no such harm.
void wait(int card) {
  const current_card current(card);
  if (!freeing_waits(card) || !allocate_and_free_a_byte()) {
    require(COPSE_CUDA_FUNCTION(cuCtxSynchronize)(), "cuCtxSynchronize");
  }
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
    COPSE_CUDA(cuMemcpyHtoDAsync_v2, start_, content, bytes, own_stream(card));
    COPSE_CUDA(cuStreamSynchronize, own_stream(card));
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
  if (forked() || (start_ == 0 && !handle_)) {
    return;
  }
  try {
    const std::lock_guard lock(all_dropped().mutex);
    all_dropped().entries.push_back({card_, start_, bytes_, handle_});
  } catch (const std::bad_alloc&) {
    // It stays until the process ends.
  }
}

int memory::exported() const {
  const current_card current(card_);
  int descriptor = -1;
  COPSE_CUDA(cuMemExportToShareableHandle, &descriptor, handle_.value(),
             abi::handle_type::file_descriptor, 0);
  return descriptor;
}

void free_dropped() {
  require_unforked();
  std::vector<dropped_memory> dropped;
  {
    const std::lock_guard lock(all_dropped().mutex);
    dropped.swap(all_dropped().entries);
  }
  std::optional<int> idle_card;
  for (const dropped_memory& one : dropped) {
    if (std::exchange(idle_card, one.card) != one.card) {
      wait(one.card);
    }
    one.free();
  }
}

}  // namespace copse::detail::cuda

#undef COPSE_CUDA
#undef COPSE_CUDA_FUNCTION
