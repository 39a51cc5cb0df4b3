// Text with one number a line, and SOSD files. The first byte picks the format and the type.

#include <cmath>
#include <cstdint>
#include <vector>

#include <fmt/core.h>

#include "any_blocks.hpp"
#include "formats/key_file.hpp"

namespace {

template <class K>
void read_text(std::string_view content) {
  read_in_any_blocks(content, [](const std::string& path, std::size_t block_bytes) {
    tools::text_file file(path);
    return parsed_text(file, {}, block_bytes, [](tools::line_reader& lines) {
      std::string written;
      for (const K key : tools::read_keys<K>(lines)) {
        expect(std::isnan(key) || tools::parse_number<K>(fmt::format("{}", key), {}) == key,
               "a number survives being written and read");
        written += fmt::format("{}\n", key);
      }
      return written;
    });
  });
}

template <class K>
void read_sosd(std::string_view content) {
  tools::sosd_reader file(as_file(content), sizeof(K));
  std::vector<K> keys(file.remaining());
  file.read(keys.data(), keys.size());
}

}  // namespace

void fuzz(std::string_view input) {
  if (input.empty()) {
    return;
  }
  const std::string_view content = input.substr(1);
  tools::identify_key_file(as_file(content));
  switch (input.front() & 7) {
    case 0:
      return read_text<std::int32_t>(content);
    case 1:
      return read_text<std::uint32_t>(content);
    case 2:
      return read_text<std::int64_t>(content);
    case 3:
      return read_text<std::uint64_t>(content);
    case 4:
      return read_text<float>(content);
    case 5:
      return read_text<double>(content);
    case 6:
      return read_sosd<std::uint32_t>(content);
    default:
      return read_sosd<std::uint64_t>(content);
  }
}
