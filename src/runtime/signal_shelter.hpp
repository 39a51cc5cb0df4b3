#pragma once

#include <array>
#include <csignal>

namespace copse::detail {

/// Keeps Ctrl-C and its like from a driver that starts up or compiles within this scope. A terminal
/// sends them to PoCL's linker too, whose death aborts the process; and LLVM installs handlers that
/// delete the files it is writing.
///
/// The signals are blocked on this thread, and so for good on the threads and processes that it
/// starts. At the end, LLVM's handlers give way to the ones they replaced.
class signal_shelter {
 public:
  signal_shelter() noexcept;
  signal_shelter(const signal_shelter&) = delete;
  signal_shelter& operator=(const signal_shelter&) = delete;
  ~signal_shelter();

 private:
  static constexpr std::array signals{SIGHUP, SIGINT, SIGTERM, SIGUSR2};

  sigset_t mask_{};
  std::array<struct sigaction, signals.size()> handlers_{};
};

}  // namespace copse::detail
