#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <copse/program.hpp>

namespace copse::detail {

/// A program as one text. Copse resolves `#include` itself, so that the text alone says what a
/// cached binary was built from, and so that no path passes through the compiler's options.
struct expanded_source {
  /// From this line of the text on, it is the file's from `line` on.
  struct origin {
    std::size_t from;
    std::string file;
    std::size_t line;
  };

  /// With `#line` directives, so that the compiler's log names the original files and lines.
  std::string text;
  std::vector<origin> origins;
  /// False if the compiler may read files that are not in the text.
  bool complete = true;
};

/// The logs of NVIDIA and Rusticl ignore `#line`. This puts the original files and lines in.
std::string with_origins(const std::string& log, const expanded_source& source);

/// The defines, then `files` in order. Includes are sought among `headers` and `files`, on disk,
/// and among the library's own headers.
expanded_source expand(std::span<const source_file> files, std::span<const source_file> headers,
                       const program_options& options);

}  // namespace copse::detail
