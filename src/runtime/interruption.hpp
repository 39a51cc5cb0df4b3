#pragma once

#include <chrono>
#include <cstddef>
#include <limits>
#include <utility>

#include <copse/context.hpp>
#include <copse/error.hpp>

namespace copse::detail {

/// A face may set this around a call. It tells whether the user has asked for the call to stop, and
/// is asked during waits and between the pieces of long work. It may run the user's code, so no
/// lock that a destructor takes may be held then.
inline thread_local bool (*interruption_check)() = nullptr;

/// How long a wait goes without a check.
inline constexpr std::chrono::milliseconds time_between_looks{10};

/// Has the effect of any other failure in its place. The face reports the cause.
class interrupted : public error {
 public:
  interrupted() : error("the call was interrupted") {}
};

/// Holds interruptions off within its scope: always, or while a flag is set.
class uninterrupted {
 public:
  uninterrupted() : uninterrupted(always_) {}
  explicit uninterrupted(const bool& flag) : outer_(std::exchange(innermost_, this)), flag_(flag) {}
  uninterrupted(const uninterrupted&) = delete;
  uninterrupted& operator=(const uninterrupted&) = delete;
  ~uninterrupted() { innermost_ = outer_; }

  static bool now() {
    const uninterrupted* scope = innermost_;
    while (scope != nullptr && !scope->flag_) {
      scope = scope->outer_;
    }
    return scope != nullptr;
  }

 private:
  static constexpr bool always_ = true;
  static inline thread_local const uninterrupted* innermost_ = nullptr;

  const uninterrupted* outer_;
  const bool& flag_;
};

inline bool is_interruptible() { return interruption_check != nullptr && !uninterrupted::now(); }

/// For an edit that can end early, with the first part of its batch applied.
inline bool asked_to_stop() { return interruption_check != nullptr && interruption_check(); }

inline void allow_interruption() {
  if (is_interruptible() && interruption_check()) {
    // What undoes the call is not interrupted again.
    interruption_check = nullptr;
    throw interrupted();
  }
}

/// Even a slow disk takes so much in under a second.
inline constexpr std::size_t bytes_between_checks = std::size_t{32} << 20;

/// A loop on the host takes some milliseconds over so many steps.
inline constexpr std::size_t steps_between_checks = std::size_t{1} << 14;

/// For step `number` of such a loop.
inline void allow_interruption_at(std::size_t number) {
  if (number % steps_between_checks == 0) {
    allow_interruption();
  }
}

/// Whether a piece of the usual size would keep a check waiting for seconds.
inline bool needs_short_pieces(const context& device) {
  return interruption_check != nullptr && device.device().kind == device_kind::cpu;
}

inline std::size_t rows_between_checks(const context& device) {
  // One core takes a few tenths of a second over so many.
  constexpr std::size_t short_piece_rows = std::size_t{1} << 21;
  return needs_short_pieces(device) ? short_piece_rows : std::numeric_limits<std::size_t>::max();
}

}  // namespace copse::detail
