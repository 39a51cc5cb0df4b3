#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <copse/detail/any_dictionary.hpp>

#include "column/device_column.hpp"

namespace copse::detail {

/// Keys as the table's kernels take them: one word or one string of bytes for each.
struct records {
  std::size_t size;
  region data;
  /// Null unless their lengths vary.
  region offsets;
  /// The codec of words, or the length of strings that have no offsets.
  std::uint32_t form;
};

/// How the columns of a key become records, as in kernels/index/dictionary/records.cl, and back.
/// A single column is its own.
class record_layout {
 public:
  explicit record_layout(std::span<const key_type> types);

  [[nodiscard]] std::span<const key_type> types() const noexcept { return types_; }
  [[nodiscard]] bool has_text() const noexcept { return has_text_; }
  /// A record's size, but for its strings.
  [[nodiscard]] std::size_t fixed_bytes() const noexcept { return fixed_bytes_; }
  /// The size of a record that is a word, or else 0.
  [[nodiscard]] std::size_t word_bytes() const noexcept;
  /// What makes equal keys equal words, which integers are already.
  [[nodiscard]] std::uint32_t word_codec() const noexcept;
  /// Of records that are encoded.
  [[nodiscard]] std::uint32_t encoded_form() const noexcept;

  [[nodiscard]] records pack(std::span<const device_column> columns) const;
  /// One column of encoded records, whose offsets start at zero.
  [[nodiscard]] column_buffers unpack(const records& packed, std::size_t column) const;

 private:
  struct number_field {
    std::uint32_t at;
    std::uint32_t type;
    std::uint32_t first_word;
    std::uint32_t stride;
  };
  struct text_field {
    std::uint32_t start_at;
    std::uint32_t end_at;
  };
  struct column_fields {
    std::vector<number_field> numbers;
    text_field text{npos, npos};
  };

  std::vector<key_type> types_;
  std::vector<column_fields> fields_;
  std::uint32_t fixed_bytes_ = 0;
  bool has_text_ = false;
};

}  // namespace copse::detail
