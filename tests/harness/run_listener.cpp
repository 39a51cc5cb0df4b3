#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
using listener_base = Catch::EventListenerBase;
#else
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#include <catch2/catch.hpp>
using listener_base = Catch::TestEventListenerBase;
#endif

#include <cstdlib>
#include <filesystem>

#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "harness/test_device.hpp"

namespace {

class run_listener : public listener_base {
 public:
  using listener_base::listener_base;

  void testRunStarting(const Catch::TestRunInfo& run) override {
    listener_base::testRunStarting(run);
    // Drivers keep their own caches under this folder too.
    std::filesystem::create_directories(COPSE_TEST_CACHE);
    ::setenv("XDG_CACHE_HOME", COPSE_TEST_CACHE, 1);
    // Asking PoCL for a program's binary compiles every kernel in it, used or not.
    ::setenv("COPSE_CACHE", "off", 0);
  }

  // The whole of a test case is a section too.
  void sectionEnded(const Catch::SectionStats& section) override {
    for (const std::string& breach : copse::test::strict::take_breaches()) {
      FAIL_CHECK("strict driver: " << breach);
    }
    listener_base::sectionEnded(section);
  }

  // Its janitor would otherwise free blocks while a later test counts them.
  void testCaseEnded(const Catch::TestCaseStats& ended) override {
    copse::test::empty_test_device_pool();
    listener_base::testCaseEnded(ended);
  }

  // The strict driver looks for leaks at exit.
  void testRunEnded(const Catch::TestRunStats& run) override {
    copse::test::release_test_device();
    listener_base::testRunEnded(run);
  }
};

}  // namespace

CATCH_REGISTER_LISTENER(run_listener)
