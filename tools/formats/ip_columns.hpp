#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parallel/text_list.hpp"

namespace tools {

using table_cells = std::vector<std::string_view>;

/// A line's cells, without their quotes. The first separator in it is the line's.
table_cells cells_of(std::string_view line);

/// Empty past the end.
inline std::string_view cell_in(const table_cells& cells, std::size_t column) {
  return column < cells.size() ? cells[column] : "";
}

/// Whether the line has what could be an address, and a country's code.
bool looks_like_row(std::string_view line);

bool is_country_code(std::string_view text);

/// Whether a header names the columns of the addresses.
bool names_addresses(const table_cells& header);

/// Which columns of a table of IP ranges hold what.
struct ip_columns {
  /// Of the first address, or of a block.
  std::size_t first = 0;
  /// Of the last address. A row with a block has none, unless the header names one.
  std::optional<std::size_t> last{};
  /// Unless it is known, it comes `skipped` columns after the addresses.
  std::optional<std::size_t> country{};
  std::size_t skipped = 0;
  bool named = false;

  [[nodiscard]] bool has_block(const table_cells& cells) const {
    return named ? !last : cell_in(cells, 0).find('/') != std::string_view::npos;
  }
  [[nodiscard]] std::size_t country_in(const table_cells& cells) const {
    const std::size_t end = has_block(cells) ? first : std::max(first, last.value_or(1));
    return country.value_or(end + 1 + skipped);
  }
};

/// By the header, which may be empty, and by what the rows hold. `chosen` is empty, or the name or
/// the number of the country's column. Throws `copse::file_error` if there is no such column.
ip_columns choose_columns(std::string_view file, std::string_view header, const text_list& rows,
                          const std::string& chosen);

}  // namespace tools
