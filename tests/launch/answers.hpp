#pragma once

// Programs that show what they were built from, by the numbers that their kernel writes.

#include <filesystem>
#include <fstream>
#include <string>

#include <copse/kernel.hpp>

#include "harness/test_device.hpp"
#include "runtime/number_kernels.hpp"

namespace copse::test {

/// A kernel "answers" that writes these constants, separated by commas.
inline std::string answering(const std::string& constants) {
  return "kernel void answers(global uint* out) { const uint all[] = {" + constants +
         "}; for (uint i = 0; i < sizeof all / 4; ++i) out[i] = all[i]; }\n";
}

inline numbers answers_of(const kernel& answers, std::size_t count = 1,
                          const context& device = test_device()) {
  number_array out(device, count);
  answers(ndrange{1}, out);
  return out.to_vector();
}

inline numbers answers_of(const program& built, std::size_t count = 1,
                          const context& device = test_device()) {
  return answers_of(kernel(built, "answers"), count, device);
}

inline void write_source(const std::filesystem::path& path, const std::string& text) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << text;
}

inline std::string bytes_in(const std::filesystem::path& path) {
  std::string bytes(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

}  // namespace copse::test
