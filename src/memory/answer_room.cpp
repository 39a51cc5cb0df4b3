#include "memory/answer_room.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include <fmt/core.h>

#include <copse/detail/planned_copies.hpp>
#include <copse/error.hpp>

#include "memory/host_room.hpp"
#include "memory/pool.hpp"
#include "memory/result_pages.hpp"

namespace copse::detail {
namespace {

// Less than this is filled in about the time that it takes to ask Linux.
constexpr double least_checked_bytes = 16 << 20;
// A reading of the host's room serves this long, for sizes up to this share of it.
constexpr std::chrono::milliseconds reading_lifetime{250};
constexpr double share_of_reading = 1.0 / 16;

thread_local planned_copies::bytes_each planned{};

std::string decimal_size(double bytes) {
  return bytes >= 1e9 ? fmt::format("{:.1f} GB", bytes / 1e9)
                      : fmt::format("{:.0f} MB", bytes / 1e6);
}

/// `host_room()`, or an earlier reading of it if that is far above `bytes`.
double recent_host_room(double bytes) {
  using clock = std::chrono::steady_clock;
  static std::atomic<clock::time_point> read_at{};
  static std::atomic<double> reading = 0;
  if (bytes > reading * share_of_reading || clock::now() - read_at.load() > reading_lifetime) {
    reading = static_cast<double>(host_room());
    read_at = clock::now();
  }
  return reading;
}

/// The host's room, if it is less than `bytes`.
std::optional<double> room_short_of(const context& device, double bytes, bool is_allocated) {
  if (bytes < least_checked_bytes) {
    return std::nullopt;
  }
  const auto measure = [&] {
    return std::min(recent_host_room(bytes),
                    static_cast<double>(is_allocated ? unlimited_room : address_room()));
  };
  if (bytes <= measure()) {
    return std::nullopt;
  }
  // Blocks that only wait for reuse must not be what an answer is refused for.
  pool_of(device).free_idle();
  free_idle_result_pages();
  const double room = measure();
  return bytes > room ? std::optional(room) : std::nullopt;
}

}  // namespace

planned_copies::planned_copies(bytes_each copies) noexcept
    : outer_(std::exchange(planned, copies)) {}

planned_copies::~planned_copies() { planned = outer_; }

void require_answer_room(const context& device, std::uint64_t count, std::size_t bytes_each) {
  const device_info& info = device.device();
  const std::size_t on_device = bytes_each + planned.on_device;
  const std::size_t on_host = planned.on_host + (info.shares_host_memory ? on_device : 0);
  const auto total = [&](std::size_t each) {
    return static_cast<double>(count) * static_cast<double>(each);
  };
  if (const std::optional<double> room = room_short_of(device, total(on_host), false)) {
    throw out_of_memory(fmt::format(
        "at {} bytes each, they need {} of the host's memory, but this process can get only {}; "
        "take fewer rows at a time",
        on_host, decimal_size(total(on_host)), decimal_size(*room)));
  }
  if (total(on_device) > static_cast<double>(info.memory)) {
    throw out_of_memory(fmt::format(
        "at {} bytes each, they need {}, but {} has {} in all; take fewer rows at a time",
        on_device, decimal_size(total(on_device)), info.name,
        decimal_size(static_cast<double>(info.memory))));
  }
}

void require_host_room(const context& device, std::uint64_t bytes) {
  if (const std::optional<double> room = room_short_of(device, static_cast<double>(bytes), true)) {
    throw out_of_memory(fmt::format(
        "the result needs {} of the host's memory, but this process can get only {}; take fewer "
        "rows at a time",
        decimal_size(static_cast<double>(bytes)), decimal_size(*room)));
  }
}

}  // namespace copse::detail
