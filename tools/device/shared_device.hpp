#pragma once

#include <chrono>
#include <future>
#include <mutex>

#include <copse/context.hpp>

#include "cli/command_line.hpp"

namespace tools {

/// The device of a tool. It opens on a thread of its own, while the files are read.
class shared_device {
 public:
  /// Names it on stderr once it is open.
  explicit shared_device(const cli::command_line& line)
      : opened_(std::async([&line] { return line.open_device(); })) {}

  /// These two wait until it is open, and throw if it cannot be opened.
  void wait() const { opened_.get(); }
  [[nodiscard]] const copse::context& get() const { return opened_.get(); }

  /// Gives `work(context)`, for one thread at a time. A driver serves only one anyway, and this way
  /// all of them use the same scratch memory.
  template <class Work>
  auto use(Work work) {
    const std::lock_guard lock(mutex_);
    const copse::context& context = get();
    const stopwatch timed{time_used_};
    return work(context);
  }
  [[nodiscard]] std::chrono::duration<double> time_used() const { return time_used_; }

 private:
  struct stopwatch {
    std::chrono::duration<double>& total;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

    ~stopwatch() { total += std::chrono::steady_clock::now() - start; }
  };

  std::shared_future<copse::context> opened_;
  std::mutex mutex_;
  std::chrono::duration<double> time_used_{};
};

}  // namespace tools
