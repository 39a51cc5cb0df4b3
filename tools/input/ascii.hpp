#pragma once

// Unlike <cctype>, these take any `char` and ignore the locale.

#include <algorithm>
#include <string>
#include <string_view>

namespace tools {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_separator(char c) { return c == ',' || c == ';' || c == '\t' || c == '|'; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }
constexpr bool is_letter(char c) { return to_upper(c) >= 'A' && to_upper(c) <= 'Z'; }

inline std::string to_upper(std::string_view text) {
  std::string result(text);
  std::transform(text.begin(), text.end(), result.begin(), [](char c) { return to_upper(c); });
  return result;
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

/// Without spaces around it, nor a pair of quotes, if those are its only quotes.
constexpr std::string_view unquoted(std::string_view text) {
  text = trimmed(text);
  const bool quoted = text.starts_with('"') && text.find('"', 1) == text.size() - 1;
  return quoted ? trimmed(text.substr(1, text.size() - 2)) : text;
}

}  // namespace tools
