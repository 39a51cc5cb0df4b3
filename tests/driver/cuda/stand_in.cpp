// Stands in for CUDA's driver where there is no card. It has two, of which the strict driver's
// device poses as the first. The host cannot read their addresses, and work that CUDA may leave
// queued stays so until it is waited for. It ruins the capture of a graph where CUDA would.

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <sys/mman.h>
#include <unistd.h>

#include "memory/cuda_abi.hpp"

namespace copse::detail::cuda::abi {
namespace {

constexpr auto invalid_value = result::invalid_value;
constexpr auto invalid_context = result{201};
constexpr std::size_t granule = std::size_t{2} << 20;

struct pages {
  explicit pages(std::size_t size) : descriptor(memfd_create("stand-in", MFD_CLOEXEC)) {
    if (ftruncate(descriptor, static_cast<off_t>(size)) == 0) {
      void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
      bytes = {static_cast<std::byte*>(start), size};
    }
  }
  pages(const pages&) = delete;
  pages& operator=(const pages&) = delete;
  ~pages() {
    munmap(bytes.data(), bytes.size());
    close(descriptor);
  }

  int descriptor;
  std::span<std::byte> bytes;
};

struct mapping {
  std::shared_ptr<pages> memory;
  bool accessible = false;
};

struct stream {
  /// Whether all its work was valid.
  bool drain() {
    bool valid = true;
    for (const auto& one : std::exchange(work, {})) {
      valid = one() && valid;
    }
    return valid;
  }

  std::vector<std::function<bool()>> work;
  /// Its first answer to a query is then that it is not ready.
  bool slow = false;
  bool capturing = false;
};

/// On which the tests' library works.
constexpr stream_handle side_stream = 3;

struct card {
  std::map<stream_handle, stream> streams{{default_stream, {}}, {side_stream, {}}};
};

struct driver {
  address reserve(std::size_t bytes) {
    const address start = next_address;
    next_address += (bytes / granule + 2) * granule;
    mappings[start] = {};
    return start;
  }

  /// Null unless all the bytes can be used.
  std::byte* reach(address start, std::size_t bytes) {
    const auto after = mappings.upper_bound(start);
    if (after == mappings.begin()) {
      return nullptr;
    }
    const auto& [first, found] = *std::prev(after);
    const bool inside = found.accessible && start - first + bytes <= found.memory->bytes.size();
    return inside ? &found.memory->bytes[start - first] : nullptr;
  }

  bool copy(const copy_of_runs& order) {
    const auto run_of = [&](const copy_side& side, std::size_t run) {
      return side.type == memory_type::host
                 ? static_cast<std::byte*>(side.host) + run * side.pitch
                 : reach(side.device + run * side.pitch, order.run_bytes);
    };
    for (std::size_t run = 0; run < order.runs; ++run) {
      std::byte* from = run_of(order.from, run);
      std::byte* to = run_of(order.to, run);
      if (from == nullptr || to == nullptr) {
        return false;
      }
      std::memcpy(to, from, order.run_bytes);
    }
    return true;
  }

