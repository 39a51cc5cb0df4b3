#include "harness/forked_child.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <exception>
#include <fstream>
#include <sstream>
#include <system_error>

#include "harness/scratch_folder.hpp"

namespace copse::test {

std::string in_forked_child(const std::function<std::string()>& action) {
  constexpr unsigned seconds_until_hung = 120;
  const scratch_folder folder;
  // It is opened here, since the child may give up its rights.
  std::ofstream report(folder / "report");
  std::fflush(nullptr);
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
