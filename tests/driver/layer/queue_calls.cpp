// The calls that wait, and those that enqueue without touching SVM. They matter for the order of
// commands, for the events that they make, and as places for faults.

#include "command.hpp"
#include "faults.hpp"
#include "real_driver.hpp"

using namespace copse::test::strict;

cl_int clFlush(cl_command_queue queue) {
  return strikes(fault::flush) ? CL_OUT_OF_RESOURCES : REAL(clFlush)(queue);
}

cl_int clFinish(cl_command_queue queue) {
  const moment commands = open_ledger()->object(queue).commands;
  const cl_int status = REAL(clFinish)(queue);
  open_ledger()->see_end_of(commands);
  return status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  cl_int status = REAL(clWaitForEvents)(count, events);
  if (status != CL_SUCCESS && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    return status;
  }
  const open_ledger books;
  for (cl_event event : std::span(events, count)) {
    const driver_object& waited = books->object(event);
    books->see_end_of(waited.commands);
    if (waited.failed) {
      status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
  }
  return status;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t size, void* value,
                      size_t* size_out) {
  const cl_int status = REAL(clGetEventInfo)(event, name, size, value, size_out);
  auto* progress = static_cast<cl_int*>(value);
  if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && progress != nullptr &&
      *progress <= CL_COMPLETE) {
    const open_ledger books;
    const driver_object& asked = books->object(event);
    books->see_end_of(asked.commands);
    if (asked.failed) {
      *progress = CL_OUT_OF_RESOURCES;
    }
  }
  return status;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waits,
                                   cl_event* event) {
  return submit({__func__, queue, count, waits, event},
                [&] { return REAL(clEnqueueMarkerWithWaitList)(queue, count, waits, event); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waits,
                                    cl_event* event) {
  return submit({__func__, queue, count, waits, event},
                [&] { return REAL(clEnqueueBarrierWithWaitList)(queue, count, waits, event); });
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* target, cl_uint count, const cl_event* waits,
                           cl_event* event) {
  return submit({__func__, queue, count, waits, event, blocking}, [&] {
    return REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, size, target, count, waits,
                                     event);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void* source, cl_uint count, const cl_event* waits,
                            cl_event* event) {
  return submit({__func__, queue, count, waits, event, blocking}, [&] {
    return REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, size, source, count, waits,
                                      event);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t from,
                           size_t to, size_t size, cl_uint count, const cl_event* waits,
                           cl_event* event) {
  return submit({__func__, queue, count, waits, event}, [&] {
    return REAL(clEnqueueCopyBuffer)(queue, source, target, from, to, size, count, waits, event);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint count,
                           const cl_event* waits, cl_event* event) {
  return submit({__func__, queue, count, waits, event}, [&] {
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, count,
                                     waits, event);
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint count,
                         const cl_event* waits, cl_event* event, cl_int* status_out) {
  void* mapped = nullptr;
  const cl_int status = submit({__func__, queue, count, waits, event, blocking, fault::map}, [&] {
    cl_int real_status = CL_SUCCESS;
    mapped = REAL(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, size, count, waits,
                                      event, &real_status);
    return real_status;
  });
  if (status_out != nullptr) {
    *status_out = status;
  }
  return mapped;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* mapped, cl_uint count,
                               const cl_event* waits, cl_event* event) {
  return submit({__func__, queue, count, waits, event}, [&] {
    return REAL(clEnqueueUnmapMemObject)(queue, buffer, mapped, count, waits, event);
  });
}
