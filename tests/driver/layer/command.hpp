#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "ledger.hpp"

namespace copse::test::strict {

/// What a command does to an allocation.
enum class effect {
  device_read,
  /// A kernel that is not known to write to it, but might through a pointer or a cast.
  kernel_access,
  device_write,
  /// The map or unmap of a range for the host.
  host_read,
  host_write,
};

struct use {
  ledger::allocation_ptr allocation;
  effect kind;
};

/// One call that enqueues. The functions may be empty, and run with the ledger locked.
struct command {
  const char* call;
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event* waits;
  cl_event* event;
  cl_bool blocking = CL_FALSE;
  fault fails_as = fault::enqueue;

  /// May throw `breach`.
  std::function<std::vector<use>(ledger&)> uses{};
  std::function<void(ledger&)> on_success{};
  std::function<void(ledger&)> on_fault{};
};

/// Checks a command, passes it on through `enqueue` and records it.
cl_int submit(const command& work, const std::function<cl_int()>& enqueue);

}  // namespace copse::test::strict
