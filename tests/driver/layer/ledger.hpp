#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "breaches.hpp"
#include "driver/strict_driver.hpp"
#include "moment.hpp"
#include "svm_allocation.hpp"

namespace copse::test::strict {

struct pointer_argument {
  const void* address = nullptr;
  /// Both are false if the program has no argument info.
  bool writable = false;
  bool read_only_struct = false;
};

/// An OpenCL object of any kind.
struct driver_object {
  const char* kind = "";
  std::size_t references = 0;

  // Of a buffer on the device.
  cl_context context = nullptr;
  std::size_t bytes = 0;

  // Of a queue, its commands so far; of an event, those that end no later than it does.
  moment commands{};
  bool failed = false;

  // Of a kernel.
  std::map<cl_uint, pointer_argument> pointers{};
  std::vector<const void*> declared{};
};

/// All that the layer knows of the process's use of the driver.
class ledger {
 public:
  using allocation_ptr = std::shared_ptr<svm_allocation>;

  driver_object& retain(const void* handle, const char* kind);
  /// Gives false, after reporting it, if the process holds no reference.
  bool release(const void* handle, const char* call);
  /// A blank object if the process holds no reference, in which case the driver will object.
  driver_object& object(const void* handle);

  void add(svm_allocation allocation);
  void remove(const svm_allocation& allocation);
  /// Null for host memory.
  [[nodiscard]] allocation_ptr holding(const void* address) const;
  /// Sets `links` from the bytes that the host writes to an allocation.
  void find_links(svm_allocation& allocation, std::span<const std::byte> written) const;

  [[nodiscard]] std::uint64_t next_command() { return ++commands_; }
  /// The commands that the host has seen end.
  [[nodiscard]] const moment& ended() const { return ended_; }
  void see_end_of(const moment& commands);
  /// Poisons a mapped range just before the host learns that the map has ended.
  void poison_after(const moment& map, std::span<std::byte> range);
  void cancel_poison(const void* start) { to_poison_.erase(start); }
  /// Stops watching for host writes until the work on the allocation is seen to end.
  void unsettle(const allocation_ptr& allocation);

  [[nodiscard]] holdings total() const;
  [[nodiscard]] std::uint64_t bytes_of(cl_context context) const;
  void report_leaks() const;

  /// By the name of the kernel.
  std::map<std::string, std::size_t> launches;
  std::size_t longest_range = 0;
  map_counts maps;

 private:
  std::map<const void*, driver_object> objects_;
  driver_object blank_;
  std::map<std::uintptr_t, allocation_ptr> allocations_;
  std::vector<allocation_ptr> unsettled_;
  std::map<const void*, std::pair<moment, std::span<std::byte>>> to_poison_;
  std::uint64_t commands_ = 0;
  moment ended_;
};

/// The ledger, locked while this lives.
class open_ledger : public std::unique_lock<std::mutex> {
 public:
  open_ledger() : unique_lock(the<guarded>().mutex) {}
  ledger* operator->() const { return &**this; }
  ledger& operator*() const { return the<guarded>().content; }

 private:
  struct guarded {
    std::mutex mutex;
    ledger content;
  };
};

/// Counts a new reference, unless the handle is null.
template <class Handle>
Handle made(Handle handle, const char* kind) {
  if (handle != nullptr) {
    open_ledger()->retain(handle, kind);
  }
  return handle;
}

}  // namespace copse::test::strict
