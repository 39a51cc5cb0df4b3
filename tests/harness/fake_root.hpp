#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "harness/scratch_folder.hpp"

namespace copse::test {

/// A folder that stands for "/", for code that reads /dev, /proc or /sys.
class fake_root {
 public:
  fake_root() {
    permissions(path().parent_path(),
                std::filesystem::perms::group_exec | std::filesystem::perms::others_exec,
                std::filesystem::perm_options::add);
  }

  [[nodiscard]] std::filesystem::path path() const { return scratch_ / "root"; }

  /// Makes the file's folders too.
  void write(const std::string& file, const std::string& content = "") const {
    create_directories((path() / file).parent_path());
    std::ofstream(path() / file) << content;
  }

 private:
  scratch_folder scratch_;
};

}  // namespace copse::test
