#include "breaches.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include "driver/strict_driver.hpp"
#include "ledger.hpp"

namespace copse::test::strict {
namespace {

// It has a lock of its own, since Catch2 asks for breaches after a crash in the ledger's too.
struct breach_list {
  std::mutex mutex;
  std::vector<std::string> messages;
};

// A shared library's destructors run after those of the program.
[[gnu::destructor]] void fail_process_on_breach() {
  open_ledger()->report_leaks();
  const std::vector<std::string> left = take_breaches();
  for (const std::string& message : left) {
    std::fprintf(stderr, "strict driver: %s\n", message.c_str());
  }
  if (!left.empty()) {
    std::fflush(nullptr);
    std::_Exit(breach_exit_status);
  }
}

}  // namespace

void report(const std::string& call, const std::string& what) {
  auto& list = the<breach_list>();
  const std::lock_guard lock(list.mutex);
  list.messages.push_back(call + ": " + what);
}

std::vector<std::string> take_breaches() {
  auto& list = the<breach_list>();
  const std::lock_guard lock(list.mutex);
  return std::exchange(list.messages, {});
}

}  // namespace copse::test::strict
