#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include <copse/context.hpp>
#include <copse/detail/argument.hpp>
#include <copse/detail/buffer.hpp>
#include <copse/detail/typed_column.hpp>
#include <copse/event.hpp>
#include <copse/key.hpp>

namespace copse::detail {

class index_core;
struct index_descriptor;

/// kernels/copse/query.h repeats these values.
enum class query : std::uint32_t {
  find,
  contains,
  floor,
  ceiling,
  lower_bound,
  upper_bound,
  count,
  count_range,
};

enum class edit { insert, insert_or_assign, erase };

struct entry_buffers {
  buffer keys;
  buffer rows;
};

struct match_buffers {
  buffer offsets;
  buffer rows;
};

/// An index of any kind, without its key type. Keys are passed as users hold them. A query, an
/// edit or a type that does not suit it is a `usage_error`.
class any_index {
 public:
  /// Without `rows`, key `i` gets row `i`.
  any_index(const context& device, const index_descriptor& kind, const typed_column& keys,
            const std::optional<typed_column>& rows);
  static any_index load(const context& device, const index_descriptor& kind, key_type type,
                        const std::filesystem::path& path);

  explicit any_index(std::unique_ptr<index_core> core);
  any_index(any_index&&) noexcept;
  any_index& operator=(any_index&&) noexcept;
  ~any_index();

  [[nodiscard]] const context& owner() const;
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] std::size_t bytes() const noexcept;
  void verify() const;
  [[nodiscard]] any_index clone() const;
  /// Writes `size()` keys and rows, in key order.
  void copy_entries(void* keys, row* rows) const;
  [[nodiscard]] entry_buffers device_entries() const;
  /// The `note` names a type that the keys stand for.
  void save(const std::filesystem::path& path, std::string_view note = {}) const;
  [[nodiscard]] argument as_argument() const;

  /// `count_range` takes two keys or columns, the others one.
  [[nodiscard]] std::uint32_t answer_one(query asked, const void* keys) const;
  /// An output of signed 64-bit numbers on the host gets -1 for `npos`.
  event answer(query asked, std::span<const typed_column> keys, const typed_output& out) const;
  [[nodiscard]] match_buffers range(const typed_column& low, const typed_column& high) const;

  /// Gives the number of keys added or erased. `erase` ignores the rows.
  std::size_t apply_one(edit change, const void* key, row value);
  std::size_t apply(edit change, const typed_column& keys, const typed_column& rows);
  void reserve(std::size_t entries);

  [[nodiscard]] index_core& core() const;

 private:
  std::unique_ptr<index_core> core_;
};

}  // namespace copse::detail
