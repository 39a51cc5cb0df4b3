// Text with one number a line, and SOSD files. The first byte picks the format and the type.

#include <cmath>
#include <cstdint>
#include <vector>

#include <fmt/core.h>

#include "formats/key_file.hpp"
#include "fuzz_input.hpp"

namespace {

template <class K>
void read_keys(const std::string& path, tools::key_format format) {
  tools::key_reader<K> file(path, format);
  for (std::vector<K> keys; file.read(keys, 3);) {
    for (const K key : keys) {
      expect(std::isnan(key) || tools::parse_number<K>(fmt::format("{}", key), {}) == key,
             "a number survives being written and read");
    }
  }
}

}  // namespace

void fuzz(std::string_view input) {
  if (input.empty()) {
    return;
  }
  const std::string& path = as_file(input.substr(1));
  tools::identify_key_file(path);
  const auto text = tools::key_format::text;
  switch (input.front() & 7) {
    case 0:
      return read_keys<std::int32_t>(path, text);
    case 1:
      return read_keys<std::uint32_t>(path, text);
    case 2:
      return read_keys<std::int64_t>(path, text);
    case 3:
      return read_keys<std::uint64_t>(path, text);
    case 4:
      return read_keys<float>(path, text);
    case 5:
      return read_keys<double>(path, text);
    case 6:
      return read_keys<std::uint32_t>(path, tools::key_format::sosd);
    default:
      return read_keys<std::uint64_t>(path, tools::key_format::sosd);
  }
}
