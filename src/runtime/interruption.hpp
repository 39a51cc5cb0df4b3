#pragma once

#include <cstddef>
#include <limits>

#include <copse/context.hpp>

namespace copse::detail {

/// A face may set this around a call. It is then called between the pieces of a long batch, and may
/// throw, which has the effect of any other failure there. An edit of an index would be left
/// broken.
inline thread_local void (*interruption_check)() = nullptr;

inline void allow_interruption() {
  if (interruption_check != nullptr) {
    interruption_check();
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
