// Saved indexes, as docs/file-format.md describes them.

#include <zlib.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include <copse/error.hpp>

#include "fuzz_input.hpp"
#include "io/entry_file.hpp"
#include "runtime/key_type.hpp"

namespace {

using copse::detail::scalar;

constexpr std::size_t type_at = 12;
constexpr std::size_t entries_checksum_at = 24;
constexpr std::size_t header_checksum_at = 28;
constexpr std::size_t entries_at = 32;

void store_checksum(std::string& file, std::size_t at, std::string_view covered) {
  const auto checksum = static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(covered.data()), covered.size()));
  std::memcpy(&file[at], &checksum, sizeof checksum);
}

/// The file's own type, wherever that is one that an index can have.
copse::detail::key_type type_to_ask(std::string_view file) {
  const auto part = [&](std::size_t at, int least) {
    return static_cast<scalar>(std::clamp<int>(at < file.size() ? file[at] : 0, least, 6));
  };
  return {part(type_at, 1), part(type_at + 1, 0)};
}

bool loads(std::string_view file, copse::detail::key_type type) {
  try {
    const auto entries = copse::detail::read_entries(as_file(file), type);
    expect(entries.keys.size() == entries.size * copse::detail::bytes_of(type),
           "each entry has a key");
    expect(entries.rows.empty() || entries.rows.size() == entries.size, "all or none have a row");
    expect(std::count(entries.rows.begin(), entries.rows.end(), copse::npos) == 0,
           "no row is npos");
    return true;
  } catch (const copse::file_error&) {
    return false;
  }
}

}  // namespace

void fuzz(std::string_view input) {
  std::string repaired(input);
  if (input.size() >= entries_at) {
    store_checksum(repaired, entries_checksum_at, input.substr(entries_at));
    store_checksum(repaired, header_checksum_at, {repaired.data(), header_checksum_at});
  }
  const copse::detail::key_type type = type_to_ask(input);
  expect(!loads(input, type) || input == repaired, "a wrong checksum is refused");
  if (loads(repaired, type)) {
    expect(!loads(repaired + '\0', type), "a file with a byte more is refused");
    repaired.pop_back();
    expect(!loads(repaired, type), "a file with a byte less is refused");
  }
}
