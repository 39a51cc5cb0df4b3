#include "io/entry_file.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <ranges>
#include <string>

#include <fmt/core.h>
#include <zlib.h>

#include <copse/error.hpp>

#include "runtime/atomic_file.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "files hold numbers as memory does");

constexpr std::array<char, 8> magic{'\x89', 'C', 'O', 'P', 'S', 'E', '\r', '\n'};
constexpr std::uint32_t format_version = 1;
constexpr std::uint16_t has_rows = 1;

struct file_header {
  std::array<char, 8> magic;
  std::uint32_t version;
  key_type type;
  std::uint16_t flags;
  std::uint64_t count;
  std::uint32_t entries_checksum;
  std::uint32_t header_checksum;
};
static_assert(sizeof(file_header) == 32);

std::uint32_t checksum(const void* data, std::size_t bytes, std::uint32_t so_far = 0) {
  return bytes == 0
             ? so_far
             : static_cast<std::uint32_t>(crc32_z(so_far, static_cast<const Bytef*>(data), bytes));
}

std::uint32_t checksum_of(const file_header& header) {
  return checksum(&header, offsetof(file_header, header_checksum));
}

std::uint32_t checksum_of(const saved_entries& packed) {
  return checksum(packed.rows.data(), packed.rows.size() * sizeof(row),
                  checksum(packed.keys.data(), packed.keys.size()));
}

std::size_t packed_bytes(key_type type) { return bytes_of(type.first) + bytes_of(type.second); }

/// Only a pair of a narrow and a wide part has padding: each part starts a half of the key.
void pack(std::vector<std::byte>& keys, key_type type, std::size_t count) {
  const std::size_t width = packed_bytes(type);
  for (std::size_t i = 0; i < count && width != bytes_of(type); ++i) {
    const std::byte* key = &keys[i * bytes_of(type)];
    std::memmove(&keys[i * width], key, bytes_of(type.first));
    std::memmove(&keys[i * width + bytes_of(type.first)], key + 8, bytes_of(type.second));
  }
  keys.resize(count * width);
}

void unpack(std::vector<std::byte>& keys, key_type type, std::size_t count) {
  const std::size_t width = packed_bytes(type);
  keys.resize(count * bytes_of(type));
  for (std::size_t i = count; i-- != 0 && width != bytes_of(type);) {
    std::byte* key = &keys[i * bytes_of(type)];
    std::memmove(key + 8, &keys[i * width + bytes_of(type.first)], bytes_of(type.second));
    std::memmove(key, &keys[i * width], bytes_of(type.first));
  }
}

class entry_reader {
 public:
  explicit entry_reader(const std::filesystem::path& path) : path_(path) {
    std::error_code problem;
    if (!std::filesystem::is_regular_file(path, problem)) {
      refuse(problem ? problem.message() : "it is a directory, or no regular file");
    }
    // The size comes from the open file, since a save may replace the one at this path.
    file_.open(path, std::ios::binary | std::ios::ate);
    if (!file_) {
      refuse(std::generic_category().message(errno));
    }
    file_bytes_ = static_cast<std::size_t>(file_.tellg());
    file_.seekg(0);
  }

  saved_entries read(key_type type) {
    const file_header header = read_header();
    if (header.type != type) {
      refuse(fmt::format("it has another key type: its keys are {}, but the index's are {}",
                         name_of(header.type), name_of(type)));
    }
    const std::size_t rows = (header.flags & has_rows) != 0 ? header.count : 0;
    const std::size_t expected =
        sizeof(header) + header.count * packed_bytes(type) + rows * sizeof(row);
    if (file_bytes_ != expected) {
      refuse(fmt::format("it is {}: {} entries take {} bytes, but it has {}",
                         file_bytes_ < expected ? "cut short" : "damaged", header.count, expected,
                         file_bytes_));
    }

    saved_entries entries{header.count, {}, std::vector<row>(rows)};
    entries.keys.reserve(header.count * bytes_of(type));
    entries.keys.resize(header.count * packed_bytes(type));
    fill(entries.keys.data(), entries.keys.size());
    fill(entries.rows.data(), rows * sizeof(row));
    if (checksum_of(entries) != header.entries_checksum) {
      refuse("it is damaged: its entries do not match their checksum");
    }
    if (std::ranges::count(entries.rows, npos) != 0) {
      refuse("it is damaged: one of its rows is npos");
    }
    unpack(entries.keys, type, entries.size);
    return entries;
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw file_error(fmt::format("cannot load '{}': {}", path_.string(), reason));
  }

  void fill(void* target, std::size_t bytes) {
    if (!file_.read(static_cast<char*>(target), static_cast<std::streamsize>(bytes))) {
      refuse("it is cut short, or reading it failed");
    }
  }

  file_header read_header() {
    file_header header{};
    const std::size_t present = std::min(file_bytes_, sizeof(header));
    fill(&header, present);
    if (std::memcmp(&header, magic.data(), std::min(present, magic.size())) != 0) {
      refuse("it is not a Copse file");
    }
    if (present < sizeof(header)) {
      refuse(fmt::format("it is cut short: it has {} bytes, and the header alone takes {}", present,
                         sizeof(header)));
    }
    // Every version keeps this checksum in its place, so that damage is not taken for novelty.
    if (checksum_of(header) != header.header_checksum) {
      refuse("it is damaged: its header does not match its checksum");
    }
    if (header.version > format_version) {
      refuse(
          fmt::format("it is newer: it has format version {}, and this release reads up to {}; "
                      "upgrade Copse",
                      header.version, format_version));
    }
    if (header.version == 0 || header.type.first == scalar::none ||
        header.type.first > scalar::f64 || header.type.second > scalar::f64 ||
        (header.flags & ~has_rows) != 0 || header.count > max_entries) {
      refuse("it is damaged: its header has an impossible version, key type, flag or count");
    }
    return header;
  }

  const std::filesystem::path& path_;
  std::size_t file_bytes_ = 0;
  std::ifstream file_;
};

}  // namespace

void write_entries(const std::filesystem::path& path, key_type type, saved_entries entries) {
  pack(entries.keys, type, entries.size);
  row position = 0;
  if (std::ranges::all_of(entries.rows, [&](row value) { return value == position++; })) {
    entries.rows.clear();
  }
  const std::uint16_t flags = entries.rows.empty() ? 0 : has_rows;
  file_header header{magic, format_version, type, flags, entries.size, checksum_of(entries), 0};
  header.header_checksum = checksum_of(header);

  atomic_file file(path);
  file.write(&header, sizeof(header));
  file.write(entries.keys.data(), entries.keys.size());
  file.write(entries.rows.data(), entries.rows.size() * sizeof(row));
  file.commit();
}

saved_entries read_entries(const std::filesystem::path& path, key_type type) {
  return entry_reader(path).read(type);
}

}  // namespace copse::detail
