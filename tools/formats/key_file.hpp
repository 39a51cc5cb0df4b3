#pragma once

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>
#include <type_traits>

#include "formats/number.hpp"
#include "input/line_reader.hpp"
#include "parallel/buffer.hpp"

namespace tools {

enum class key_format { text, sosd, saved_index };

struct key_file_kind {
  key_format format = key_format::text;
  /// Such as "u32", or empty if the file does not say.
  std::string_view type{};
};

/// Tells a saved index by its first bytes or its extension, and an SOSD file by its name.
key_file_kind identify_key_file(const std::string& path);

/// A file of the SOSD benchmark: a 64-bit count, then the keys, all little-endian.
class sosd_reader {
 public:
  /// Throws `copse::file_error` if the count disagrees with the file's size.
  sosd_reader(const std::string& path, std::size_t key_bytes);

  [[nodiscard]] std::size_t remaining() const { return remaining_; }
  void read(void* keys, std::size_t count);

 private:
  std::string path_;
  // Not an `input_file`, since a count can start with the same bytes as gzip.
  std::ifstream input_;
  std::size_t key_bytes_;
  std::size_t remaining_ = 0;
};

/// The keys in lines that have one number each.
template <class K>
buffer<K> read_keys(line_reader& lines) {
  constexpr std::string_view remedy =
      std::is_integral_v<K> ? "give --type f64 for fractions, and start a header with #"
                            : "start a header with #";
  buffer<K> keys;
  for (std::string_view line; lines.next_value(line);) {
    keys.push_back(parse_number<K>(line, lines.here(), remedy));
  }
  return keys;
}

}  // namespace tools
