// The calls that make, retain and release OpenCL objects and SVM.

#include <algorithm>
#include <vector>

#include "faults.hpp"
#include "ledger.hpp"
#include "real_driver.hpp"

using namespace copse::test::strict;

namespace {

bool has_room(cl_context context, size_t bytes) {
  const pose lesser = current_pose();
  return bytes <= lesser.max_allocation &&
         (lesser.memory == pose::unlimited ||
          open_ledger()->bytes_of(context) + bytes <= lesser.memory);
}

bool offers(cl_svm_mem_flags flags) {
  const pose lesser = current_pose();
  return !lesser.no_svm && !(lesser.discrete && (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0);
}

void check_free(const ledger& books, svm_allocation* freed, const void* address) {
  if (freed == nullptr || freed->bytes.data() != address) {
    throw breach{"the pointer is not the start of an SVM allocation"};
  }
  if (!std::ranges::all_of(freed->maps, &mapped_range::stuck)) {
    throw breach{freed->name() + " is still mapped"};
  }
  if (freed->calls_under_way != 0 || !freed->used.within(books.ended())) {
    throw breach{freed->name() + " has work in flight"};
  }
  freed->audit("clSVMFree");
}

}  // namespace

// Only on a CPU is it safe to look at SVM that is not mapped.
bool copse::test::strict::sees_host_writes(cl_context context) {
  cl_device_id device = nullptr;
  cl_device_type type = 0;
  // This fails for a context of several devices.
  if (clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, nullptr) ==
      CL_SUCCESS) {
    REAL(clGetDeviceInfo)(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
  }
  return (type & CL_DEVICE_TYPE_CPU) != 0;
}

void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  if (strikes(fault::allocation) || !offers(flags) || !has_room(context, size)) {
    return nullptr;
  }
  void* start = REAL(clSVMAlloc)(context, flags, size, alignment);
  if (start != nullptr) {
    svm_allocation fresh{{static_cast<std::byte*>(start), size}, context};
    if ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) == 0 && sees_host_writes(context)) {
      poison(fresh.bytes);
      fresh.expected.resize(std::min(size, inspected_bytes));
      fresh.expect_all();
    }
    open_ledger()->add(std::move(fresh));
  }
  return start;
}

void clSVMFree(cl_context context, void* address) {
  if (address != nullptr) {
    const open_ledger books;
    const auto freed = books->holding(address);
    try {
      check_free(*books, freed.get(), address);
    } catch (const breach& found) {
      report("clSVMFree", found.what);
      return;
    }
    books->remove(*freed);
  }
  REAL(clSVMFree)(context, address);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  const bool on_device = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) == 0;
  const bool too_large = size > current_pose().max_allocation;
  if (strikes(fault::allocation) || too_large || (on_device && !has_room(context, size))) {
    if (status != nullptr) {
      *status = too_large ? CL_INVALID_BUFFER_SIZE : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    return nullptr;
  }
  cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, host, status);
  if (buffer != nullptr) {
    const open_ledger books;
    driver_object& entry = books->retain(buffer, "a buffer");
    entry.context = context;
    entry.bytes = on_device ? size : 0;
  }
  return buffer;
}

cl_mem clCreateSubBuffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* region, cl_int* status) {
  return made(REAL(clCreateSubBuffer)(whole, flags, type, region, status), "a buffer");
}

using context_callback = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices, context_callback notify, void* data,
                           cl_int* status) {
  return made(REAL(clCreateContext)(properties, count, devices, notify, data, status), "a context");
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                   context_callback notify, void* data, cl_int* status) {
  return made(REAL(clCreateContextFromType)(properties, type, notify, data, status), "a context");
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  return made(REAL(clCreateCommandQueue)(context, device, properties, status), "a queue");
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties,
                                                    cl_int* status) {
  return made(REAL(clCreateCommandQueueWithProperties)(context, device, properties, status),
              "a queue");
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return made(REAL(clCreateKernel)(program, name, status), "a kernel");
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel* kernels,
                                cl_uint* count_out) {
  cl_uint count = 0;
  const cl_int status = REAL(clCreateKernelsInProgram)(program, room, kernels, &count);
  for (cl_uint i = 0; status == CL_SUCCESS && kernels != nullptr && i < count; ++i) {
    made(kernels[i], "a kernel");
  }
  if (count_out != nullptr) {
    *count_out = count;
  }
  return status;
}

cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return made(REAL(clCreateUserEvent)(context, status), "an event");
}

// The ledger forgets an object before the driver does, which may then use its address again.
#define COUNT_REFERENCES(Name, Handle, kind)                                 \
  cl_int clRetain##Name(Handle handle) {                                     \
    const cl_int status = REAL(clRetain##Name)(handle);                      \
    made(status == CL_SUCCESS ? handle : nullptr, kind);                     \
    return status;                                                           \
  }                                                                          \
  cl_int clRelease##Name(Handle handle) {                                    \
    const bool was_held = open_ledger()->release(handle, "clRelease" #Name); \
    return was_held ? REAL(clRelease##Name)(handle) : CL_INVALID_OPERATION;  \
  }

COUNT_REFERENCES(Context, cl_context, "a context")
COUNT_REFERENCES(CommandQueue, cl_command_queue, "a queue")
COUNT_REFERENCES(MemObject, cl_mem, "a buffer")
COUNT_REFERENCES(Program, cl_program, "a program")
COUNT_REFERENCES(Kernel, cl_kernel, "a kernel")
COUNT_REFERENCES(Event, cl_event, "an event")
