#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <copse/context.hpp>
#include <copse/detail/argument.hpp>
#include <copse/detail/buffer.hpp>

#include "memory/block.hpp"
#include "memory/copy_crew.hpp"
#include "memory/device_copy.hpp"

namespace copse::detail {

/// Shared ownership of untyped device memory, as the library's own kernels take it. Offsets and
/// sizes are in bytes.
class region {
 public:
  /// A null pointer, for a kernel's optional argument.
  explicit region(const context& owner) : owner_(owner) {}
  /// The allocation where it lies now. If another thread moves it into SVM, this region goes on
  /// showing the content that it had.
  explicit region(std::shared_ptr<allocation> memory);
  region(const context& owner, shared_block storage)
      : owner_(owner), storage_(std::move(storage)) {}

  /// A plain buffer of unspecified content, which may be released with work in flight.
  static region scratch(const context& owner, std::size_t count, std::size_t element_bytes);
  /// The same, with every byte zero.
  static region zeroed(const context& owner, std::size_t count, std::size_t element_bytes);
  /// The column's own memory if it is on the device and suits kernels, or else a copy in scratch.
  static region of(const context& owner, raw_column source, std::size_t element_bytes);
  /// Takes over a reference to the buffer.
  static region adopt(const context& owner, cl_mem plain);

  [[nodiscard]] const context& owner() const noexcept { return owner_; }
  [[nodiscard]] bool null() const noexcept { return !storage_; }
  /// The same memory from `offset` on, for copies and fills.
  [[nodiscard]] region from(std::size_t offset) const;
  /// A kernel cannot start inside a plain buffer, and the library's read in aligned vectors.
  [[nodiscard]] bool suits_kernels() const noexcept;
  [[nodiscard]] argument as_argument() const;

  /// These five block.
  void upload(const void* source, std::size_t bytes) const;
  void upload(const byte_source& source, std::size_t bytes) const;
  void download(const byte_sink& sink, std::size_t bytes) const;
  void download(void* target, std::size_t bytes, delivery form = delivery::as_they_are) const;

  template <class T>
  [[nodiscard]] T element(std::size_t position = 0) const {
    T value{};
    from(position * sizeof(T)).download(&value, sizeof(T));
    return value;
  }

  void fill(std::uint8_t value, std::size_t bytes) const;
  void copy_from(const region& source, std::size_t bytes) const;

 private:
  /// Throws `usage_error` if a guard forbids the use.
  [[nodiscard]] block_place lend(access mode) const;
  void fill_by_copies(std::uint8_t value, std::size_t bytes) const;

  context owner_;
  /// Null for scratch, which no guard can reach.
  std::shared_ptr<allocation> memory_;
  shared_block storage_;
  std::size_t offset_ = 0;
};

/// Points an argument to a place in a block. A plain buffer has only the offset 0.
void point_to(argument& given, shared_block storage, std::size_t offset = 0);

}  // namespace copse::detail
