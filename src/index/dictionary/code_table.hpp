#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "index/dictionary/key_store.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {

/// The most keys that 32-bit slot numbers leave room for.
inline constexpr std::size_t max_dictionary_keys = 3'000'000'000;

/// The registers of a HyperLogLog sketch. This many give an estimate within about 3%.
using sketch = std::array<std::uint32_t, 1024>;

/// Where a batch's new keys first occur, counting its rows from `base`.
struct first_occurrences {
  /// By code, or null if that is not wanted.
  buffer* rows;
  row base;
};

/// Keys and the table that finds their codes, as in kernels/index/dictionary/table.cl. A copy
/// shares their memory. After changes to the original, even ones that failed, `restore` makes it
/// whole.
class code_table {
 public:
  /// With slots for that many keys.
  code_table(const context& device, const record_layout& layout, std::size_t size = 0);

  /// For each of `asked`, the first row of `known` with its key, or `npos`. It neither numbers nor
  /// copies the keys, and only enqueues.
  static void match(const record_layout& layout, const records& known, const records& asked,
                    const region& rows);

  [[nodiscard]] const key_store& keys() const noexcept { return keys_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return keys_.bytes() + slots_->bytes(); }

  /// Only enqueues.
  void find(const records& batch, const region& codes) const;
  /// For a batch of up to 2^30. Sets `written` before it changes memory that a copy may share.
  void insert(const records& batch, const region& codes, first_occurrences wanted, bool& written);
  void reserve(std::size_t size);
  /// Allocates nothing on the device.
  void restore() const;
  [[nodiscard]] code_table clone() const;
  /// A copy of the shape, the slots and the records, which have that size and no strings.
  [[nodiscard]] std::shared_ptr<allocation> in_one_block(std::size_t record_bytes) const;
  /// Whether there is one slot for each code, which a search for its key finds.
  [[nodiscard]] bool is_sound() const;

 private:
  struct table_shape {
    std::uint32_t capacity;
    std::uint32_t mask;
    std::uint32_t size;
  };

  [[nodiscard]] const context& owner() const noexcept { return slots_->owner(); }
  [[nodiscard]] table_shape shape() const noexcept;
  [[nodiscard]] library_program kernels(std::string_view file = "index/dictionary/table.cl") const;
  /// How many keys the slots may hold.
  [[nodiscard]] std::size_t room() const noexcept;
  /// Adds the batch, and the keys that it has not seen, to the sketch.
  [[nodiscard]] std::size_t estimate_size_with(const records& batch);
  /// New slots, for `size` keys and batches of `rows`.
  void rebuild(std::size_t size, std::size_t rows);
  /// Gives false if the table is too small, which then needs a rebuild.
  [[nodiscard]] bool try_insert(const records& batch, const region& codes,
                                first_occurrences wanted);

  std::size_t word_bytes_;
  bool encodes_;
  key_store keys_;
  std::shared_ptr<allocation> slots_;
  std::uint32_t mask_ = 0;
  std::size_t reserved_ = 0;
  /// Of the first `sketched_` keys.
  sketch sketch_{};
  std::size_t sketched_ = 0;
};

}  // namespace copse::detail
