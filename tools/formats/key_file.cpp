#include "formats/key_file.hpp"

#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>

#include <fmt/core.h>
#include <copse/error.hpp>

#include "input/ascii.hpp"

namespace tools {

static_assert(std::endian::native == std::endian::little, "SOSD keys are read as they lie");

key_file_kind identify_key_file(const std::string& path) {
  // The header is in docs/file-format.md. A pipe is left alone, since it can be read only once.
  constexpr std::string_view magic = "\211COPSE\r\n";
  constexpr std::array<std::string_view, 7> types{"", "u32", "i32", "f32", "u64", "i64", "f64"};
  std::array<char, 14> header{};
  std::error_code unreadable;
  if (path != "-" && std::filesystem::is_regular_file(path, unreadable)) {
    std::ifstream(path, std::ios::binary).read(header.data(), header.size());
  }
  if (std::string_view(header.data(), magic.size()) == magic) {
    // A pair or an unknown type is left for `load` to name.
    const auto first = static_cast<unsigned char>(header[12]);
    return {key_format::saved_index, first < types.size() && header[13] == 0 ? types[first] : ""};
  }

  const std::string name = to_upper(path);
  if (name.ends_with(".COPSE")) {
    return {key_format::saved_index};
  }
  if (name.ends_with("_UINT32") || name.ends_with("_UINT64")) {
    return {key_format::sosd, name.ends_with("32") ? "u32" : "u64"};
  }
  return {};
}

sosd_reader::sosd_reader(const std::string& path, std::size_t key_bytes)
    : path_(path), input_(path, std::ios::binary), key_bytes_(key_bytes) {
  if (!input_) {
    throw copse::file_error(fmt::format("{}: cannot open it: {}", path, std::strerror(errno)));
  }
  std::uint64_t count = 0;
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  if (no_size || size < sizeof count ||
      !input_.read(reinterpret_cast<char*>(&count), sizeof count)) {
    throw copse::file_error(path + ": an SOSD file is a regular file of at least 8 bytes");
  }
  const std::uintmax_t body = size - sizeof count;
  if (body % key_bytes != 0 || body / key_bytes != count) {
    throw copse::file_error(
        fmt::format("{}: the SOSD header counts {} keys of {} bytes, but {} bytes follow it", path,
                    count, key_bytes, body));
  }
  remaining_ = count;
}

void sosd_reader::read(void* keys, std::size_t count) {
  if (!input_.read(static_cast<char*>(keys), static_cast<std::streamsize>(count * key_bytes_))) {
    throw copse::file_error(path_ + ": cannot read all of its keys");
  }
  remaining_ -= count;
}

}  // namespace tools
