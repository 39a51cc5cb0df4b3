#pragma once

// A column in host memory, as some library has laid it out, and the reading of it in the form that
// the device needs.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <copse/context.hpp>
#include <copse/data_type.hpp>

namespace copse::detail {

enum class element_form : std::uint8_t {
  /// There are none, and every row is null.
  absent,
  /// Numbers of the layout's type: the stored one, or for times, decimals and codes any integer.
  numbers,
  /// Bytes, of which any but zero is true.
  flags,
  /// From the lowest bit of the first byte on.
  bits,
  /// Floats of 16 bits.
  halves,
  /// Little-endian integers of 16 bytes or more.
  long_integers,
  /// The rest are strings. These have one more offset, `i32`, `i64` or `u64`, than there are rows.
  offsets,
  /// Arrow's views of 16 bytes.
  views,
  /// Each has all the bytes of its element.
  fixed,
  /// The same, without the zeros at its end.
  padded,
  /// The same, of 32-bit code points.
  padded_utf32,
};

struct host_layout {
  element_form form = element_form::absent;
  /// Of `numbers` and `offsets`.
  key_type type{};
  /// The bytes of an element.
  std::size_t width = 0;
  /// Whether the chunks' `nulls` are a byte for each row that is not zero for a null. Or else they
  /// are Arrow's bits, which are zero for a null.
  bool null_bytes = false;
  /// Whether NaNs, negative codes and times that are the least `int64` are nulls too.
  bool sentinels = false;
};

/// Rows that lie together. Nothing in it need be aligned.
struct host_chunk {
  std::size_t size = 0;
  const std::byte* elements = nullptr;
  /// In bytes. It may be zero or negative.
  std::ptrdiff_t stride = 0;
  /// Null if no row is marked as null.
  const std::uint8_t* nulls = nullptr;
  /// Where the rows start among `bits` and `nulls`.
  std::size_t first_bit = 0;
  /// Those that `views` point into, or the one that `offsets` do.
  std::vector<std::span<const std::byte>> characters{};
  /// The categories that its codes count in.
  std::uint32_t first_category = 0;
  std::size_t category_count = 0;
  std::shared_ptr<const void> owner{};

  [[nodiscard]] const std::byte* element(std::size_t position) const {
    return elements + static_cast<std::ptrdiff_t>(position) * stride;
  }
};

/// One of Arrow's views. Up to 12 bytes follow the length itself, in place of the other members.
struct string_view_16 {
  static constexpr std::uint32_t most_inline = 12;

  std::uint32_t length;
  std::uint32_t prefix;
  std::uint32_t buffer;
  std::uint32_t offset;
};

/// The bits that any and that all of some strings' lengths have.
struct string_lengths {
  std::uint64_t any = 0;
  std::uint64_t all = UINT64_MAX;

  [[nodiscard]] bool are_equal() const noexcept { return any == all; }
  /// No string is longer.
  [[nodiscard]] std::uint64_t bound() const noexcept { return any; }
};

/// It never changes, holds no context, and is safe from many threads.
class host_data {
 public:
  /// Drops empty chunks. A row whose category is flagged in `null_categories` is null.
  host_data(data_type type, host_layout layout, std::vector<host_chunk> chunks,
            std::vector<std::uint8_t> null_categories = {});

  [[nodiscard]] const data_type& type() const noexcept { return type_; }
  [[nodiscard]] const host_layout& layout() const noexcept { return layout_; }
  [[nodiscard]] const std::vector<host_chunk>& chunks() const noexcept { return chunks_; }
  /// The first row of each chunk, and then the size.
  [[nodiscard]] const std::vector<std::size_t>& starts() const noexcept { return starts_; }
  [[nodiscard]] std::size_t size() const noexcept { return starts_.back(); }
  [[nodiscard]] const std::vector<std::uint8_t>& null_categories() const noexcept {
    return null_categories_;
  }

  /// Calls `visit(chunk, from, count, done)` on each chunk's part of those rows, of which `done`
  /// came before.
  template <class Visit>
  void for_each_run(std::size_t first, std::size_t count, Visit visit) const {
    for (std::size_t done = 0, at = chunk_of(first); done < count; ++at) {
      const std::size_t from = first + done - starts_[at];
      const std::size_t run = std::min(count - done, chunks_[at].size - from);
      visit(chunks_[at], from, run, done);
      done += run;
    }
  }
  [[nodiscard]] std::size_t chunk_of(std::size_t position) const;

  /// Throws `usage_error` if an offset, a view, a code or a decimal is out of its range. Only the
  /// first call that succeeds reads the rows, on all threads. Reading strings needs it first.
  void check(const context& device) const;

  /// Strings without offsets are measured in blocks of so many. A thread passes over half a block
  /// to find its start, and then copies thousands of strings.
  static constexpr std::size_t measured_rows = 256;
  /// In place of the check, for a caller that has read all such strings and found them sound. It
  /// gives the bytes before each block, and then all.
  void accept_measures(std::vector<std::uint64_t> starts, string_lengths seen) const;

  /// The elements themselves, if those rows lie as the device stores them; or else null.
  [[nodiscard]] const std::byte* plain_elements(std::size_t first, std::size_t count) const;
  /// As `stored(type())`. Those of nulls are unspecified.
  void read_elements(std::size_t first, std::size_t count, std::byte* out) const noexcept;

  /// False if the layout alone tells that there are none.
  [[nodiscard]] bool allows_nulls() const noexcept { return allows_nulls_; }
  /// 1 for a null, and 0 for any other.
  void read_nulls(std::size_t first, std::size_t count, std::uint8_t* out) const noexcept;
  /// Whether the chunk's own `nulls` say so.
  [[nodiscard]] bool is_marked_null(const host_chunk& chunk, std::size_t position) const noexcept {
    const std::size_t at = chunk.first_bit + position;
    return chunk.nulls != nullptr &&
           (layout_.null_bytes ? chunk.nulls[at] != 0 : (chunk.nulls[at / 8] >> at % 8 & 1) == 0);
  }

  [[nodiscard]] string_lengths lengths() const noexcept { return {any_length_, all_lengths_}; }
  /// These three take the strings as lying end to end.
  [[nodiscard]] std::uint64_t bytes_before(std::size_t position) const noexcept;
  /// Less `origin`, in 32 or 64 bits. They may end with the one after the last row.
  template <class Offset>
  void read_offsets(std::size_t first, std::size_t count, std::uint64_t origin,
                    Offset* out) const noexcept;
  void read_characters(std::uint64_t first, std::size_t count, std::byte* out) const noexcept;

 private:
  void check_rows(std::size_t first, std::size_t count) const;
  void measure_strings(const context& device) const;

  data_type type_;
  host_layout layout_;
  std::vector<host_chunk> chunks_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::uint8_t> null_categories_;
  bool allows_nulls_;

  mutable std::mutex checking_;
  mutable bool checked_ = false;
  /// The bytes before each chunk of `offsets`, or each block of other strings; and then all.
  mutable std::vector<std::uint64_t> string_starts_;
  mutable std::atomic<std::uint64_t> any_length_ = string_lengths().any;
  mutable std::atomic<std::uint64_t> all_lengths_ = string_lengths().all;
};

}  // namespace copse::detail
