#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>

#include <copse/context.hpp>
#include <copse/key.hpp>

#include "memory/copy_crew.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/interruption.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {

/// Takes `count` elements, which is not 0, across the bus in pieces. A `Flight(job, piece)` carries
/// one piece at a time: it has `start(crew, first, count)` and `finish(crew, first, count)`, and
/// waits for its work when destroyed. A `Job` has the `form` of what reaches the host.
template <class Flight, class Job>
void run_pipeline(const context& device, const Job& job, std::size_t count,
                  std::size_t element_bytes) {
  // One for the host, and one for each direction of the bus.
  constexpr std::size_t flight_count = 3;
  // The driver's work for one piece takes about as long as copying this much.
  constexpr std::size_t least_piece_bytes = std::size_t{1} << 20;
  // Lanes hold their memory for good, so they take only a small share of the device's.
  const std::size_t most_piece_bytes =
      std::min(tuning_of(device).staging_bytes, device.device().memory / 128);
  const std::size_t bytes = count * element_bytes;
  const std::size_t piece_bytes =
      std::min(std::max(bytes / (2 * flight_count), least_piece_bytes), most_piece_bytes);
  // A copy counts bytes, but must not cut a row that it widens.
  const std::size_t piece =
      std::min(round_up(divide_up(piece_bytes, element_bytes), sizeof(row)), count);
  const std::size_t pieces = divide_up(count, piece);

  // A CPU needs its cores for its own part of the work, unless this is the greater part.
  const bool shared = device.device().kind != device_kind::cpu || job.form == delivery::widened;
  copy_crew::run(device, bytes, shared, [&](copy_crew& crew) {
    std::array<std::optional<Flight>, flight_count> flights;
    for (std::size_t turn = 0; turn < pieces + flight_count; ++turn) {
      allow_interruption();
      std::optional<Flight>& flight = flights[turn % flight_count];
      if (turn >= flight_count) {
        const std::size_t first = (turn - flight_count) * piece;
        flight->finish(crew, first, std::min(piece, count - first));
      } else if (turn < pieces) {
        flight.emplace(job, piece);
      }
      if (turn < pieces) {
        flight->start(crew, turn * piece, std::min(piece, count - turn * piece));
      }
    }
  });
}

}  // namespace copse::detail
