#include "runtime/atomic_file.hpp"

#include <cerrno>
#include <random>
#include <system_error>

#include <fmt/core.h>
#include <unistd.h>

#include <copse/error.hpp>

namespace copse::detail {

atomic_file::atomic_file(const std::filesystem::path& target) : target_(target) {
  namespace fs = std::filesystem;
  std::error_code absent;
  const fs::file_status old = fs::status(target, absent);
  if (fs::exists(old)) {
    if (!fs::is_regular_file(old)) {
      throw file_error(fmt::format("cannot write '{}': it is not a regular file", target.string()));
    }
    target_ = fs::canonical(target, absent);  // Replace what a link points to, not the link.
  }
  std::random_device random;
  temporary_ = target_.parent_path() / fmt::format(".copse-{:08x}{:08x}.tmp", random(), random());
  file_ = std::fopen(temporary_.c_str(), "wbx");
  if (file_ == nullptr) {
    fail();
  }
  if (fs::exists(old)) {
    fs::permissions(temporary_, old.permissions(), absent);
  }
}

atomic_file::~atomic_file() {
  std::fclose(file_);
  std::error_code renamed;
  std::filesystem::remove(temporary_, renamed);
}

void atomic_file::write(const void* data, std::size_t bytes) {
  if (bytes != 0 && std::fwrite(data, 1, bytes, file_) != bytes) {
    fail();
  }
}

void atomic_file::commit() {
  // The content must be on the disk before the name is, or a crash could leave an empty file.
  if (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0 ||
      std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    fail();
  }
}

void atomic_file::fail() const {
  const std::string reason = std::generic_category().message(errno);
  throw file_error(fmt::format("cannot write '{}': {}", target_.string(), reason));
}

}  // namespace copse::detail
