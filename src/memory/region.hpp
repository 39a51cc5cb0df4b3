#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <copse/context.hpp>
#include <copse/detail/argument.hpp>
#include <copse/detail/buffer.hpp>

namespace copse::detail {

/// Shared ownership of untyped device memory, as the library's own kernels take it: a place in an
/// SVM allocation, or a plain buffer. Offsets and sizes are in bytes.
class region {
 public:
  /// A null pointer, for a kernel's optional argument.
  explicit region(const context& owner) : owner_(owner) {}
  region(std::shared_ptr<allocation> memory, std::size_t offset);
  region(const context& owner, std::shared_ptr<_cl_mem> plain)
      : owner_(owner), plain_(std::move(plain)), handle_(plain_.get()) {}

  /// A plain buffer of unspecified content, which may be released with work in flight.
  static region scratch(const context& owner, std::size_t count, std::size_t element_bytes);
  /// The same, with every byte zero.
  static region zeroed(const context& owner, std::size_t count, std::size_t element_bytes);
  /// The column's own memory if it is on the device, or else a copy in scratch.
  static region of(const context& owner, column source, std::size_t element_bytes);

  [[nodiscard]] const context& owner() const noexcept { return owner_; }
  [[nodiscard]] bool null() const noexcept { return !memory_ && !plain_; }
  /// The same memory from `offset` on. A plain buffer has only the offset 0.
  [[nodiscard]] region from(std::size_t offset) const;
  [[nodiscard]] argument as_argument() const;

  /// These three block.
  void upload(const void* source, std::size_t bytes) const;
  void download(void* target, std::size_t bytes, std::size_t offset = 0) const;

  template <class T>
  [[nodiscard]] T element(std::size_t position = 0) const {
    T value{};
    download(&value, sizeof(T), position * sizeof(T));
    return value;
  }

  void fill(std::uint8_t value, std::size_t bytes) const;
  /// Both regions must be SVM.
  void copy_from(const region& source, std::size_t bytes) const;

 private:
  context owner_;
  std::shared_ptr<allocation> memory_;
  std::byte* address_ = nullptr;
  std::shared_ptr<_cl_mem> plain_;
  cl_mem handle_ = nullptr;
};

}  // namespace copse::detail
