#include "runtime/signal_shelter.hpp"

#include <pthread.h>

namespace copse::detail {
namespace {

/// LLVM's handlers are for one signal only, unlike any that another thread may have set meanwhile.
bool is_one_shot(const struct sigaction& handler) {
  return (static_cast<unsigned>(handler.sa_flags) & SA_RESETHAND) != 0;
}

}  // namespace

signal_shelter::signal_shelter() noexcept {
  sigset_t blocked{};
  sigemptyset(&blocked);
  for (std::size_t i = 0; i < signals.size(); ++i) {
    sigaddset(&blocked, signals[i]);
    sigaction(signals[i], nullptr, &handlers_[i]);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, &mask_);
}

signal_shelter::~signal_shelter() {
  for (std::size_t i = 0; i < signals.size(); ++i) {
    struct sigaction now {};
    sigaction(signals[i], nullptr, &now);
    if (is_one_shot(now) && !is_one_shot(handlers_[i])) {
      sigaction(signals[i], &handlers_[i], nullptr);
    }
  }
  pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
}

}  // namespace copse::detail
