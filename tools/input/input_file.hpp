#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct z_stream_s;
struct gz_header_s;

namespace tools {

/// The bytes of a file, plain or gzipped; "-" is stdin. Throws `copse::file_error` if the file is
/// unreadable, or is gzipped and is cut short, damaged or followed by other data.
class input_file {
 public:
  using deadline = std::optional<std::chrono::steady_clock::time_point>;

  explicit input_file(const std::string& path);

  /// The first bytes, or fewer if the file ends. It is for before the first `read`, which gives
  /// them again.
  std::string_view peek(std::size_t bytes);
  /// Fills `out`, or less of it at the end of the file. Gives the number of bytes. It waits for a
  /// pipe only until `latest`, and may then give fewer bytes, or none.
  std::size_t read(char* out, std::size_t bytes, deadline latest = std::nullopt);
  /// After a `read` that gave fewer bytes than were asked for, whether the file's end was the
  /// cause.
  [[nodiscard]] bool has_ended() const { return has_ended_; }

  /// After a `peek`, the size of a file that is regular and not gzipped.
  [[nodiscard]] std::optional<std::uint64_t> size_if_seekable() const;
  /// Fills `out` from such a file. Many threads may call it at once.
  void read_at(std::uint64_t offset, char* out, std::size_t bytes) const;

  /// Now and then shows on a terminal how far the reading is, given the bytes of text so far.
  void report_progress(std::uint64_t text_bytes);
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  struct closer {
    void operator()(std::FILE* file) const noexcept;
    void operator()(z_stream_s* stream) const noexcept;
    void operator()(gz_header_s* header) const noexcept;
  };

  [[noreturn]] void fail(std::string_view cause) const;
  /// Whether any bytes are pending, after reading more if there were none.
  bool fill();
  /// Waits until `fill` need not wait. Gives false if `latest` comes first.
  [[nodiscard]] bool await_bytes(deadline latest) const;
  std::size_t copy_some(std::span<unsigned char> out);
  void start_member();
  std::size_t inflate_some(std::span<unsigned char> out);
  std::size_t read_new(std::span<unsigned char> out, deadline latest = std::nullopt);

  std::string name_;
  std::unique_ptr<std::FILE, closer> file_;
  std::vector<unsigned char> buffer_;
  std::span<unsigned char> pending_;
  bool has_ended_ = false;
  std::string peeked_;
  std::size_t peeked_and_read_ = 0;
  /// Null for a plain file. Not a `gzFile`, which silently drops what follows the last member.
  std::unique_ptr<z_stream_s, closer> gzip_;
  std::unique_ptr<gz_header_s, closer> member_;
  /// The name of the member's first extra field.
  std::array<unsigned char, 2> extra_{};
  /// bgzip ends a file with an empty member.
  bool lacks_last_member_ = false;
  std::uintmax_t done_ = 0;
  std::uintmax_t size_ = 0;
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
};

}  // namespace tools
