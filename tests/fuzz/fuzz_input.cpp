#include "fuzz_input.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include <copse/error.hpp>

const std::string& as_file(std::string_view content) {
  static const int descriptor = memfd_create("fuzz-input", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  const auto size = static_cast<off_t>(content.size());
  expect(ftruncate(descriptor, size) == 0 &&
             pwrite(descriptor, content.data(), content.size(), 0) == size,
         "the input is written");
  return path;
}

void expect(bool condition, const char* promise) {
  if (!condition) {
    throw std::logic_error(promise);
  }
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const copse::file_error& refusal) {
    expect(std::string_view(refusal.what()).find_first_of("\033\r\n") == std::string_view::npos,
           "a message is one line, and cannot steer a terminal");
  }
  return 0;
}
