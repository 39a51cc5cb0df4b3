// The calls that make and build programs.

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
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

/// Renamed into place, since the tests of several processes build the same programs.
void save_source(const std::string& source) {
  if (const char* folder = std::getenv("COPSE_TEST_SOURCES")) {
    const auto path =
        std::filesystem::path(folder) / std::to_string(std::hash<std::string>{}(source));
    const std::string draft = path.string() + "." + std::to_string(syscall(SYS_gettid));
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    std::ofstream(draft) << source;
    std::filesystem::rename(draft, path.string() + ".cl", ignored);
  }
}

constexpr std::array banned_features{"cl_khr_fp64", "__opencl_c_fp64", "cl_khr_int64_base_atomics",
                                     "cl_khr_int64_extended_atomics"};
constexpr std::array banned_names{"double",  "double2",  "double3",     "double4",
                                  "double8", "double16", "atomic_long", "atomic_ulong"};
// A macro cannot ban these functions, since NVIDIA's 32-bit ones are macros for them.
constexpr std::string_view banned_prefix = "atom_";

/// Any other source is left as it is, so that the driver's cache serves all poses.
bool needs_ban(const std::string& source) {
  const auto mentions = [&](std::string_view word) {
    for (auto at = source.find(word); at != std::string::npos; at = source.find(word, at + 1)) {
      const auto next = static_cast<unsigned char>(source[at + word.size()]);
      if (std::isalnum(next) == 0 && next != '_') {
        return true;
      }
    }
    return false;
  };
  return current_pose().few_features && (std::ranges::any_of(banned_features, mentions) ||
                                         std::ranges::any_of(banned_names, mentions) ||
                                         source.find(banned_prefix) != std::string::npos);
}

/// Lines that take 64-bit atomics and `double` from the source after them.
std::string feature_ban() {
  std::string lines;
  for (const char* feature : banned_features) {
    lines.append("#undef ").append(feature).append("\n");
  }
  for (const char* name : banned_names) {
    lines.append("#undef ").append(name).append("\n#define ").append(name);
    lines.append(" this_device_has_no_").append(name).append("\n");
  }
  return lines + "#line 1\n";
}

bool has_ban(cl_program program) {
  size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0');
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  return source.starts_with(feature_ban());
}

/// NVIDIA's compiler ignores `#line`, so its log counts the lines of the ban too.
void discount_ban(char* log) {
  constexpr std::string_view mark = "<kernel>:";
  const auto added = std::ranges::count(feature_ban(), '\n');
  for (char* at = std::strstr(log, mark.data()); at != nullptr; at = std::strstr(at, mark.data())) {
    at += mark.size();
    char* end = nullptr;
    if (const long line = std::strtol(at, &end, 10); line > added) {
      std::memmove(std::ranges::copy(std::to_string(line - added), at).out, end,
                   std::strlen(end) + 1);
    }
  }
}

}  // namespace

scoped_program_reuse::scoped_program_reuse() { the<reused_programs>().enabled = true; }
scoped_program_reuse::~scoped_program_reuse() { the<reused_programs>().enabled = false; }

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* status) {
  std::string source = joined(count, texts, lengths);
  save_source(source);
  if (needs_ban(source)) {
    for (auto at = source.rfind(banned_prefix); at != std::string::npos;
         at = source.rfind(banned_prefix, at)) {
      source.insert(at, "this_device_has_no_");
    }
    source.insert(0, feature_ban());
  }
  const auto create = [&] {
    const char* text = source.c_str();
    const size_t length = source.size();
    return REAL(clCreateProgramWithSource)(context, 1, &text, &length, status);
  };
  auto& reused = the<reused_programs>();
  const std::lock_guard lock(reused.mutex);
  if (!reused.enabled) {
    return made(create(), "a program");
  }
  cl_program& program = reused.by_source[{context, source}];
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

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t size, void* value, size_t* size_out) {
  const cl_int status = REAL(clGetProgramBuildInfo)(program, device, name, size, value, size_out);
  if (status == CL_SUCCESS && name == CL_PROGRAM_BUILD_LOG && value != nullptr && size != 0 &&
      has_ban(program)) {
    discount_ban(static_cast<char*>(value));
  }
  return status;
}
