#include "launch/disk_cache.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <locale>
#include <sstream>
#include <string_view>
#include <tuple>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <zlib.h>

#include <copse/error.hpp>

#include "runtime/atomic_file.hpp"

namespace copse::detail {
namespace {

namespace fs = std::filesystem;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path cache_folder() {
  const fs::path base = variable("XDG_CACHE_HOME");
  const fs::path home = variable("HOME");
  return base.is_absolute() ? base / "copse" : home.empty() ? home : home / ".cache" / "copse";
}

fs::path entry_path(const std::string& key) {
  return cache_folder() / fmt::format("{:016x}.bin", std::hash<std::string>{}(key));
}

/// An entry is this line, then the key itself, then the signatures and the binary.
std::string checksum_line(std::string_view body) {
  return fmt::format("copse program 1 {:08x}\n",
                     crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

/// Many file systems do not keep the time of the last read by themselves.
void mark_as_used(const fs::path& entry) {
  const std::array<timespec, 2> times{{{0, UTIME_NOW}, {0, UTIME_OMIT}}};
  utimensat(AT_FDCWD, entry.c_str(), times.data(), 0);
}

/// Removes the entries that have gone unused for longest, until the rest fit.
void trim_cache() {
  std::vector<std::tuple<std::time_t, std::size_t, fs::path>> entries;
  std::error_code ignored;
  for (fs::directory_iterator file(cache_folder(), ignored), end; file != end;
       file.increment(ignored)) {
    struct stat facts {};
    if (file->path().extension() == ".bin" && lstat(file->path().c_str(), &facts) == 0) {
      entries.emplace_back(facts.st_atime, facts.st_size, file->path());
    }
  }
  std::ranges::sort(entries, std::greater{});
  std::size_t kept = 0;
  for (const auto& [used, bytes, path] : entries) {
    if ((kept += bytes) > max_cache_bytes) {
      fs::remove(path, ignored);
    }
  }
}

}  // namespace

bool disk_cache_enabled() { return variable("COPSE_CACHE") != "off" && !cache_folder().empty(); }

std::optional<cached_binary> load_binary(const std::string& key) {
  std::ostringstream content;
  content << std::ifstream(entry_path(key), std::ios::binary).rdbuf();
  const std::string_view all = content.view();
  const std::string_view body = all.substr(all.find('\n') + 1);
  const std::string start = key + '\0';
  if (!all.starts_with(checksum_line(body)) || !body.starts_with(start)) {
    return std::nullopt;
  }

  std::istringstream in(std::string(body.substr(start.size())));
  in.imbue(std::locale::classic());
  cached_binary entry;
  std::size_t kernels = 0;
  in >> kernels;
  entry.signatures.resize(kernels);
  for (signature& kernel : entry.signatures) {
    std::size_t count = 0;
    in >> kernel.name >> count;
    kernel.parameters.resize(count);
    for (parameter& one : kernel.parameters) {
      int place = 0;
      in >> std::quoted(one.name) >> std::quoted(one.type) >> place >> one.read_only;
      one.place = static_cast<parameter::space>(place);
    }
  }
  if (!in.ignore()) {
    return std::nullopt;
  }
  entry.binary = in.view().substr(static_cast<std::size_t>(in.tellg()));
  mark_as_used(entry_path(key));
  return entry;
}

void store_binary(const std::string& key, const cached_binary& entry) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << key << '\0' << entry.signatures.size() << '\n';
  for (const signature& kernel : entry.signatures) {
    out << kernel.name << ' ' << kernel.parameters.size() << '\n';
    for (const parameter& one : kernel.parameters) {
      out << std::quoted(one.name) << ' ' << std::quoted(one.type) << ' '
          << static_cast<int>(one.place) << ' ' << one.read_only << '\n';
    }
  }
  out << entry.binary;
  const std::string whole = checksum_line(out.view()).append(out.view());

  std::error_code ignored;
  fs::create_directories(cache_folder(), ignored);
  // The old entry is of no use, and its owner, mode or links could make the write refuse.
  fs::remove(entry_path(key), ignored);
  try {
    atomic_file file(entry_path(key));
    file.write(whole.data(), whole.size());
    file.commit();
  } catch (const file_error&) {
    // A read-only or full cache folder must not stop the program.
  }
  trim_cache();
}

}  // namespace copse::detail
