#include "memory/cuda_exchange.hpp"

#include <cstdint>
#include <mutex>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "memory/allocation.hpp"
#include "memory/cuda_buffer.hpp"
#include "memory/pool.hpp"
#include "memory/region.hpp"
#include "runtime/context_state.hpp"

namespace copse::detail {
namespace {

buffer shared_buffer(const context& device, std::size_t element_bytes, std::size_t size) {
  const auto memory = std::make_shared<allocation>(
      device, allocation_bytes(device, size, element_bytes), placement::with_cuda);
  // A consumer may let go of a tensor while its own work on it is still queued, on any stream:
  // DLPack names only the one on which it was taken.
  memory->storage()->with_cuda->take_back();
  return {memory, element_bytes, size};
}

buffer copy_on_card(const context& device, const cuda::runs& source, std::size_t element_bytes) {
  buffer copy = shared_buffer(device, element_bytes, source.bytes() / element_bytes);
  const cuda_buffer& shared = *copy.memory()->storage()->with_cuda;
  shared.leave_to_cuda();
  cuda::copy_on_card(source, shared.memory().start());
  shared.take_back_unseen();
  return copy;
}

/// Sends a word each way.
std::string try_sharing(const context& device, int card) {
  try {
    const std::uint64_t sent = 0x0123456789ABCDEF;
    const cuda::memory source(card, &sent, sizeof(sent));
    const buffer word = copy_on_card(device, {card, source.start(), sizeof(sent)}, sizeof(sent));
    const std::uint64_t answer = ~region(word.memory()).element<std::uint64_t>();
    region(word.memory()).upload(&answer, sizeof(answer));
    const cuda_buffer& shared = *word.memory()->storage()->with_cuda;
    std::uint64_t received = 0;
    shared.leave_to_cuda();
    cuda::copy_to_host({card, shared.memory().start(), sizeof(sent)}, &received);
    shared.take_back_unseen();
    return received == ~sent ? "" : "its two drivers do not see each other's writes";
  } catch (const no_device& cause) {
    return cause.what();
  } catch (const device_error& cause) {
    return cause.what();
  }
}

struct sharing_trial {
  explicit sharing_trial(const context_state& state) : card(card_of(state.device().native)) {}

  const std::optional<int> card;
  std::mutex mutex;
  std::optional<std::string> obstacle;
};

bool shares(const context& device, int card) { return why_unshared(device, card).empty(); }

}  // namespace

std::optional<std::size_t> device_number_of(int card) {
  for (const device_info& device : devices()) {
    if (device.why_unusable.empty() && card_of(device.native) == card) {
      return device.number;
    }
  }
  return std::nullopt;
}

std::string why_unshared(const context& device, int card) {
  auto& trial = state_of(device).part<sharing_trial>();
  if (trial.card != card) {
    return fmt::format("the context is on another device, {}", device.device().name);
  }
  const std::lock_guard lock(trial.mutex);
  if (!trial.obstacle) {
    trial.obstacle = try_sharing(device, card);
  }
  return *trial.obstacle;
}

buffer copy_from_cuda(const context& device, const cuda::runs& source, std::size_t element_bytes) {
  const std::size_t size = source.bytes() / element_bytes;
  if (size == 0) {
    return {device, element_bytes, size};
  }
  cuda::wait_for_own_stream(source.card);
  const bool shared = shares(device, source.card);
  free_dropped(device);
  if (shared) {
    return copy_on_card(device, source, element_bytes);
  }
  buffer copy(device, element_bytes, size);
  const auto on_host = std::make_unique_for_overwrite<std::byte[]>(source.bytes());
  cuda::copy_to_host(source, on_host.get());
  copy.copy_in(0, {on_host.get(), nullptr, size});
  return copy;
}

buffer buffer_for_cuda(const context& device, int card, std::size_t element_bytes,
                       std::size_t size) {
  return size >= cuda_buffer::granule / element_bytes && shares(device, card)
             ? shared_buffer(device, element_bytes, size)
             : buffer(device, element_bytes, size);
}

cuda_loan lend_to_cuda(const raw_column& elements, int card) {
  const buffer& whole = *elements.device;
  const std::size_t bytes = elements.size * whole.element_bytes();
  free_dropped(whole.owner());
  if (!shares(whole.owner(), card)) {
    const auto on_host = std::make_unique_for_overwrite<std::byte[]>(bytes);
    whole.copy_out(elements.first, elements.size, on_host.get());
    const auto copy = std::make_shared<cuda::memory>(card, on_host.get(), bytes);
    return {copy->start(), copy};
  }
  shared_block storage = whole.memory()->storage();
  if (!storage->with_cuda || elements.first != 0) {
    buffer copy = shared_buffer(whole.owner(), whole.element_bytes(), elements.size);
    copy.copy_in(0, elements);
    storage = copy.memory()->storage();
  }
  storage->with_cuda->leave_to_cuda();
  return {storage->with_cuda->memory().start(), storage};
}

void free_dropped(const context& device) {
  pool_of(device).free_surplus();
  cuda::free_dropped();
}

}  // namespace copse::detail
