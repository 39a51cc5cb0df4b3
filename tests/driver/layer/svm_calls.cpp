// The calls that map, copy and fill SVM.

#include <algorithm>

#include "command.hpp"
#include "real_driver.hpp"

using namespace copse::test::strict;

namespace {

ledger::allocation_ptr holder_of(const ledger& books, const void* start, size_t size) {
  auto holder = books.holding(start);
  if (!holder) {
    throw breach{"the pointer is not SVM"};
  }
  const auto offset =
      static_cast<size_t>(static_cast<const std::byte*>(start) - holder->bytes.data());
  if (size == 0) {
    throw breach{"the range is empty"};
  }
  if (size > holder->bytes.size() - offset) {
    throw breach{"the range runs past the end of " + holder->name()};
  }
  return holder;
}

const std::byte* start_of(const mapped_range& range) { return range.bytes.data(); }

bool overlap(std::span<std::byte> one, std::span<std::byte> other) {
  return one.data() < other.data() + other.size() && other.data() < one.data() + one.size();
}

effect effect_of(const mapped_range& range) {
  return range.writable ? effect::host_write : effect::host_read;
}

}  // namespace

map_counts copse::test::strict::svm_maps() { return open_ledger()->maps; }

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* start,
                       size_t size, cl_uint count, const cl_event* waits, cl_event* event) {
  const mapped_range range{{static_cast<std::byte*>(start), size}, flags != CL_MAP_READ};
  ledger::allocation_ptr holder;
  command work{"clEnqueueSVMMap", queue, count, waits, event, blocking, fault::map};
  work.uses = [&](ledger& books) {
    holder = holder_of(books, start, size);
    for (const mapped_range& other : holder->maps) {
      if (overlap(range.bytes, other.bytes)) {
        throw breach{"the range overlaps another map of " + holder->name()};
      }
    }
    return std::vector<use>{{holder, effect_of(range)}};
  };
  work.on_success = [&](ledger& books) {
    ++books.maps.made;
    ++books.maps.open;
    holder->maps.insert(std::ranges::upper_bound(holder->maps, start_of(range), {}, start_of),
                        range);
    if (flags == CL_MAP_WRITE_INVALIDATE_REGION) {
      books.poison_after(holder->written, range.bytes);
    }
  };
  const pose lesser = current_pose();
  const bool only_from_start = lesser.amd && !lesser.nvidia;
  return submit(work, [&] {
    if (only_from_start && start != holder->bytes.data()) {
      return CL_OUT_OF_RESOURCES;
    }
    return REAL(clEnqueueSVMMap)(queue, blocking, flags, start, size, count, waits, event);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* start, cl_uint count, const cl_event* waits,
                         cl_event* event) {
  ledger::allocation_ptr holder;
  std::vector<mapped_range>::iterator range;
  command work{"clEnqueueSVMUnmap", queue, count, waits, event};
  work.uses = [&](ledger& books) {
    holder = holder_of(books, start, 1);
    range = std::ranges::find(holder->maps, static_cast<const std::byte*>(start), start_of);
    if (range == holder->maps.end()) {
      throw breach{"no map of " + holder->name() + " starts at the pointer"};
    }
    if (range->writable) {
      books.cancel_poison(start);
      holder->expect(range->bytes);
      books.find_links(*holder, range->bytes);
    }
    return std::vector<use>{{holder, effect_of(*range)}};
  };
  work.on_success = [&](ledger& books) {
    --books.maps.open;
    holder->maps.erase(range);
  };
  work.on_fault = [&](ledger&) { range->stuck = true; };
  return submit(work, [&] { return REAL(clEnqueueSVMUnmap)(queue, start, count, waits, event); });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* target,
                          const void* source, size_t size, cl_uint count, const cl_event* waits,
                          cl_event* event) {
  ledger::allocation_ptr to;
  ledger::allocation_ptr from;
  command work{"clEnqueueSVMMemcpy", queue, count, waits, event, blocking};
  work.uses = [&](ledger& books) {
    std::vector<use> uses;
    if (books.holding(target)) {
      to = holder_of(books, target, size);
      uses.push_back({to, effect::device_write});
    }
    if (books.holding(source)) {
      from = holder_of(books, source, size);
      uses.push_back({from, effect::device_read});
    }
    return uses;
  };
  work.on_success = [&](ledger& books) {
    if (to && !from) {
      books.find_links(*to, {static_cast<const std::byte*>(source), size});
    }
  };
  return submit(work, [&] {
    return REAL(clEnqueueSVMMemcpy)(queue, blocking, target, source, size, count, waits, event);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* start, const void* pattern,
                           size_t pattern_size, size_t size, cl_uint count, const cl_event* waits,
                           cl_event* event) {
  command work{"clEnqueueSVMMemFill", queue, count, waits, event};
  work.uses = [&](ledger& books) {
    return std::vector<use>{{holder_of(books, start, size), effect::device_write}};
  };
  return submit(work, [&] {
    return REAL(clEnqueueSVMMemFill)(queue, start, pattern, pattern_size, size, count, waits,
                                     event);
  });
}
