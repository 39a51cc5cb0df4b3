#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <copse/column.hpp>
#include <copse/detail/any_index.hpp>

namespace copse::detail {

class column_index;

/// Which keys an index may have.
enum class allowed_keys : bool { any_columns, strings };

/// A sorted index or intervals, whose key may be any columns.
class any_column_index {
 public:
  any_column_index(const index_descriptor& kind, allowed_keys allowed, std::span<const column> keys,
                   const std::optional<column>& rows);
  any_column_index(allowed_keys allowed, std::span<const column> lows,
                   std::span<const column> highs, bool half_open);
  /// Without a `kind`, it loads intervals.
  static any_column_index load(const context& device, const index_descriptor* kind,
                               allowed_keys allowed, const std::filesystem::path& path);

  any_column_index(any_column_index&&) noexcept;
  any_column_index& operator=(any_column_index&&) noexcept;
  ~any_column_index();

  [[nodiscard]] const context& owner() const;
  [[nodiscard]] const std::vector<data_type>& types() const;
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] std::size_t bytes() const noexcept;
  void verify() const;
  [[nodiscard]] any_column_index clone() const;
  void save(const std::filesystem::path& path) const;
  [[nodiscard]] argument as_argument() const;
  /// The keys in order, and their rows.
  [[nodiscard]] std::pair<std::vector<column>, buffer> entries() const;

  /// Only `count_range` has `high` keys.
  event answer(query asked, const typed_output& out, std::span<const column> keys,
               std::span<const column> high = {}) const;
  event count_prefix(const typed_output& out, std::span<const column> prefixes) const;
  [[nodiscard]] match_buffers list(std::span<const column> low, std::span<const column> high) const;
  [[nodiscard]] match_buffers list_equal(std::span<const column> keys) const;
  [[nodiscard]] match_buffers with_prefix(std::span<const column> prefixes) const;

 private:
  explicit any_column_index(column_index made);
  [[nodiscard]] const column_index& core() const;

  std::unique_ptr<column_index> core_;
};

/// A copy of a column of strings or bytes.
column_buffers copy_of_strings(const column& text);

}  // namespace copse::detail
