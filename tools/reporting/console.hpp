#pragma once

#include <chrono>
#include <string_view>

namespace tools {

/// Writes to stdout, for one thread at a time. Throws if it cannot be written.
void write_output(std::string_view text);
/// The time that this has taken so far.
std::chrono::duration<double> time_writing();

/// Writes a line to stderr.
void write_note(std::string_view text);

/// If stderr is a terminal, shows a line there until the next write or `erase_progress()`.
void show_progress(std::string_view text);
void erase_progress() noexcept;

}  // namespace tools
