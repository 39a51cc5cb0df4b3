#include "command.hpp"

#include "faults.hpp"

namespace copse::test::strict {
namespace {

bool writes(effect kind) { return kind == effect::device_write || kind == effect::host_write; }
bool on_device(effect kind) { return kind != effect::host_read && kind != effect::host_write; }

void check(const use& each, const moment& earlier, const moment& ended) {
  const svm_allocation& memory = *each.allocation;
  if (on_device(each.kind) && memory.write_mapped()) {
    throw breach{"the device uses " + memory.name() + " under a write map"};
  }
  if (each.kind == effect::device_write && !memory.maps.empty()) {
    throw breach{"the device writes to " + memory.name() + " under a read map"};
  }
  if (!(writes(each.kind) ? memory.used : memory.written).within(earlier, ended)) {
    throw breach{"nothing orders this after another queue's work on " + memory.name()};
  }
}

void begin(ledger& books, const use& each, const char* call) {
  svm_allocation& memory = *each.allocation;
  memory.audit(call);
  ++memory.calls_under_way;
  // Under a map nothing may write to it, so the watch goes on.
  if ((each.kind == effect::device_write || each.kind == effect::kernel_access) &&
      memory.maps.empty()) {
    books.unsettle(each.allocation);
  }
}

void record(const use& each, const moment& commands) {
  each.allocation->used.include(commands);
  if (writes(each.kind)) {
    each.allocation->written.include(commands);
  }
  if (each.kind == effect::device_write) {
    each.allocation->links.clear();
  }
}

}  // namespace

cl_int submit(const command& work, const std::function<cl_int()>& enqueue) {
  open_ledger books;
  moment commands = books->object(work.queue).commands;
  for (cl_uint i = 0; work.waits != nullptr && i < work.wait_count; ++i) {
    commands.include(books->object(work.waits[i]).commands);
  }

  std::vector<use> uses;
  try {
    if (work.uses) {
      uses = work.uses(*books);
    }
    for (const use& each : uses) {
      check(each, commands, books->ended());
    }
  } catch (const breach& found) {
    report(work.call, found.what);
    return CL_INVALID_OPERATION;
  }
  if (strikes(work.fails_as)) {
    if (work.on_fault) {
      work.on_fault(*books);
    }
    return CL_OUT_OF_RESOURCES;
  }

  for (const use& each : uses) {
    begin(*books, each, work.call);
  }
  // The lock keeps the ledger's order of commands the same as the queue's. A blocking command has
  // ended when it returns, so it needs no place in that order.
  const bool blocking = work.blocking != CL_FALSE;
  if (blocking) {
    books.unlock();
  }
  const cl_int status = enqueue();
  if (blocking) {
    books.lock();
  }
  for (const use& each : uses) {
    --each.allocation->calls_under_way;
  }
  if (status != CL_SUCCESS) {
    return status;
  }

  if (blocking) {
    books->see_end_of(commands);
  } else {
    commands.include(work.queue, books->next_command());
    books->object(work.queue).commands = commands;
  }
  for (const use& each : uses) {
    record(each, commands);
  }
  if (work.event != nullptr) {
    books->retain(*work.event, "an event").commands = commands;
  }
  if (work.on_success) {
    work.on_success(*books);
  }
  return status;
}

}  // namespace copse::test::strict
