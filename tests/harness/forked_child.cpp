#include "harness/forked_child.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>

#include "harness/scratch_folder.hpp"

namespace copse::test {
namespace {

std::size_t running_threads() {
  std::size_t count = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string status;
    std::getline(std::ifstream(thread.path() / "stat"), status);
    count += status.find(") R ") != std::string::npos ? 1U : 0U;
  }
  return count;
}

/// AddressSanitizer does not lock its allocator around a fork. If another thread is allocating at
/// that moment, the child waits forever for the lock.
void let_other_threads_fall_asleep() {
  constexpr int most_tries = 5000;
  for (int tries = 0; tries < most_tries && running_threads() > 1; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

std::string in_forked_child(const std::function<std::string()>& action) {
  constexpr unsigned seconds_until_hung = 120;
  const scratch_folder folder;
  // It is opened here, since the child may give up its rights.
  std::ofstream report(folder / "report");
  std::fflush(nullptr);
  let_other_threads_fall_asleep();
  const pid_t child = fork();
  if (child == 0) {
    // Catch2's handlers would report a crash as the parent's.
    for (const int fatal : {SIGSEGV, SIGABRT}) {
      std::signal(fatal, SIG_DFL);
    }
    alarm(seconds_until_hung);
    try {
      report << action();
    } catch (const std::exception& thrown) {
      report << thrown.what();
    }
    report.close();
    _exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) {
    throw std::system_error(errno, std::generic_category(), "fork");
  }
  std::ostringstream text;
  text << std::ifstream(folder / "report").rdbuf();
  return status == 0 ? text.str() : text.str() + "wait status " + std::to_string(status);
}

}  // namespace copse::test
