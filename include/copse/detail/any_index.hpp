#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include <copse/context.hpp>
#include <copse/detail/argument.hpp>
#include <copse/detail/buffer.hpp>
#include <copse/detail/type_name.hpp>
#include <copse/event.hpp>
#include <copse/key.hpp>

namespace copse::detail {

class index_core;

enum class index_kind { bst, btree, hash_table, sorted_index, compact_index };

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

struct match_buffers {
  buffer offsets;
  buffer rows;
};

/// An index of any kind, without its key type. Keys are passed as users hold them.
class any_index {
 public:
  /// Without `rows`, key `i` gets row `i`.
  any_index(const context& device, index_kind kind, key_type type, column keys,
            std::optional<column> rows);
  static any_index load(const context& device, index_kind kind, key_type type,
                        const std::filesystem::path& path);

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
  void save(const std::filesystem::path& path) const;
  [[nodiscard]] argument as_argument() const;

  /// `count_range` takes two keys or columns, the others one.
  [[nodiscard]] std::uint32_t answer_one(query asked, const void* keys) const;
  event answer(query asked, std::span<const column> keys, output_column out) const;
  [[nodiscard]] match_buffers range(column low, column high) const;

  /// Gives the number of keys added or erased. `erase` ignores the rows.
  std::size_t apply_one(edit change, const void* key, row value);
  std::size_t apply(edit change, column keys, column rows);
  void reserve(std::size_t entries);

 private:
  explicit any_index(std::unique_ptr<index_core> core);
  [[nodiscard]] index_core& core() const;

  std::unique_ptr<index_core> core_;
};

}  // namespace copse::detail
