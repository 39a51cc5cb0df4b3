#include "runtime/atomic_file.hpp"

#include <cerrno>
#include <map>
#include <optional>
#include <random>
#include <sstream>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <copse/error.hpp>

namespace copse::detail {
namespace {

// As many as Linux follows.
constexpr int most_links = 40;

using extended_attributes = std::map<std::string, std::string>;

std::filesystem::path folder_of(const std::filesystem::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

bool lies_in_proc(const std::filesystem::path& file) {
  struct statfs system {};
  return statfs(folder_of(file).c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/// Linux drops or recomputes these when a file is written.
bool depends_on_content(const std::string& attribute) {
  return attribute == "security.capability" || attribute == "security.ima" ||
         attribute == "security.evm";
}

/// They include the access control list. A failure gives nothing, and sets `errno`.
std::optional<extended_attributes> attributes_of(const std::filesystem::path& file) {
  std::string buffer(XATTR_LIST_MAX, '\0');
  ssize_t bytes = listxattr(file.c_str(), buffer.data(), buffer.size());
  if (bytes < 0) {
    return errno == ENOTSUP ? std::optional(extended_attributes()) : std::nullopt;
  }
  extended_attributes found;
  std::istringstream names(buffer.substr(0, static_cast<std::size_t>(bytes)));
  buffer.resize(XATTR_SIZE_MAX);
  for (std::string name; std::getline(names, name, '\0');) {
    if (depends_on_content(name)) {
      continue;
    }
    bytes = getxattr(file.c_str(), name.c_str(), buffer.data(), buffer.size());
    if (bytes >= 0) {
      found[name] = buffer.substr(0, static_cast<std::size_t>(bytes));
    } else if (errno != ENODATA) {
      return std::nullopt;
    }
  }
  return found;
}

}  // namespace

// After the constructor that it delegates to, a refusal runs the destructor.
atomic_file::atomic_file(const std::filesystem::path& path) : atomic_file() {
  name_ = path;
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) {
    fail();
  }
  if (exists && !S_ISREG(old.st_mode)) {
    refuse("it is not a regular file");
  }
  follow_links();
  if (!exists) {
    create_temporary(DEFFILEMODE);
    return;
  }
  if (faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) != 0) {
    fail();
  }
  if (old.st_nlink > 1) {
    refuse(
        fmt::format("it has {} hard links, and replacing it would leave the others with the "
                    "old content; remove this one first, or choose another name",
                    old.st_nlink));
  }
  // Nobody else may open it before it has the old file's permissions.
  create_temporary(S_IRUSR | S_IWUSR);
  take_over_from(old);
}

atomic_file::~atomic_file() {
  if (file_ != nullptr) {
    std::fclose(file_);
  }
  if (!temporary_.empty()) {
    unlink(temporary_.c_str());
  }
}

void atomic_file::write(const void* data, std::size_t bytes) {
  if (bytes != 0 && std::fwrite(data, 1, bytes, file_) != bytes) {
    fail();
  }
}

void atomic_file::commit() {
  // The content must be on the disk before the name is, or a crash could leave an empty file.
  if (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0) {
    fail();
  }
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    fail("the new file cannot take its place: ");
  }
  temporary_.clear();
}

void atomic_file::follow_links() {
  target_ = name_;
  for (int followed = 0; followed <= most_links; ++followed) {
    std::error_code no_link;
    const std::filesystem::path next = std::filesystem::read_symlink(target_, no_link);
    if (no_link) {
      return;
    }
    // Whoever has that file open would be left with the old one.
    if (lies_in_proc(target_)) {
      refuse("it stands for an open file, which cannot be replaced; give a file's own name");
    }
    target_ = target_.parent_path() / next;
  }
  errno = ELOOP;
  fail();
}

void atomic_file::create_temporary(mode_t mode) {
  std::random_device random;
  const std::filesystem::path folder = folder_of(target_);
  std::filesystem::path name = folder / fmt::format(".copse-{:08x}{:08x}.tmp", random(), random());
  const std::string step = fmt::format("no file can be made in '{}': ", folder.string());
  const int descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0) {
    fail(step);
  }
  temporary_ = std::move(name);
  file_ = fdopen(descriptor, "wb");
  if (file_ == nullptr) {
    close(descriptor);
    fail();
  }
}

// Only what differs is set, since some file systems refuse any change.
void atomic_file::take_over_from(const struct stat& old) const {
  const int descriptor = fileno(file_);
  struct stat fresh {};
  if (fstat(descriptor, &fresh) != 0) {
    fail();
  }
  if ((fresh.st_uid != old.st_uid || fresh.st_gid != old.st_gid) &&
      fchown(descriptor, old.st_uid, old.st_gid) != 0) {
    fail("a new file in its place cannot keep its owner and group: ");
  }
  copy_extended_attributes();
  if (fstat(descriptor, &fresh) != 0 ||
      (fresh.st_mode != old.st_mode && fchmod(descriptor, old.st_mode & ALLPERMS) != 0)) {
    fail("a new file in its place cannot keep its mode: ");
  }
}

void atomic_file::copy_extended_attributes() const {
  constexpr std::string_view step = "a new file in its place cannot keep its extended attributes: ";
  const std::optional<extended_attributes> wanted = attributes_of(target_);
  // A new file may have some from its folder.
  const auto given = wanted ? attributes_of(temporary_) : std::nullopt;
  if (!wanted || !given) {
    fail(step);
  }
  for (const auto& [name, value] : *given) {
    if (!wanted->contains(name) && fremovexattr(fileno(file_), name.c_str()) != 0) {
      fail(step);
    }
  }
  for (const auto& [name, value] : *wanted) {
    if ((!given->contains(name) || given->at(name) != value) &&
        fsetxattr(fileno(file_), name.c_str(), value.data(), value.size(), 0) != 0) {
      fail(step);
    }
  }
}

void atomic_file::fail(std::string_view step) const {
  const std::string reason = std::generic_category().message(errno);
  refuse(fmt::format("{}{}", step, reason));
}

void atomic_file::refuse(std::string_view reason) const {
  throw file_error(fmt::format("cannot write '{}': {}", name_.string(), reason));
}

}  // namespace copse::detail
