// The calls that make and build programs.

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "faults.hpp"
#include "ledger.hpp"
#include "real_driver.hpp"

using namespace copse::test::strict;

namespace {

struct reused_programs {
  std::mutex mutex;
  std::atomic<bool> enabled = false;
  /// Each keeps a reference for good, which the ledger does not count.
  std::map<std::pair<cl_context, std::string>, cl_program> by_source;
  std::set<cl_program> built;
};

std::string joined(cl_uint count, const char** texts, const size_t* lengths) {
  std::string whole;
  for (cl_uint i = 0; i < count; ++i) {
    whole += lengths != nullptr && lengths[i] != 0 ? std::string(texts[i], lengths[i]) : texts[i];
  }
  return whole;
}

}  // namespace

scoped_program_reuse::scoped_program_reuse() { the<reused_programs>().enabled = true; }
scoped_program_reuse::~scoped_program_reuse() { the<reused_programs>().enabled = false; }

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* status) {
  const auto create = [&] {
    return REAL(clCreateProgramWithSource)(context, count, texts, lengths, status);
  };
  auto& reused = the<reused_programs>();
  const std::lock_guard lock(reused.mutex);
  if (!reused.enabled) {
    return made(create(), "a program");
  }
  cl_program& program = reused.by_source[{context, joined(count, texts, lengths)}];
  if (program == nullptr) {
    program = create();
  }
  const cl_int retained = clRetainProgram(program);
  if (status != nullptr) {
    *status = retained;
  }
  return program;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* status) {
  return made(
      REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries, statuses, status),
      "a program");
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                      void* data) {
  if (strikes(fault::build)) {
    return CL_OUT_OF_RESOURCES;
  }
  auto& reused = the<reused_programs>();
  std::unique_lock lock(reused.mutex);
  if (reused.built.contains(program)) {
    return CL_SUCCESS;
  }
  lock.unlock();
  const cl_int status = REAL(clBuildProgram)(program, count, devices, options, notify, data);
  lock.lock();
  const auto is_this = [&](const auto& entry) { return entry.second == program; };
  if (status == CL_SUCCESS && std::ranges::any_of(reused.by_source, is_this)) {
    reused.built.insert(program);
  }
  return status;
}
