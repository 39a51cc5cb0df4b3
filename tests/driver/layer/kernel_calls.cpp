// The calls that set a kernel's arguments and launch it.

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <set>
#include <string_view>
#include <utility>

#include "command.hpp"
#include "faults.hpp"
#include "real_driver.hpp"

using namespace copse::test::strict;

namespace {

std::string name_of(cl_kernel kernel) {
  std::array<char, 256> name{};
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size() - 1, name.data(), nullptr);
  return name.data();
}

std::string title_of(cl_kernel kernel) { return "kernel '" + name_of(kernel) + "'"; }

bool points_to_numbers(std::string_view type) {
  // A driver names a typedef as it is written, so the library's are here too. It takes columns of
  // any type as `void`, and the padding of a pair may hold half of an old address.
  constexpr auto numbers = std::to_array<std::string_view>(
      {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float",
       "double", "unsigned", "copse_row", "copse_u", "copse_word_", "flag", "unit", "void"});
  return std::ranges::count(numbers, type.substr(0, type.find_first_of("0123456789* "))) != 0;
}

pointer_argument describe(cl_kernel kernel, cl_uint index, const void* address) {
  cl_kernel_arg_type_qualifier qualifiers = 0;
  cl_kernel_arg_address_qualifier space = 0;
  std::array<char, 256> type{};
  const auto ask = [&](cl_kernel_arg_info name, auto& value) {
    return clGetKernelArgInfo(kernel, index, name, sizeof value, &value, nullptr) == CL_SUCCESS;
  };
  if (!ask(CL_KERNEL_ARG_TYPE_QUALIFIER, qualifiers) ||
      !ask(CL_KERNEL_ARG_ADDRESS_QUALIFIER, space) || !ask(CL_KERNEL_ARG_TYPE_NAME, type)) {
    return {address};
  }
  const bool read_only =
      (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
  return {address, !read_only, read_only && !points_to_numbers(type.data())};
}

// Pointers are followed only from what the kernel is sure to find initialised: the declared
// allocations and the structs that it only reads. An output may still hold stale pointers.
std::vector<use> uses_of(ledger& books, cl_kernel kernel) {
  const driver_object& state = books.object(kernel);
  std::vector<use> uses;
  std::vector<const svm_allocation*> followed;
  std::set<const svm_allocation*> known;
  const auto add = [&](const void* address, effect kind, bool follow, const std::string& role) {
    const auto holder = books.holding(address);
    if (!holder) {
      throw breach{role + " is not SVM"};
    }
    uses.push_back({holder, kind});
    known.insert(holder.get());
    if (follow) {
      followed.push_back(holder.get());
    }
  };
  for (const auto& [index, argument] : state.pointers) {
    add(argument.address, argument.writable ? effect::device_write : effect::kernel_access,
        argument.read_only_struct, "argument " + std::to_string(index));
  }
  for (const void* address : state.declared) {
    // An argument that is declared too is followed only as far as its parameter allows.
    add(address, effect::kernel_access, !known.contains(books.holding(address).get()),
        "a declared pointer");
  }

  for (const svm_allocation* holder : followed) {
    for (const auto& link : holder->links) {
      if (const auto target = link.lock(); target && !known.contains(target.get())) {
        throw breach{"it can reach " + target->name() +
                     " that was not declared with CL_KERNEL_EXEC_INFO_SVM_PTRS"};
      }
    }
  }
  return uses;
}

cl_int check_posed_limits(cl_kernel kernel, cl_uint dimensions, const size_t* global,
                          const size_t* local) {
  const pose lesser = current_pose();
  const size_t longest = *std::max_element(global, global + dimensions);
  {
    const open_ledger books;
    books->longest_range = std::max(books->longest_range, longest);
  }
  if (longest > lesser.global_size) {
    return CL_INVALID_GLOBAL_WORK_SIZE;
  }
  if (local != nullptr && std::accumulate(local, local + dimensions, size_t{1},
                                          std::multiplies<>()) > lesser.work_group_size) {
    return CL_INVALID_WORK_GROUP_SIZE;
  }
  cl_ulong needed = 0;
  if (lesser.local_memory != pose::unlimited) {
    clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof needed, &needed,
                             nullptr);
  }
  return needed > lesser.local_memory ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

}  // namespace

std::size_t copse::test::strict::launches_of(const std::string& kernel) {
  return open_ledger()->launches[kernel];
}

std::size_t copse::test::strict::take_longest_range() {
  return std::exchange(open_ledger()->longest_range, 0);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const cl_int status = REAL(clSetKernelArg)(kernel, index, size, value);
  if (status == CL_SUCCESS) {
    open_ledger()->object(kernel).pointers.erase(index);
  }
  return status;
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* address) {
  if (address != nullptr && !open_ledger()->holding(address)) {
    report("clSetKernelArgSVMPointer",
           "argument " + std::to_string(index) + " of " + title_of(kernel) + " is not SVM");
    return CL_INVALID_ARG_VALUE;
  }
  const cl_int status = REAL(clSetKernelArgSVMPointer)(kernel, index, address);
  if (status == CL_SUCCESS && address == nullptr) {
    open_ledger()->object(kernel).pointers.erase(index);
  } else if (status == CL_SUCCESS) {
    const pointer_argument argument = describe(kernel, index, address);
    open_ledger()->object(kernel).pointers[index] = argument;
  }
  return status;
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                           const void* value) {
  const cl_int status = REAL(clSetKernelExecInfo)(kernel, name, size, value);
  if (status == CL_SUCCESS && name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
    const auto* first = static_cast<const void* const*>(value);
    open_ledger()->object(kernel).declared.assign(first, first + size / sizeof(void*));
  }
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* waits, cl_event* event) {
  if (const cl_int status = check_posed_limits(kernel, dimensions, global, local);
      status != CL_SUCCESS) {
    return status;
  }
  const std::string call = "clEnqueueNDRangeKernel of " + title_of(kernel);
  kernel_fate fate = kernel_fate::runs;
  command work{call.c_str(), queue, count, waits, event};
  work.uses = [&](ledger& books) { return uses_of(books, kernel); };
  work.on_success = [&](ledger& books) {
    ++books.launches[name_of(kernel)];
    if (event != nullptr) {
      books.object(*event).failed = fate == kernel_fate::fails;
    }
  };
  return submit(work, [&] {
    fate = fate_of_kernel_on(queue);
    return fate == kernel_fate::runs
               ? REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local,
                                              count, waits, event)
               : REAL(clEnqueueMarkerWithWaitList)(queue, count, waits, event);
  });
}
