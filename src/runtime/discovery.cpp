#include "runtime/discovery.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "runtime/clhpp.hpp"
#include "runtime/driver_library.hpp"
#include "runtime/driver_search.hpp"
#include "runtime/fork_guard.hpp"
#include "runtime/signal_shelter.hpp"
#include "runtime/status.hpp"
#include "runtime/vendor.hpp"

namespace copse {
namespace detail {
namespace {

/// A driver starts up when it is first asked for its devices. PoCL lets a second thread in before
/// it is ready, which then finds no device, or crashes.
std::mutex discovery_mutex;

/// Under `discovery_mutex`. It is never destroyed, since a thread may list devices during the exit.
struct search_state {
  std::vector<std::string> prefixes;
  std::optional<std::vector<opened_driver>> drivers;
};

search_state& search() {
  static auto& state = *new search_state();
  return state;
}

const std::vector<opened_driver>& searched_drivers() {
  std::optional<std::vector<opened_driver>>& drivers = search().drivers;
  if (!drivers) {
    std::vector<opened_driver> opened;
    for (const std::string& library : driver_libraries(search().prefixes)) {
      opened.push_back(open_driver(library));
    }
    drivers = std::move(opened);
  }
  return *drivers;
}

/// A driver too old to know a property leaves it zero.
template <class T>
T property(const cl::Device& device, cl_device_info name) {
  T value{};
  device.getInfo(name, &value);
  return value;
}

std::string obstacle(const cl::Device& device, const device_info& info) {
  if (!info.coarse_grained_svm) {
    return "it has no shared virtual memory (SVM)";
  }
  const auto address_bits = property<cl_uint>(device, CL_DEVICE_ADDRESS_BITS);
  if (address_bits != sizeof(void*) * CHAR_BIT) {
    return fmt::format("its addresses have {} bits, and the host's {}", address_bits,
                       sizeof(void*) * CHAR_BIT);
  }
  if (property<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) {
    return "it is big-endian";
  }
  if (property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
    return "it has no compiler";
  }
  if (property<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_FALSE) {
    return "its driver reports it as unavailable";
  }
  return {};
}

/// CUDA's loader cuts OCL_ICD_FILENAMES at its colons, in the environment's own memory. A child
/// process would then get only the first driver.
std::vector<cl::Platform> loaders_platforms() {
  char* const names = std::getenv("OCL_ICD_FILENAMES");
  const std::string whole = names != nullptr ? names : "";
  std::vector<cl::Platform> platforms;
  // A loader without drivers reports an error, which means "none".
  cl::Platform::get(&platforms);
  if (names != nullptr && names == std::getenv("OCL_ICD_FILENAMES") && names != whole) {
    whole.copy(names, whole.size());
  }
  return platforms;
}

/// The loader's come first, so that their devices have the same numbers whatever else is found.
std::vector<cl::Platform> all_platforms() {
  std::vector<cl::Platform> platforms = loaders_platforms();
  for (const opened_driver& driver : searched_drivers()) {
    for (cl_platform_id found : driver.platforms) {
      if (std::ranges::none_of(platforms, [&](const auto& known) { return known() == found; })) {
        platforms.emplace_back(found);
      }
    }
  }
  return platforms;
}

}  // namespace

void search_for_drivers_under(std::vector<std::string> prefixes) {
  require_unforked();
  const std::lock_guard lock(discovery_mutex);
  search() = {std::move(prefixes), std::nullopt};
}

driver_survey survey_drivers(const std::vector<device_info>& all) {
  claim_driver();
  const std::lock_guard lock(discovery_mutex);
  const signal_shelter shelter;
  std::vector<std::string> names;
  for (const cl::Platform& platform : all_platforms()) {
    names.push_back(platform.getInfo<CL_PLATFORM_NAME>());
  }
  return {names, all, searched_drivers(), present_gpus(), driver_setting()};
}

device_info describe_device(cl_device_id native) {
  const cl::Device device(native, true);
  device_info info;
  info.native = native;
  check(device.getInfo(CL_DEVICE_NAME, &info.name), "clGetDeviceInfo");
  info.platform = cl::Platform(platform_of(native)).getInfo<CL_PLATFORM_NAME>();
  info.version = property<std::string>(device, CL_DEVICE_VERSION);
  info.driver = property<std::string>(device, CL_DRIVER_VERSION);

  const auto type = property<cl_device_type>(device, CL_DEVICE_TYPE);
  info.kind = (type & CL_DEVICE_TYPE_GPU) != 0   ? device_kind::gpu
              : (type & CL_DEVICE_TYPE_CPU) != 0 ? device_kind::cpu
                                                 : device_kind::other;

  const auto svm = property<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES);
  info.coarse_grained_svm = (svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0;
  info.fine_grained_svm = (svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0;
  info.svm_atomics = info.fine_grained_svm && (svm & CL_DEVICE_SVM_ATOMICS) != 0;
  info.shares_host_memory = property<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;

  info.memory = property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_allocation = property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.local_memory = property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.compute_units = property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  info.max_work_group_size = property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  auto sizes = property<std::vector<std::size_t>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  sizes.resize(info.max_work_item_sizes.size(), 1);
  std::ranges::copy(sizes, info.max_work_item_sizes.begin());

  info.why_unusable = obstacle(device, info);
  return info;
}

std::string language_option(cl_device_id native) {
  const cl::Device device(native, true);
  cl_version newest = 0;
  for (const cl_name_version& language :
       property<std::vector<cl_name_version>>(device, CL_DEVICE_OPENCL_C_ALL_VERSIONS)) {
    newest = std::max(newest, language.version);
  }
  if (newest != 0) {
    return fmt::format("-cl-std=CL{}.{}", CL_VERSION_MAJOR(newest), CL_VERSION_MINOR(newest));
  }
  // Before OpenCL 3.0 there is only a string, "OpenCL C <major>.<minor> <anything>".
  const auto version = property<std::string>(device, CL_DEVICE_OPENCL_C_VERSION);
  return "-cl-std=CL" + version.substr(std::string_view("OpenCL C ").size(), 3);
}

}  // namespace detail

std::vector<device_info> devices() {
  detail::claim_driver();
  const std::lock_guard lock(detail::discovery_mutex);
  const detail::signal_shelter shelter;
  std::vector<device_info> found;
  for (const auto& platform : detail::all_platforms()) {
    // A platform without devices reports an error too.
    std::vector<detail::cl::Device> members;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &members);
    for (const auto& device : members) {
      found.push_back(detail::describe_device(device()));
      found.back().number = found.size() - 1;
    }
  }
  return found;
}

}  // namespace copse
