#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <copse/column.hpp>
#include <copse/error.hpp>
#include <copse/sort.hpp>

namespace copse {

/// A table has no column of the name that was asked for.
class name_error : public usage_error {
 public:
  using usage_error::usage_error;
};

/// Named columns of one length. It never changes, and its copies and selections share the columns'
/// memory. Without columns it has no rows. Safe to use from many threads.
class table {
 public:
  /// Unequal lengths, two contexts or a name that repeats are a `usage_error` that names the
  /// column.
  table(std::vector<std::string> names, std::vector<column> columns);
  /// `table({{"id", ids}, {"price", prices}})`
  table(std::initializer_list<std::pair<std::string, column>> named = {});

  // Moving copies, so that a table is usable afterwards.
  table(const table&) = default;
  table& operator=(const table&) = default;
  ~table() = default;

  [[nodiscard]] const std::vector<std::string>& names() const noexcept;
  [[nodiscard]] const std::vector<column>& columns() const noexcept;
  /// The number of rows.
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  [[nodiscard]] bool contains(std::string_view name) const;
  /// Here and below, a missing name is a `name_error`.
  [[nodiscard]] const column& operator[](std::string_view name) const;

  /// Only these columns, in this order.
  [[nodiscard]] table select(const std::vector<std::string>& wanted) const;
  /// With the columns of `more`, each in the place of the one with its name, or else at the end.
  [[nodiscard]] table assign(const table& more) const;
  /// `count` rows from `first` on, in the same memory.
  [[nodiscard]] table slice(std::size_t first, std::size_t count) const;
  /// The rows in which a `mask` of `bool` is true, on the device. A null drops its row. Blocks.
  [[nodiscard]] table filter(const column& mask) const;
  /// With a copy on the device of each column that is not there.
  [[nodiscard]] table to_device() const;

  /// From a record batch, which is an array of structs without nulls, as `column::from_arrow` has
  /// it: the structs are taken over, and the columns refer to their memory.
  [[nodiscard]] static table from_arrow(const context& device, ArrowSchema* schema,
                                        ArrowArray* batch);
  /// The same for all the batches of a stream.
  [[nodiscard]] static table from_arrow(const context& device, ArrowArrayStream* stream);
  /// Fills both with one record batch in host memory, as `column::to_arrow` does.
  void to_arrow(ArrowSchema* schema, ArrowArray* batch) const;
  /// Fills it with a stream of that one batch. Reading the stream needs no device.
  void to_arrow(ArrowArrayStream* stream) const;

  /// Replaces the file atomically. These two throw `file_error`.
  void save(const std::filesystem::path& path) const;
  /// With its columns on the device.
  [[nodiscard]] static table load(const context& device, const std::filesystem::path& path);

 private:
  struct state;

  [[nodiscard]] std::size_t position_of(std::string_view name) const;

  std::shared_ptr<const state> inner_;
};

/// The rows in the order of the columns `by`: by the first, then by the second, and so on. Equal
/// keys keep their order, and nulls come last in either direction. Blocks.
[[nodiscard]] table sort(const table& rows, const std::vector<std::string>& by,
                         order wanted = order::ascending);
/// The same with a direction for each of those columns.
[[nodiscard]] table sort(const table& rows, const std::vector<std::string>& by,
                         const std::vector<order>& wanted);

enum class keep { first, last };

/// One row for each distinct key, in input order. A null equals a null. If `by` is empty, all
/// columns are the key. Blocks.
[[nodiscard]] table drop_duplicates(const table& rows, const std::vector<std::string>& by = {},
                                    keep wanted = keep::first);

}  // namespace copse
