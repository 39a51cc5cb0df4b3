#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

struct gzFile_s;

namespace samples {

/// The bytes of a file, plain or gzipped; "-" is stdin. A long read shows its progress on a
/// terminal. Throws `copse::file_error` if the file is unreadable, or is gzipped and cut short.
class input_file {
 public:
  explicit input_file(const std::string& path);

  /// Fills `out`, or less of it at the end of the file. Gives the number of bytes.
  std::size_t read(void* out, std::size_t bytes);
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  struct closer {
    void operator()(gzFile_s* stream) const noexcept;
  };

  void report_progress();

  std::string name_;
  std::unique_ptr<gzFile_s, closer> stream_;
  std::uintmax_t size_ = 0;
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
};

}  // namespace samples
