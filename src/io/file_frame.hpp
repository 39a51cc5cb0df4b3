#pragma once

// What all versions of the format in docs/file-format.md share.

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include <copse/detail/type_name.hpp>
#include <copse/key.hpp>

namespace copse::detail {

/// A container holds at most this many entries, so that neither a rank nor a count is `npos`.
inline constexpr std::size_t max_entries = npos - 1;

inline constexpr std::uint32_t entries_version = 1;
inline constexpr std::uint32_t columns_version = 2;

struct file_header {
  std::array<char, 8> magic{'\x89', 'C', 'O', 'P', 'S', 'E', '\r', '\n'};
  std::uint32_t version = 0;
  /// Each version gives these its own meaning.
  std::array<std::byte, 4> details{};
  std::uint64_t count = 0;
  std::uint32_t body_checksum = 0;
  std::uint32_t header_checksum = 0;
};

/// Adds the checksums, and replaces the file atomically. Throws `file_error`.
void write_file(const std::filesystem::path& path, file_header header,
                std::span<const std::span<const std::byte>> body);

/// Reads a file from start to end. Every failure is a `file_error` that names the path.
class file_reader {
 public:
  /// Checks the header, but for its details and its count.
  explicit file_reader(const std::filesystem::path& path);

  [[nodiscard]] const file_header& header() const noexcept { return header_; }
  /// Refuses a file whose body has another size. Call it before allocating that much.
  void expect_body(std::uint64_t bytes) const;
  /// Refuses one whose body is shorter.
  void expect_at_least(std::uint64_t bytes) const;
  void read(std::span<std::byte> target);
  /// After the last read.
  void check_body() const;
  [[noreturn]] void refuse(const std::string& reason) const;

 private:
  std::filesystem::path path_;
  std::size_t file_bytes_ = 0;
  std::ifstream file_;
  file_header header_;
  std::uint32_t checksum_ = 0;
};

[[noreturn]] void refuse_file(const std::filesystem::path& path, const std::string& reason);

/// The size of a key in a file, where a pair has no padding.
std::size_t packed_bytes(key_type type);

/// These two change `count` keys between their forms in memory and in a file.
void pack(std::vector<std::byte>& keys, key_type type, std::size_t count);
void unpack(std::vector<std::byte>& keys, key_type type, std::size_t count);

}  // namespace copse::detail
