#include "reporting/phase_clock.hpp"

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "reporting/console.hpp"

namespace tools {

void phase_clock::lap(std::string_view phase) {
  auto entry = std::find_if(seconds_.begin(), seconds_.end(),
                            [&](const auto& known) { return known.first == phase; });
  if (entry == seconds_.end()) {
    entry = seconds_.emplace(entry, phase, 0.0);
  }
  const auto start = std::exchange(last_, std::chrono::steady_clock::now());
  entry->second += std::chrono::duration<double>(last_ - start).count();
}

void phase_clock::report(std::chrono::duration<double> searching) const {
  std::string text;
  double total = 0;
  for (const auto& [phase, seconds] : seconds_) {
    text += fmt::format("{} {:.3f}, ", phase, seconds);
    total += seconds;
  }
  write_note(fmt::format("seconds: {}total {:.3f}; meanwhile search {:.3f}, write {:.3f}", text,
                         total, searching.count(), time_writing().count()));
}

}  // namespace tools
