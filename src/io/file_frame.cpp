#include "io/file_frame.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

#include <fmt/core.h>
#include <zlib.h>

#include <copse/error.hpp>

#include "runtime/atomic_file.hpp"
#include "runtime/interruption.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "files hold numbers as memory does");
static_assert(sizeof(file_header) == 32);

std::uint32_t checksum(const void* data, std::size_t bytes, std::uint32_t so_far = 0) {
  return bytes == 0
             ? so_far
             : static_cast<std::uint32_t>(crc32_z(so_far, static_cast<const Bytef*>(data), bytes));
}

std::uint32_t checksum_of(const file_header& header) {
  return checksum(&header, offsetof(file_header, header_checksum));
}

template <class Byte, class Visit>
void for_each_stretch(std::span<Byte> bytes, Visit visit) {
  for (std::size_t first = 0; first < bytes.size(); first += bytes_between_checks) {
    allow_interruption();
    visit(bytes.subspan(first, std::min(bytes_between_checks, bytes.size() - first)));
  }
}

}  // namespace

void write_file(const std::filesystem::path& path, file_header header,
                std::span<const std::span<const std::byte>> body) {
  for (const auto part : body) {
    for_each_stretch(part, [&](auto stretch) {
      header.body_checksum = checksum(stretch.data(), stretch.size(), header.body_checksum);
    });
  }
  header.header_checksum = checksum_of(header);
  atomic_file file(path);
  file.write(&header, sizeof(header));
  for (const auto part : body) {
    for_each_stretch(part, [&](auto stretch) { file.write(stretch.data(), stretch.size()); });
  }
  file.commit();
}

file_reader::file_reader(const std::filesystem::path& path) : path_(path) {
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

  const std::size_t present = std::min(file_bytes_, sizeof(header_));
  read(std::as_writable_bytes(std::span(&header_, 1)).first(present));
  checksum_ = 0;
  if (header_.magic != file_header{}.magic) {
    refuse("it is not a Copse file");
  }
  if (present < sizeof(header_)) {
    refuse(fmt::format("it is cut short: it has {} bytes, and the header alone takes {}", present,
                       sizeof(header_)));
  }
  // Every version keeps this checksum in its place, so that damage is not taken for novelty.
  if (checksum_of(header_) != header_.header_checksum) {
    refuse("it is damaged: its header does not match its checksum");
  }
  if (header_.version > columns_version) {
    refuse(
        fmt::format("it is newer: it has format version {}, and this release reads up to {}; "
                    "upgrade Copse",
                    header_.version, columns_version));
  }
  if (header_.version == 0 || header_.count > max_entries) {
    refuse("it is damaged: its header has an impossible version or count");
  }
}

void file_reader::expect_body(std::uint64_t bytes) const {
  const std::uint64_t expected = sizeof(header_) + bytes;
  if (file_bytes_ != expected) {
    refuse(fmt::format("it is {}: {} entries take {} bytes, but it has {}",
                       file_bytes_ < expected ? "cut short" : "damaged", header_.count, expected,
                       file_bytes_));
  }
}

void file_reader::expect_at_least(std::uint64_t bytes) const {
  if (file_bytes_ < sizeof(header_) + bytes) {
    refuse(fmt::format("it is cut short: it takes {} bytes or more, but has {}",
                       sizeof(header_) + bytes, file_bytes_));
  }
}

void file_reader::read(std::span<std::byte> target) {
  for_each_stretch(target, [&](auto stretch) {
    if (!file_.read(reinterpret_cast<char*>(stretch.data()), std::ssize(stretch))) {
      refuse("it is cut short, or reading it failed");
    }
    checksum_ = checksum(stretch.data(), stretch.size(), checksum_);
  });
}

void file_reader::check_body() const {
  if (checksum_ != header_.body_checksum) {
    refuse("it is damaged: its entries do not match their checksum");
  }
}

void file_reader::refuse(const std::string& reason) const { refuse_file(path_, reason); }

void refuse_file(const std::filesystem::path& path, const std::string& reason) {
  throw file_error(fmt::format("cannot load '{}': {}", path.string(), reason));
}

std::size_t packed_bytes(key_type type) { return bytes_of(type.first) + bytes_of(type.second); }

// Only a pair of a narrow and a wide part has padding: each part starts a half of the key.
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

}  // namespace copse::detail
