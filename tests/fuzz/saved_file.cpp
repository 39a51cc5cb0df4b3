// Saved indexes, as docs/file-format.md describes them.

#include <algorithm>
#include <cstddef>
#include <string_view>

#include <copse/error.hpp>

#include "io/entry_file.hpp"
#include "runtime/key_type.hpp"
#include "saved_frame.hpp"

namespace {

using copse::detail::scalar;

constexpr std::size_t version_at = 8;

/// The file's own type, wherever that is one that an index can have.
copse::detail::key_type type_to_ask(std::string_view file) {
  const std::size_t type_at = file.size() > version_at && file[version_at] == 2 ? 32 : 12;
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
  fuzz_saved(input, [&](std::string_view file) { return loads(file, type_to_ask(input)); });
}
