#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>

namespace copse::detail {

/// Writes a temporary file beside the target, which `commit` renames over it. Without a commit the
/// target stays as it was. Throws `file_error`.
class atomic_file {
 public:
  explicit atomic_file(const std::filesystem::path& target);
  atomic_file(const atomic_file&) = delete;
  atomic_file& operator=(const atomic_file&) = delete;
  ~atomic_file();

  void write(const void* data, std::size_t bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
};

}  // namespace copse::detail
