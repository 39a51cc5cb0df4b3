// A save does what writing to its path would have done, or refuses.

#include <fcntl.h>
#include <grp.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <copse/error.hpp>

#include "harness/catch.hpp"
#include "harness/forked_child.hpp"
#include "harness/scratch_folder.hpp"
#include "io/entry_file.hpp"

namespace copse::test {
namespace {

namespace fs = std::filesystem;

constexpr uid_t ordinary_user = 54321;
constexpr gid_t ordinary_group = 54322;
constexpr const char* access_list = "system.posix_acl_access";

/// "saved", or the refusal.
std::string outcome_of_save(const fs::path& path) {
  try {
    detail::write_entries(path, {detail::scalar::u32}, {1, std::vector<std::byte>(4), {}});
    return "saved";
  } catch (const file_error& refusal) {
    return refusal.what();
  }
}

std::string text_in(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

bool is_saved_file(const fs::path& path) { return text_in(path).starts_with("\211COPSE"); }

std::tuple<uid_t, gid_t, mode_t> ownership_of(const fs::path& path) {
  struct stat found {};
  REQUIRE(stat(path.c_str(), &found) == 0);
  return {found.st_uid, found.st_gid, found.st_mode};
}

std::string attribute_of(const fs::path& path, const char* name) {
  std::array<char, 256> value{};
  const ssize_t bytes = getxattr(path.c_str(), name, value.data(), value.size());
  return bytes < 0 ? "none" : std::string(value.data(), static_cast<std::size_t>(bytes));
}

/// Gives the file a list that lets one more user read and write.
bool grant_access(const fs::path& path, const char* list_name) {
  constexpr auto nobody = static_cast<__u32>(ACL_UNDEFINED_ID);
  const struct {
    posix_acl_xattr_header header{POSIX_ACL_XATTR_VERSION};
    std::array<posix_acl_xattr_entry, 5> entries{{{ACL_USER_OBJ, 6, nobody},
                                                  {ACL_USER, 6, ordinary_user},
                                                  {ACL_GROUP_OBJ, 0, nobody},
                                                  {ACL_MASK, 6, nobody},
                                                  {ACL_OTHER, 0, nobody}}};
  } list;
  return setxattr(path.c_str(), list_name, &list, sizeof(list), 0) == 0;
}

/// A folder with one file.
class old_file {
 protected:
  old_file() { std::ofstream(file) << "old"; }

  [[nodiscard]] std::ptrdiff_t names_in_folder() const {
    return std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator());
  }

  void check_untouched(std::ptrdiff_t names = 1) const {
    CHECK(text_in(file) == "old");
    CHECK(names_in_folder() == names);
  }

  /// Hands the folder and the file to the ordinary user, if this is root and there is one.
  [[nodiscard]] bool hand_over() const {
    return geteuid() == 0 && chown(folder.path().c_str(), ordinary_user, ordinary_group) == 0 &&
           chown(file.c_str(), ordinary_user, ordinary_group) == 0;
  }

  [[nodiscard]] std::string outcome_without_privileges() const {
    return in_forked_child([&]() -> std::string {
      fs::current_path(folder.path());
      if (geteuid() == 0 && (setgroups(0, nullptr) != 0 || setgid(ordinary_group) != 0 ||
                             setuid(ordinary_user) != 0)) {
        return "still root";
      }
      return outcome_of_save(file.filename());
    });
  }

  scratch_folder folder;
  fs::path file = folder / "file";
};

TEST_CASE_METHOD(old_file, "a save through a chain of links reaches its end, existing or not") {
  const std::string end = GENERATE("file", "absent");
  fs::create_directories(folder / "deep/down");
  fs::create_directory_symlink("deep/down", folder / "shortcut");
  // The dots count from where the link is, not from the way that led to it.
  fs::create_symlink("../../" + end, folder / "deep/down/last");
  fs::create_symlink(folder / "shortcut/last", folder / "middle");
  fs::create_symlink("middle", folder / "first");
  CHECK(outcome_of_save(folder / "first") == "saved");
  CHECK(is_saved_file(folder / end));
  for (const char* link : {"first", "middle", "deep/down/last"}) {
    CHECK(fs::is_symlink(folder / link));
  }
}

TEST_CASE_METHOD(old_file, "a save through a link that can lead to no file is refused") {
  for (const auto& [target, reason] : {std::pair{"link", "levels of symbolic links"},
                                       {"absent/file", "No such file"},
                                       {"absent/", "No such file"},
                                       {"file/file", "Not a directory"},
                                       {".", "not a regular file"}}) {
    fs::create_symlink(target, folder / "link");
    CHECK_THAT(outcome_of_save(folder / "link"),
               ContainsSubstring(folder / "link") && ContainsSubstring(reason));
    CHECK(fs::is_symlink(folder / "link"));
    check_untouched(2);
    fs::remove(folder / "link");
  }
}

TEST_CASE_METHOD(old_file, "a save to the name of an open descriptor is refused") {
  const auto with_output_appended = [&](const fs::path& path) {
    return in_forked_child([&] {
      dup2(open(file.c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
      return outcome_of_save(path);
    });
  };
  fs::create_symlink("/proc/self/fd/1", folder / "link");
  fs::create_directory_symlink("/proc/self/fd", folder / "fd");
  for (const fs::path& path : {fs::path("/proc/self/fd/1"), folder / "link", folder / "fd/1"}) {
    CHECK_THAT(with_output_appended(path), ContainsSubstring("an open file"));
    check_untouched(3);
  }
}

TEST_CASE_METHOD(old_file, "a save may name its folder by a descriptor") {
  const int descriptor = open(folder.path().c_str(), O_RDONLY);
  CHECK(outcome_of_save("/proc/self/fd/" + std::to_string(descriptor) + "/file") == "saved");
  close(descriptor);
  CHECK(is_saved_file(file));
}

TEST_CASE_METHOD(old_file, "a save does not replace a pipe") {
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  CHECK_THAT(outcome_of_save(folder / "pipe"), ContainsSubstring("not a regular file"));
  CHECK(fs::is_fifo(folder / "pipe"));
}

TEST_CASE_METHOD(old_file, "a save does not part a file from its hard links") {
  fs::create_hard_link(file, folder / "twin");
  CHECK_THAT(outcome_of_save(file), ContainsSubstring("2 hard links"));
  check_untouched(2);
}

TEST_CASE_METHOD(old_file, "a newly saved file has the permissions of any new file") {
  CHECK(outcome_of_save(folder / "new") == "saved");
  CHECK((ownership_of(folder / "new") == ownership_of(file)));
}

TEST_CASE_METHOD(old_file, "a save keeps the owner, the group and the mode") {
  const bool as_root = hand_over();
  for (const mode_t mode : {0600U, 0666U, 0751U, as_root ? 0444U : 0640U}) {
    REQUIRE(chmod(file.c_str(), mode) == 0);
    const auto before = ownership_of(file);
    CHECK(outcome_of_save(file) == "saved");
    CHECK((ownership_of(file) == before));
  }
}

TEST_CASE_METHOD(old_file, "a save needs the right to write both the file and its folder") {
  if (!hand_over() && geteuid() == 0) {
    SKIP("there is no other user than root");
  }
  fs::permissions(file, fs::perms::owner_read);
  CHECK_THAT(outcome_without_privileges(), ContainsSubstring("'file': Permission denied"));
  check_untouched();

  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::permissions(folder.path(), fs::perms::owner_read | fs::perms::owner_exec);
  CHECK_THAT(outcome_without_privileges(), ContainsSubstring("no file can be made in '.'"));
  check_untouched();

  fs::permissions(folder.path(), fs::perms::owner_all);
  CHECK(outcome_without_privileges() == "saved");
}

TEST_CASE_METHOD(old_file, "a save does not take a file from another user or group") {
  if (!hand_over()) {
    SKIP("only root can make another user's file");
  }
  REQUIRE(chmod(file.c_str(), 0666) == 0);
  for (const auto& [user, group] :
       {std::pair{ordinary_user + 1, ordinary_group}, {ordinary_user, ordinary_group + 1}}) {
    REQUIRE(chown(file.c_str(), user, group) == 0);
    CHECK_THAT(outcome_without_privileges(), ContainsSubstring("owner and group"));
    check_untouched();
  }
}

TEST_CASE_METHOD(old_file, "a save keeps extended attributes") {
  if (setxattr(file.c_str(), "user.origin", "a\0b", 3, 0) != 0) {
    SKIP("the file system has no extended attributes");
  }
  REQUIRE(setxattr(file.c_str(), "user.empty", "", 0, 0) == 0);
  CHECK(outcome_of_save(file) == "saved");
  CHECK(attribute_of(file, "user.origin") == std::string("a\0b", 3));
  CHECK(attribute_of(file, "user.empty").empty());
}

TEST_CASE_METHOD(old_file, "a save keeps an access control list, and adds none from the folder") {
  std::ofstream(folder / "shared") << "old";
  if (!grant_access(folder / "shared", access_list)) {
    SKIP("the file system has no access control lists");
  }
  const std::string list = attribute_of(folder / "shared", access_list);
  CHECK(outcome_of_save(folder / "shared") == "saved");
  CHECK((attribute_of(folder / "shared", access_list) == list));

  REQUIRE(grant_access(folder.path(), "system.posix_acl_default"));
  const auto before = ownership_of(file);
  CHECK(outcome_of_save(file) == "saved");
  CHECK(attribute_of(file, access_list) == "none");
  CHECK((ownership_of(file) == before));
  CHECK(outcome_of_save(folder / "new") == "saved");
  CHECK((attribute_of(folder / "new", access_list) == list));
}

}  // namespace
}  // namespace copse::test