  std::mutex mutex;
  std::array<card, 2> cards;
  std::map<std::uint64_t, std::shared_ptr<pages>> handles;
  std::map<address, mapping> mappings;
  address next_address = address{1} << 60;
  std::uint64_t next_handle = 1;
  stream_handle next_stream = side_stream + 1;
  bool capturing = false;
  bool capture_ruined = false;
  bool freeing_waits = true;
  std::size_t card_waits = 0;
  std::size_t bytes_copied = 0;
  std::size_t bytes_over_bus = 0;
  std::string failing_call;
  result failure = result::success;
};

driver& state = *new driver();
thread_local std::vector<card*> contexts;
thread_local capture_mode mode = capture_mode::global;

card* current() { return contexts.back(); }
stream& stream_of(stream_handle handle) { return current()->streams.at(handle); }

void ruin_capture_if(bool forbidden) {
  state.capture_ruined = state.capture_ruined || (state.capturing && forbidden);
}

/// For a call that CUDA deems unsafe during a capture.
void need_relaxed_mode() { ruin_capture_if(mode != capture_mode::relaxed); }

bool drain_card() {
  ++state.card_waits;
  bool valid = true;
  for (auto& [handle, one] : current()->streams) {
    valid = one.drain() && valid;
  }
  return valid;
}

/// For a call that needs a current context. `work` tells whether its arguments were valid.
template <class Work>
result run(const char* call, Work work) {
  const std::lock_guard lock(state.mutex);
  if (state.failing_call == call) {
    return state.failure;
  }
  return contexts.empty() ? invalid_context : work() ? result::success : invalid_value;
}

result start_copy(const char* call, const copy_of_runs& order, stream_handle handle) {
  return run(call, [&] {
    ruin_capture_if(handle == default_stream);
    const std::size_t bytes = order.run_bytes * order.runs;
    state.bytes_copied += bytes;
    if (order.runs > 1 && order.run_bytes > std::min(order.from.pitch, order.to.pitch)) {
      return false;
    }
    if (order.from.type == memory_type::host || order.to.type == memory_type::host) {
      state.bytes_over_bus += bytes;
    }
    stream_of(handle).work.emplace_back([order] { return state.copy(order); });
    return true;
  });
}

}  // namespace

extern "C" {

/// Queues a copy on a stream that no other waits for.
result stand_in_copy_later(address to, address from, std::size_t bytes) {
  return run(__func__, [&] {
    const copy_of_runs order{{.device = from}, {.device = to}, bytes, 1};
    stream_of(side_stream).work.emplace_back([order] { return state.copy(order); });
    return true;
  });
}

/// Has a stream wait for that one, as a producer does in `__dlpack__`.
result stand_in_follow(stream_handle handle) {
  return run(__func__, [&] {
    stream& follower = stream_of(handle);
    follower.work.emplace_back([&side = stream_of(side_stream)] { return side.drain(); });
    follower.slow = true;
    return true;
  });
}

/// The same, where the producer's stream is the one that captures.
result stand_in_join_capture(stream_handle handle) {
  return run(__func__, [&] { return stream_of(handle).capturing = state.capturing; });
}

/// Frees without a wait, as a library's cache does.
result stand_in_free(address start) {
  return run(__func__, [&] { return state.mappings.erase(start) == 1; });
}

void stand_in_begin_capture() {
  const std::lock_guard lock(state.mutex);
  state.capturing = true;
}

/// Whether the graph is whole.
int stand_in_end_capture() {
  const std::lock_guard lock(state.mutex);
  state.capturing = false;
  for (card& one : state.cards) {
    for (auto& [handle, joined] : one.streams) {
      joined.capturing = false;
    }
  }
  return std::exchange(state.capture_ruined, false) ? 0 : 1;
}

void stand_in_free_without_waiting() { state.freeing_waits = false; }

/// Until another is named.
void stand_in_fail(const char* call, result failure) {
  const std::lock_guard lock(state.mutex);
  state.failing_call = call;
  state.failure = failure;
}

std::size_t stand_in_bytes_copied() { return state.bytes_copied; }
std::size_t stand_in_bytes_over_bus() { return state.bytes_over_bus; }
std::size_t stand_in_card_waits() { return state.card_waits; }

std::size_t stand_in_holdings() {
  const std::lock_guard lock(state.mutex);
  return state.handles.size() + state.mappings.size();
}

result cuInit(unsigned /*flags*/) { return result::success; }

result cuGetErrorName(result /*status*/, const char** name) {
  *name = "CUDA_ERROR_STAND_IN";
  return result::success;
}

result cuDeviceGetCount(int* count) {
  *count = static_cast<int>(state.cards.size());
  return result::success;
}

result cuDeviceGet(int* device, int card) {
  *device = card;
  return static_cast<std::size_t>(card) < state.cards.size() ? result::success : invalid_value;
}

result cuDeviceGetUuid_v2(uuid* found, int device) {
  found->fill(static_cast<std::uint8_t>(device + 1));
  return result::success;
}

result cuDevicePrimaryCtxRetain(void** context, int device) {
  *context = &state.cards.at(static_cast<std::size_t>(device));
  return result::success;
}

result cuCtxPushCurrent_v2(void* context) {
  contexts.push_back(static_cast<card*>(context));
  return result::success;
}

result cuCtxPopCurrent_v2(void** context) {
  return run(__func__, [&] {
    *context = current();
    contexts.pop_back();
    return true;
  });
}

result cuCtxSynchronize() {
  return run(__func__, [] {
    ruin_capture_if(true);
    return drain_card();
  });
}

result cuThreadExchangeStreamCaptureMode(capture_mode* other) {
  std::swap(mode, *other);
  return result::success;
}

result cuStreamCreate(stream_handle* handle, stream_kind kind) {
  return run(__func__, [&] {
    *handle = state.next_stream++;
    current()->streams[*handle] = {};
    return kind == stream_kind::non_blocking;
  });
}

result cuStreamIsCapturing(stream_handle handle, int* capturing) {
  return run(__func__, [&] {
    *capturing = stream_of(handle).capturing ? 1 : 0;
    return true;
  });
}

result cuStreamQuery(stream_handle handle) {
  bool ready = false;
  const result status = run(__func__, [&] {
    need_relaxed_mode();
    stream& asked = stream_of(handle);
    ruin_capture_if(asked.capturing);
    ready = asked.work.empty() || !std::exchange(asked.slow, false);
    return !ready || asked.drain();
  });
  return status == result::success && !ready ? result::not_ready : status;
}

result cuStreamSynchronize(stream_handle handle) {
  return run(__func__, [&] {
    need_relaxed_mode();
    ruin_capture_if(stream_of(handle).capturing);
    return stream_of(handle).drain();
  });
}

result cuLaunchHostFunc(stream_handle handle, void (*function)(void*), void* argument) {
  return run(__func__, [&] {
    stream_of(handle).slow = true;
    stream_of(handle).work.emplace_back([=] {
      function(argument);
      return true;
    });
    return true;
  });
}

result cuMemAlloc_v2(address* start, std::size_t bytes) {
  return run(__func__, [&] {
    need_relaxed_mode();
    *start = state.reserve(bytes);
    state.mappings[*start] = {std::make_shared<pages>(bytes), true};
    return bytes != 0;
  });
}

result cuMemFree_v2(address start) {
  return run(__func__, [&] {
    need_relaxed_mode();
    return (!state.freeing_waits || drain_card()) && state.mappings.erase(start) == 1;
  });
}

result cuMemGetAllocationGranularity(std::size_t* bytes, const allocation_properties* /*wanted*/,
                                     int /*recommended*/) {
  *bytes = granule;
  return result::success;
}

result cuMemCreate(std::uint64_t* handle, std::size_t bytes,
                   const allocation_properties* /*wanted*/, std::uint64_t /*flags*/) {
  return run(__func__, [&] {
    *handle = state.next_handle++;
    state.handles[*handle] = std::make_shared<pages>(bytes);
    return bytes != 0 && bytes % granule == 0;
  });
}

result cuMemRelease(std::uint64_t handle) {
  return run(__func__, [&] { return state.handles.erase(handle) == 1; });
}

result cuMemExportToShareableHandle(void* exported, std::uint64_t handle, handle_type /*type*/,
                                    std::uint64_t /*flags*/) {
  return run(__func__, [&] {
    *static_cast<int*>(exported) = dup(state.handles.at(handle)->descriptor);
    return true;
  });
}

result cuMemAddressReserve(address* start, std::size_t bytes, std::size_t /*alignment*/,
                           address /*hint*/, std::uint64_t /*flags*/) {
  return run(__func__, [&] {
    *start = state.reserve(bytes);
    return true;
  });
}

result cuMemAddressFree(address start, std::size_t /*bytes*/) {
  return run(__func__,
             [&] { return !state.mappings.at(start).memory && state.mappings.erase(start) == 1; });
}

result cuMemMap(address start, std::size_t bytes, std::size_t /*offset*/, std::uint64_t handle,
                std::uint64_t /*flags*/) {
  return run(__func__, [&] {
    state.mappings.at(start).memory = state.handles.at(handle);
    return bytes == state.handles.at(handle)->bytes.size();
  });
}

result cuMemUnmap(address start, std::size_t /*bytes*/) {
  return run(__func__,
             [&] { return std::exchange(state.mappings.at(start), {}).memory != nullptr; });
}

result cuMemSetAccess(address start, std::size_t /*bytes*/, const access_rights* /*rights*/,
                      std::size_t /*count*/) {
  return run(__func__, [&] {
    mapping& found = state.mappings.at(start);
    found.accessible = found.memory != nullptr;
    return found.accessible;
  });
}

result cuMemcpyDtoDAsync_v2(address to, address from, std::size_t bytes, stream_handle handle) {
  return start_copy(__func__, {{.device = from}, {.device = to}, bytes, 1}, handle);
}

result cuMemcpyDtoHAsync_v2(void* to, address from, std::size_t bytes, stream_handle handle) {
  return start_copy(__func__, {{.device = from}, {.type = memory_type::host, .host = to}, bytes, 1},
                    handle);
}

result cuMemcpyHtoDAsync_v2(address to, const void* from, std::size_t bytes, stream_handle handle) {
  return start_copy(
      __func__,
      {{.type = memory_type::host, .host = const_cast<void*>(from)}, {.device = to}, bytes, 1},
      handle);
}

result cuMemcpy2DAsync_v2(const copy_of_runs* copy, stream_handle handle) {
  return start_copy(__func__, *copy, handle);
}

result cuMemcpy2DUnaligned_v2(const copy_of_runs* copy) {
  return start_copy(__func__, *copy, default_stream);
}
}

}  // namespace copse::detail::cuda::abi
