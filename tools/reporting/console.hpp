#pragma once

#include <string>
#include <string_view>

namespace tools {

/// Writes `text` to stdout and empties it. Throws if it cannot be written.
void write_output(std::string& text);

/// Writes a line to stderr.
void write_note(std::string_view text);

/// If stderr is a terminal, shows a line there until the next write or `erase_progress()`.
void show_progress(std::string_view text);
void erase_progress() noexcept;

}  // namespace tools
