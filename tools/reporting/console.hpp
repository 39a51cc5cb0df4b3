#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tools {

/// Writes to stdout, for one thread at a time. Throws if it cannot be written.
void write_output(std::string_view text);

/// If stdout is a regular file that is not opened to append, and `bytes` are many, skips so many
/// and gives their offset. It counts as a `write_output`.
std::optional<std::uint64_t> reserve_output(std::size_t bytes);
/// Fills such a place. Many threads may call it at once, beside the other two.
void write_output_at(std::uint64_t offset, std::string_view text);

/// The time so far in which some thread was writing.
std::chrono::duration<double> time_writing();

/// Writes a line to stderr.
void write_note(std::string_view text);

/// If stderr is a terminal, shows a line there until the next write or `erase_progress()`.
void show_progress(std::string_view text);
void erase_progress() noexcept;

}  // namespace tools
