#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <copse/program.hpp>

namespace copse::detail {

/// A line as the preprocessor sees it: continuations and comments may make it span several.
struct source_line {
  std::string_view text;
  /// Joined, with a space for each comment.
  std::string code;
  /// The number of the line after it.
  std::size_t next_number;
};

/// The views point into `text`. A byte order mark is dropped.
std::vector<source_line> split_source(std::string_view text);

struct directive {
  std::string_view name;  ///< Empty if the line is no directive.
  std::string_view rest;
};

directive directive_of(std::string_view code);

/// The macro of an `#ifndef` guard around the whole file, or nothing.
std::string guard_of(const std::vector<source_line>& lines);

/// Whether `text` is one line with its line break, and draws in no line after it.
bool is_whole_line(const std::string& text);

inline constexpr std::string_view identifier_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

bool is_identifier(std::string_view text);

/// `text` in quotes, escaped for OpenCL C.
std::string string_literal(std::string_view text);

/// Throws `file_error`.
source_file read_source(const std::filesystem::path& path);

}  // namespace copse::detail
