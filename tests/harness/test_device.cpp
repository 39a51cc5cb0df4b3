#include "harness/test_device.hpp"

#include <mutex>
#include <optional>

#include "memory/pool.hpp"

namespace copse::test {
namespace {

std::mutex shared_device_mutex;
std::optional<context> shared_device;

}  // namespace

const context& test_device() {
  const std::lock_guard lock(shared_device_mutex);
  if (!shared_device) {
    shared_device.emplace();
  }
  return *shared_device;
}

void empty_test_device_pool() {
  const std::lock_guard lock(shared_device_mutex);
  if (shared_device) {
    detail::pool_of(*shared_device).free_idle();
  }
}

void release_test_device() {
  const std::lock_guard lock(shared_device_mutex);
  shared_device.reset();
}

}  // namespace copse::test
