#include <algorithm>
#include <cctype>
#include <optional>
#include <string>

#include <copse/context.hpp>
#include <copse/device.hpp>

#include "harness/scoped_variable.hpp"
#include "harness/test_device.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

template <class T>
T driver_says(const device_info& device, cl_device_info property) {
  T value{};
  REQUIRE(clGetDeviceInfo(device.native, property, sizeof value, &value, nullptr) == CL_SUCCESS);
  return value;
}

bool any_usable(device_kind kind) {
  return std::ranges::any_of(devices(), [&](const device_info& device) {
    return device.kind == kind && device.why_unusable.empty();
  });
}

TEST_CASE("devices are numbered in order, and named in clean text") {
  const auto all = devices();
  REQUIRE_FALSE(all.empty());
  for (std::size_t i = 0; i < all.size(); ++i) {
    CHECK(all[i].number == i);
    CHECK_THAT(all[i].version, StartsWith("OpenCL "));
    for (const std::string& text : {all[i].name, all[i].platform, all[i].driver}) {
      CHECK_FALSE(text.empty());
      CHECK(text.find('\0') == std::string::npos);
    }
    CHECK((all[i].coarse_grained_svm || !all[i].why_unusable.empty()));
  }
}

TEST_CASE("a device's limits and sharing levels are those that its driver reports") {
  const device_info& device = test_device().device();
  CHECK(device.memory == driver_says<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE));
  CHECK(device.max_allocation == driver_says<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
  CHECK(device.local_memory == driver_says<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE));
  CHECK(device.compute_units == driver_says<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  CHECK(device.max_work_group_size ==
        driver_says<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  CHECK(device.max_work_item_sizes ==
        driver_says<std::array<std::size_t, 3>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES));

  const auto type = driver_says<cl_device_type>(device, CL_DEVICE_TYPE);
  CHECK((device.kind == device_kind::gpu) == ((type & CL_DEVICE_TYPE_GPU) != 0));
  const auto svm = driver_says<cl_bitfield>(device, CL_DEVICE_SVM_CAPABILITIES);
  CHECK(device.coarse_grained_svm);
  CHECK(device.fine_grained_svm == ((svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0));
  CHECK(device.svm_atomics == ((svm & CL_DEVICE_SVM_ATOMICS) != 0));
}

TEST_CASE("the default device is usable, and a GPU if there is one") {
  const scoped_variable unset("COPSE_DEVICE", std::nullopt);
  const device_info best = select_device();
  CHECK(best.why_unusable.empty());
  CHECK((best.kind == device_kind::gpu) == any_usable(device_kind::gpu));

  const scoped_variable empty("COPSE_DEVICE", "");
  CHECK(select_device().native == best.native);
}

TEST_CASE("a device is selected by its number, or by part of its name in any letter case") {
  for (const device_info& device : devices()) {
    const std::string number = std::to_string(device.number);
    if (!device.why_unusable.empty()) {
      CHECK_REFUSED(no_device, select_device(number), device.why_unusable);
      continue;
    }
    CHECK(select_device(number).native == device.native);
    std::string part = device.name.substr(1);
    CHECK_THAT(select_device(part).name, ContainsSubstring(part));
    std::ranges::transform(part, part.begin(), [](unsigned char c) { return std::toupper(c); });
    CHECK(select_device(part).native == select_device(device.name.substr(1)).native);
  }
}

TEST_CASE("asking for a GPU or a CPU never gives another kind of device") {
  for (const std::string word : {"gpu", "GPU", "cpu", "Cpu"}) {
    const device_kind kind = std::tolower(word[0]) == 'g' ? device_kind::gpu : device_kind::cpu;
    if (any_usable(kind)) {
      CHECK(select_device(word).kind == kind);
    } else {
      CHECK_REFUSED(no_device, select_device(word), word, "The devices are");
    }
  }
}

TEST_CASE("a selector that matches nothing is an error that lists the devices") {
  const auto all = devices();
  for (const std::string& selector : {std::string("no such device"), std::to_string(all.size()),
                                      std::string("18446744073709551616"), std::string("{}.*")}) {
    CHECK_REFUSED(no_device, select_device(selector), selector, all.front().name, all.back().name);
    CHECK_REFUSED(no_device, context(selector), selector);
  }
}

TEST_CASE("COPSE_DEVICE chooses the default device, and yields to an explicit choice") {
  const device_info& wanted = test_device().device();
  const std::string number = std::to_string(wanted.number);
  {
    const scoped_variable variable("COPSE_DEVICE", number);
    CHECK(select_device().native == wanted.native);
    CHECK(context().device().native == wanted.native);
  }
  const scoped_variable variable("COPSE_DEVICE", "no such device");
  CHECK_REFUSED(no_device, select_device(), "COPSE_DEVICE", "no such device");
  CHECK_REFUSED(no_device, context(), "COPSE_DEVICE", "no such device");
  CHECK(context(number).device().native == wanted.native);
}

TEST_CASE("a context refuses a device that is unusable, or none at all") {
  device_info unusable = test_device().device();
  unusable.why_unusable = "it is on loan";
  CHECK_REFUSED(no_device, context(unusable), unusable.name, "it is on loan");
  CHECK_REFUSED(usage_error, context(device_info{}), "devices()");
}

}  // namespace
}  // namespace copse::test
