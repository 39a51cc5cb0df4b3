#include "index/entries.hpp"

#include <cstdint>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "column/words.hpp"
#include "io/entry_file.hpp"
#include "launch/library_program.hpp"
#include "memory/staging.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

// The bits that survey_rows sets.
constexpr std::uint32_t found_npos = 1;
constexpr std::uint32_t found_displaced = 2;

std::uint32_t survey_rows(const context& device, raw_column rows) {
  if (rows.device == nullptr) {
    std::uint32_t found = 0;
    for (std::size_t i = 0; i < rows.size; ++i) {
      const row value = static_cast<const row*>(rows.host)[i];
      found |= (value == npos ? found_npos : 0) | (value != i ? found_displaced : 0);
    }
    return found;
  }
  // Enough that the one atomic of each work-item costs nothing.
  constexpr std::uint32_t per_item = 128;
  const region source = region::of(device, rows, sizeof(row));
  const region report = region::zeroed(device, 1, sizeof(std::uint32_t));
  library_program(device, {"index/rows.cl"})["survey_rows"](
      at_least(divide_up(rows.size, per_item)), source, rows.size, per_item, report);
  return report.element<std::uint32_t>();
}

}  // namespace

void check_entry_count(std::size_t size) {
  if (size > max_entries) {
    throw usage_error(fmt::format("{} entries asked for, but an index holds at most {}; split them",
                                  size, max_entries));
  }
}

bool check_rows(const context& device, raw_column rows, std::size_t keys) {
  if (rows.size != keys) {
    throw usage_error(
        fmt::format("{} keys came with {} rows; give one row for each key", keys, rows.size));
  }
  const std::uint32_t found = survey_rows(device, rows);
  if ((found & found_npos) != 0) {
    throw usage_error(fmt::format("npos ({}) means no answer, so it cannot be a key's row", npos));
  }
  return found == 0;
}

word_entries entries_of(const context& device, key_type type, raw_column keys,
                        std::optional<raw_column> rows) {
  // The rows may be the same memory, and one kernel may not get two buffers over it.
  return {reach_column(device, keys, bytes_of(type)),
          rows ? region::of(device, *rows, sizeof(row)) : region(device), keys.size, bytes_of(type),
          needed_codec(type)};
}

}  // namespace copse::detail
