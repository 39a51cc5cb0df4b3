#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string_view>

#include <sys/stat.h>

namespace copse::detail {

/// Does what writing to a path would do, but atomically: it writes a temporary file beside the one
/// that the path leads to, and `commit` renames it over that. Without a commit the old file stays
/// as it was. Throws `file_error`, also where a rename would have another effect than a write.
class atomic_file {
 public:
  explicit atomic_file(const std::filesystem::path& path);
  atomic_file(const atomic_file&) = delete;
  atomic_file& operator=(const atomic_file&) = delete;
  ~atomic_file();

  void write(const void* data, std::size_t bytes);
  void commit();

 private:
  atomic_file() = default;

  void follow_links();
  void create_temporary(mode_t mode);
  void take_over_from(const struct stat& old) const;
  void copy_extended_attributes() const;
  /// With the reason in `errno`.
  [[noreturn]] void fail(std::string_view step = {}) const;
  [[noreturn]] void refuse(std::string_view reason) const;

  /// As the caller gave it.
  std::filesystem::path name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
};

}  // namespace copse::detail
