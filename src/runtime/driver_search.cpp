#include "runtime/driver_search.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

#include "runtime/folder_entries.hpp"

namespace copse::detail {
namespace {

/// These variables name code to run, so a setuid program must not heed them.
std::string trusted_variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

/// Empty if the file names none.
std::string registered_library(const std::filesystem::path& file,
                               const std::filesystem::path& prefix) {
  std::string line;
  std::getline(std::ifstream(file) >> std::ws, line);
  line.erase(line.find_last_not_of(" \t\r") + 1);
  const std::filesystem::path named = line;
  std::error_code unreadable;
  if (named.is_absolute() && is_regular_file(named, unreadable)) {
    return line;
  }
  // A wheel cannot know where it will be installed, so Intel's names a folder that does not exist.
  const std::filesystem::path beside = prefix / "lib" / named.filename();
  if (prefix != "/" && is_regular_file(beside, unreadable)) {
    return beside;
  }
  // That wheel also registers a driver that it does not bring, which is not worth a message.
  return prefix != "/" && named.has_parent_path() ? "" : line;
}

}  // namespace

std::string driver_setting() {
  for (const char* name : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"}) {
    if (!trusted_variable(name).empty()) {
      return name;
    }
  }
  return {};
}

std::vector<std::string> driver_libraries(const std::vector<std::string>& prefixes) {
  std::vector<std::string> libraries;
  const auto add = [&](const std::string& library) {
    // conda's CUDA registers a loader as if it were a driver.
    if (!library.empty() &&
        !std::filesystem::path(library).stem().string().starts_with("libOpenCL") &&
        std::ranges::count(libraries, library) == 0) {
      libraries.push_back(library);
    }
  };
  if (!driver_setting().empty()) {
    std::istringstream names(trusted_variable("OCL_ICD_FILENAMES"));
    for (std::string name; std::getline(names, name, ':');) {
      add(name);
    }
    return libraries;
  }
  add(nvidia_library);
  // conda's loader does not read the system's folder.
  std::vector<std::string> places{"/", trusted_variable("CONDA_PREFIX")};
  places.insert(places.end(), prefixes.begin(), prefixes.end());
  for (const std::string& prefix : places) {
    if (prefix.starts_with('/')) {
      for (const std::filesystem::path& file : folder_entries(prefix + "/etc/OpenCL/vendors")) {
        add(file.extension() == ".icd" ? registered_library(file, prefix) : "");
      }
    }
  }
  return libraries;
}

}  // namespace copse::detail
