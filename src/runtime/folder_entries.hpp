#pragma once

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <vector>

namespace copse::detail {

/// By name; none if the folder cannot be read.
inline std::vector<std::filesystem::path> folder_entries(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry(folder, unreadable), end; entry != end;
       entry.increment(unreadable)) {
    entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

}  // namespace copse::detail
