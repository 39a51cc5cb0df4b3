#include "runtime/driver_advice.hpp"

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>

#include <copse/device.hpp>
#include <copse/error.hpp>

#include "harness/catch.hpp"
#include "harness/child_test.hpp"
#include "harness/scoped_variable.hpp"
#include "harness/scratch_folder.hpp"

namespace copse::test {
namespace {

using detail::gpu_maker;
using detail::gpu_obstacle;

const std::string pocl = "Portable Computing Language";
const detail::opened_driver absent_nvidia{"libnvidia-opencl.so.1", {}, "no such file"};

device_info listed_device(const std::string& platform, device_kind kind) {
  device_info device;
  device.platform = platform;
  device.kind = kind;
  return device;
}

/// A place where not even root can make a folder.
class blocked_folder {
 public:
  blocked_folder() { std::ofstream(path()) << "a file"; }
  [[nodiscard]] std::string path() const { return scratch_ / "blocked"; }

 private:
  scratch_folder scratch_;
};

TEST_CASE("only drivers that are missing are advised") {
  using detail::driver_advice;
  const auto for_cpu = ContainsSubstring("install PoCL");
  const auto for_gpu = ContainsSubstring("sees no GPU");
  const device_info cpu = listed_device(pocl, device_kind::cpu);
  const device_info gpu = listed_device("Acme", device_kind::gpu);
  CHECK_THAT(driver_advice({}), for_cpu && for_gpu);
  CHECK_THAT(driver_advice({{pocl}, {cpu}}), !for_cpu && for_gpu);
  CHECK_THAT(driver_advice({{"Acme"}, {gpu}}), for_cpu && !for_gpu);
  CHECK(driver_advice({{"Acme", pocl}, {gpu, cpu}}).empty());
  CHECK_THAT(driver_advice({{"Acme"}}),
             for_cpu && ContainsSubstring("'Acme' is installed, but offers no device"));
  CHECK_THAT(
      driver_advice({.tried = {{"libacme.so", {}, "too old"}, absent_nvidia}}),
      ContainsSubstring("libacme.so cannot be loaded: too old") && !ContainsSubstring("libnvidia"));
  CHECK_THAT(driver_advice({.tried = {{"libacme.so", {}, "libstdc++.so.6: version not found"}}}),
             ContainsSubstring("LD_PRELOAD"));
  CHECK_THAT(driver_advice({.setting = "OCL_ICD_VENDORS"}), ContainsSubstring("VENDORS is set"));
  CHECK_THAT(driver_advice({.gpus = {{gpu_maker::intel}}}),
             !for_gpu && ContainsSubstring("intel-opencl-icd"));
}

TEST_CASE("a GPU that cannot be used gets the cure for its own cause") {
  using detail::gpu_advice;
  const auto advice = [](const detail::present_gpu& gpu) {
    return gpu_advice({.tried = {absent_nvidia}, .gpus = {gpu, gpu}});
  };
  const auto for_library = ContainsSubstring("NVIDIA_DRIVER_CAPABILITIES");
  CHECK(gpu_advice({.tried = {absent_nvidia}}).empty());
  CHECK(std::ranges::count(advice({gpu_maker::nvidia}), '\n') == 1);
  CHECK_THAT(advice({gpu_maker::nvidia}), for_library && ContainsSubstring("no such file"));
  CHECK_THAT(advice({gpu_maker::amd}), ContainsSubstring("ROCm") && !for_library);
  CHECK_THAT(advice({gpu_maker::nvidia, gpu_obstacle::wsl}),
             ContainsSubstring("WSL2") && !for_library && !ContainsSubstring("nstall"));
  CHECK_THAT(advice({gpu_maker::nvidia, gpu_obstacle::no_permission, "/dev/nvidia3"}),
             ContainsSubstring("may not open /dev/nvidia3") && !for_library);
  CHECK_THAT(advice({gpu_maker::nvidia, gpu_obstacle::no_kernel_driver}),
             ContainsSubstring("kernel driver") && !for_library);
  CHECK_THAT(gpu_advice({.tried = {{absent_nvidia.library}}, .gpus = {{gpu_maker::nvidia}}}),
             ContainsSubstring("nvidia-smi") && !for_library);
  CHECK_THAT(gpu_advice({.gpus = {{gpu_maker::nvidia}}, .setting = "OCL_ICD_VENDORS"}),
             ContainsSubstring("OCL_ICD_VENDORS") && !for_library);
}

TEST_CASE("a GPU that its driver lists is not also called missing") {
  device_info gpu = listed_device("NVIDIA CUDA", device_kind::gpu);
  CHECK(detail::gpu_advice({.devices = {gpu}, .gpus = {{gpu_maker::nvidia}}}).empty());
  gpu.why_unusable = "it is on loan";
  CHECK_THAT(detail::gpu_advice({.devices = {gpu}, .gpus = {{gpu_maker::nvidia}}}),
             ContainsSubstring("it is on loan") && !ContainsSubstring("is here"));
}

TEST_CASE("the advice names the cache folder that PoCL would choose, if it cannot be written") {
  const blocked_folder blocked;
  const scratch_folder writable;
  const auto advice = [] { return detail::driver_advice({.platforms = {pocl}}); };
  const scoped_variable no_choice("POCL_CACHE_DIR", std::nullopt);
  const scoped_variable no_caches("XDG_CACHE_HOME", "");
  const scoped_variable home("HOME", blocked.path());
  CHECK_THAT(advice(), ContainsSubstring(blocked.path() + "/.cache/pocl") &&
                           ContainsSubstring("set POCL_CACHE_DIR") &&
                           !ContainsSubstring("install "));
  CHECK(detail::cache_advice("Acme").empty());

  const scoped_variable caches("XDG_CACHE_HOME", blocked.path() + "/caches");
  CHECK_THAT(advice(), ContainsSubstring(blocked.path() + "/caches/pocl"));

  const scoped_variable choice("POCL_CACHE_DIR", (writable / "not/yet/made").string());
  CHECK(detail::cache_advice(pocl).empty());
  CHECK_THAT(advice(), ContainsSubstring("POCL_DEVICES") && !ContainsSubstring("install "));
}

TEST_CASE("child that finds PoCL without its cache", "[.child]") {
  const blocked_folder blocked;
  const scoped_variable choice("POCL_CACHE_DIR", blocked.path() + "/cache");
  if (std::ranges::count(devices(), pocl, &device_info::platform) != 0) {
    SUCCEED("this version of PoCL does not hide its device");
    return;
  }
  CHECK_THAT(message_of<no_device>([] { return select_device("no such device"); }),
             ContainsSubstring(blocked.path()) && ContainsSubstring("set POCL_CACHE_DIR") &&
                 !ContainsSubstring("install "));
}

TEST_CASE("when PoCL hides its device for want of a cache, the error gives that cause and cure") {
  if (std::ranges::count(devices(), pocl, &device_info::platform) == 0) {
    SKIP("PoCL is not installed");
  }
  const auto [status, output] = child_test("child that finds PoCL without its cache").wait();
  CHECK(status == 0);
  CHECK_THAT(output, ContainsSubstring("All tests passed"));
}

}  // namespace
}  // namespace copse::test
