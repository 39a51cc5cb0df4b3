#pragma once

#include <span>
#include <string>

#include <copse/program.hpp>

namespace copse::detail {

/// A program as one text. Copse resolves `#include` itself, so that the text alone says what a
/// cached binary was built from, and so that no path passes through the compiler's options.
struct expanded_source {
  /// With `#line` directives, so that the compiler's log names the original files and lines.
  std::string text;
  /// Whether every `#include` was resolved. If not, the compiler may read files unknown to us.
  bool complete = true;
};

/// The defines, then `files` in order. Includes are sought among `headers` and `files`, on disk,
/// and among the library's own headers.
expanded_source expand(std::span<const source_file> files, std::span<const source_file> headers,
                       const program_options& options);

}  // namespace copse::detail
