#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <copse/context.hpp>
#include <copse/detail/argument.hpp>
#include <copse/detail/typed_column.hpp>

namespace copse::detail {

struct column_buffers {
  /// For strings, the offsets.
  buffer elements;
  std::optional<buffer> characters;
};

/// A dictionary without its key types. Columns that do not suit it are a `usage_error`.
class any_dictionary {
 public:
  any_dictionary(const context& device, std::span<const key_type> types);
  static any_dictionary load(const context& device, std::span<const key_type> types,
                             const std::filesystem::path& path);

  any_dictionary(any_dictionary&&) noexcept;
  any_dictionary& operator=(any_dictionary&&) noexcept;
  ~any_dictionary();

  [[nodiscard]] const context& owner() const;
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] std::size_t bytes() const noexcept;
  void verify() const;
  [[nodiscard]] any_dictionary clone() const;
  /// The `notes` name types that the first columns stand for.
  void save(const std::filesystem::path& path, std::span<const std::string> notes = {}) const;
  /// Throws `usage_error` if its keys have strings.
  [[nodiscard]] argument as_argument() const;

  void find(std::span<const typed_column> key, const typed_output& codes) const;
  /// `firsts` grows to have, at each new code, the first row with that key, counted from `base`.
  void insert(std::span<const typed_column> key, const typed_output& codes,
              buffer* firsts = nullptr, std::size_t base = 0);
  void reserve(std::size_t keys);
  [[nodiscard]] column_buffers keys(std::size_t column) const;

 private:
  struct content;
  explicit any_dictionary(std::unique_ptr<content> made);
  [[nodiscard]] content& whole() const;

  std::unique_ptr<content> content_;
};

}  // namespace copse::detail
