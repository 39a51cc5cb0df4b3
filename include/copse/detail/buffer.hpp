#pragma once

#include <cstddef>
#include <memory>

#include <copse/context.hpp>
#include <copse/detail/argument.hpp>
#include <copse/detail/mapping.hpp>
#include <copse/detail/opencl.hpp>
#include <copse/sharing.hpp>

namespace copse::detail {

class buffer;

/// Elements to read, on the host or in a buffer.
struct raw_column {
  const void* host = nullptr;
  const buffer* device = nullptr;
  std::size_t size = 0;
  /// Where they start in the buffer.
  std::size_t first = 0;
};

/// Elements to write, on the host or in a buffer.
struct output_column {
  void* host = nullptr;
  buffer* device = nullptr;
  std::size_t size = 0;
  /// Where they start in the buffer.
  std::size_t first = 0;
};

/// An `array` without its element type. Positions and sizes count elements.
class buffer {
 public:
  /// The content is unspecified.
  buffer(const context& owner, std::size_t element_bytes, std::size_t size,
         sharing level = sharing::coarse);
  buffer(std::shared_ptr<allocation> memory, std::size_t element_bytes, std::size_t size);

  static buffer zeroed(const context& owner, std::size_t element_bytes, std::size_t size,
                       sharing level);

  buffer(buffer&&) noexcept = default;
  buffer& operator=(buffer&&) noexcept = default;
  ~buffer() = default;

  [[nodiscard]] const context& owner() const noexcept { return owner_; }
  [[nodiscard]] std::size_t size() const noexcept { return memory_ ? size_ : 0; }
  [[nodiscard]] std::size_t element_bytes() const noexcept { return element_bytes_; }
  [[nodiscard]] std::size_t bytes() const noexcept;
  [[nodiscard]] sharing level() const noexcept { return level_; }
  /// Throws `usage_error` after a move.
  [[nodiscard]] const std::shared_ptr<allocation>& memory() const;

  [[nodiscard]] mapping map(access mode, std::size_t first, std::size_t count) const;
  /// Throws `usage_error` unless the elements exist.
  void check_range(std::size_t first, std::size_t count) const;
  [[nodiscard]] argument as_argument(std::string type, access allowed, std::size_t first) const;

  void copy_in(std::size_t first, raw_column source);
  /// Waits for earlier work, and leaves the elements where they lie.
  void copy_out(std::size_t first, std::size_t count, void* target) const;
  /// These two copy on the device, from and to a buffer of the user's own, and wait.
  static buffer copy_of(const context& owner, cl_mem source, std::size_t element_bytes,
                        std::size_t size);
  void copy_out(cl_mem target) const;
  /// New elements are zero.
  void resize(std::size_t size);
  void append(raw_column source);

 private:
  void reserve(std::size_t size);

  context owner_;
  std::shared_ptr<allocation> memory_;
  std::size_t element_bytes_;
  std::size_t size_;
  sharing level_;
};

}  // namespace copse::detail
