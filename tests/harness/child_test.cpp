#include "harness/child_test.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "harness/scoped_variable.hpp"

namespace copse::test {

child_test::child_test(std::string test_name) {
  std::string program = std::filesystem::read_symlink("/proc/self/exe");
  const std::array<char*, 3> arguments{program.data(), test_name.data(), nullptr};
  const std::string output = folder_ / "output";

  // PoCL's compiler replaces the signal stack of the thread that starts it. If that is not the main
  // thread, AddressSanitizer fails to free that stack when the thread ends.
  const char* options = std::getenv("ASAN_OPTIONS");
  const scoped_variable no_signal_stacks(
      "ASAN_OPTIONS", std::string(options != nullptr ? options : "") + ":use_sigaltstack=0");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const int error =
      posix_spawn(&process_, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), program);
  }
}

child_test::outcome child_test::wait() const {
  int status = 0;
  if (waitpid(process_, &status, 0) != process_) {
    throw std::system_error(errno, std::generic_category(), "waitpid");
  }
  std::ostringstream output;
  output << std::ifstream(folder_ / "output").rdbuf();
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output.str()};
}

}  // namespace copse::test
