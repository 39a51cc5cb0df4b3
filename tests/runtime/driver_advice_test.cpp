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

const std::string pocl = "Portable Computing Language";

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
  const auto for_gpu = ContainsSubstring("A GPU needs");
  const device_info cpu = listed_device(pocl, device_kind::cpu);
  const device_info gpu = listed_device("Acme", device_kind::gpu);
  CHECK_THAT(driver_advice({}), for_cpu && for_gpu);
  CHECK_THAT(driver_advice({{"pocl.icd"}, {pocl}, {cpu}}), !for_cpu && for_gpu);
  CHECK_THAT(driver_advice({{"acme.icd"}, {"Acme"}, {gpu}}), for_cpu && !for_gpu);
  CHECK_THAT(driver_advice({{}, {"Acme", pocl}, {gpu, cpu}}), !for_cpu && !for_gpu);
  CHECK_THAT(driver_advice({{"acme.icd"}, {"Acme"}}),
             for_cpu && !for_gpu && ContainsSubstring("'Acme' is installed, but offers no device"));
  CHECK_THAT(driver_advice({{"acme.icd", "pocl.icd"}}),
             !for_cpu && !for_gpu && ContainsSubstring("(acme.icd, pocl.icd) was loaded"));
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
