#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>

#include <copse/context.hpp>

#include "memory/copy_crew.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/interruption.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {

/// Takes `count` elements, which is not 0, across the bus in pieces. A `Flight(job, piece)` carries
/// one piece at a time: `load(crew, first, count)` queues its copies in, `send(first, count)` gives
/// it to the driver, and `unload(crew, first, count)` waits for that and queues its copies out. It
/// waits for the driver when destroyed. A `Job` tells whether it `converts()` what it copies.
/// Pieces are multiples of `granule` elements.
template <class Flight, class Job>
void run_pipeline(const context& device, const Job& job, std::size_t count,
                  std::size_t element_bytes, std::size_t granule = sizeof(cl_uint4)) {
  // Two for the crew, which begins one as it ends another, and one for each direction of the bus.
  constexpr std::size_t flight_count = 4;
  // The driver's work for one piece takes about as long as copying this much.
  constexpr std::size_t least_piece_bytes = std::size_t{1} << 20;
  // Lanes hold their memory for good, so they take only a small share of the device's.
  const std::size_t most_piece_bytes =
      std::min(tuning_of(device).staging_bytes, device.device().memory / 128);
  const std::size_t bytes = count * element_bytes;
  const std::size_t piece_bytes =
      std::min(std::max(bytes / (2 * flight_count), least_piece_bytes), most_piece_bytes);
  // A copy counts bytes, but must not cut an element that it converts.
  const std::size_t piece =
      std::min(round_up(divide_up(piece_bytes, element_bytes), granule), count);
  const std::size_t pieces = divide_up(count, piece);

  // A CPU needs its cores for its own part of the work, unless this is the greater part.
  const bool shared = device.device().kind != device_kind::cpu || job.converts();
  copy_crew::run(device, bytes, shared, [&](copy_crew& crew) {
    std::array<std::optional<Flight>, flight_count> flights;
    const copy_crew::finisher before_the_flights_end(crew);
    const auto flight = [&](std::size_t number) -> auto& { return flights[number % flight_count]; };
    const auto size = [&](std::size_t number) { return std::min(piece, count - number * piece); };
    for (std::size_t turn = 0; turn < pieces + flight_count; ++turn) {
      allow_interruption();
      const std::size_t earlier_copies = crew.queued();
      if (turn >= flight_count) {
        const std::size_t landed = turn - flight_count;
        flight(landed)->unload(crew, landed * piece, size(landed));
      } else if (turn < pieces) {
        flight(turn).emplace(job, piece);
      }
      if (turn < pieces) {
        flight(turn)->load(crew, turn * piece, size(turn));
      }
      // A piece leaves a turn late, so that the crew has this turn's copies to do meanwhile.
      if (turn > 0 && turn <= pieces) {
        crew.finish(earlier_copies);
        flight(turn - 1)->send((turn - 1) * piece, size(turn - 1));
      }
    }
  });
}

}  // namespace copse::detail
