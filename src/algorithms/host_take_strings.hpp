#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "algorithms/host_take_places.hpp"
#include "column/column_state.hpp"

namespace copse::detail {

/// The fetching of host strings that have offsets: `measure` for each block if it `needs_measure`,
/// then `add_up`, and `fetch` for each block. Threads may work on different blocks.
class string_fetch {
 public:
  /// Where it can, it makes the runs show the strings themselves as elements of one width.
  string_fetch(const column_state& given, std::size_t count, source_runs& source);

  [[nodiscard]] bool has_elements() const { return way_ != way::by_offsets; }
  [[nodiscard]] bool needs_measure() const { return way_ != way::one_length; }
  void measure(const source_runs& source, row_block& block);
  void add_up();
  /// Of the result's characters.
  [[nodiscard]] std::uint64_t bytes() const { return block_starts_.back(); }

  struct target {
    std::byte* offsets;
    std::size_t offset_bytes;
    std::byte* characters;
    bool streamed;
  };
  void fetch(const source_runs& source, row_block& block, const target& out) const;

 private:
  enum class way { by_offsets, one_length, from_records };

  void make_records(const column_state& given, source_runs& source) const;
  template <class Use>
  void for_each_string(const source_runs& source, row_block& block, Use use) const;
  void fetch_by_offsets(const source_runs& source, row_block& block, const target& out) const;
  void fetch_records(const source_runs& source, row_block& block, const target& out) const;

  way way_ = way::by_offsets;
  bool null_bytes_;
  /// The characters before each block, and then all.
  std::vector<std::uint64_t> block_starts_;
};

}  // namespace copse::detail
