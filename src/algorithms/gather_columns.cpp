#include "algorithms/gather_columns.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include <launch/shares.h>

#include "algorithms/gather_text.hpp"
#include "algorithms/transfer.hpp"
#include "column/piece_cutter.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {
namespace {

constexpr std::size_t record_bytes = 32;
// Columns of so many stay in the cache next to a core, where a scattered read costs little.
constexpr std::size_t most_near_rows = 2048;

/// As in kernels/algorithms/several_columns.h.
struct column_shapes {
  std::array<std::uint32_t, COPSE_MOST_MOVED> bytes{};
  std::array<std::uint32_t, COPSE_MOST_MOVED> fallbacks{};
  std::array<std::uint32_t, COPSE_MOST_MOVED> places{};
};

class column_gatherer {
 public:
  column_gatherer(const context& device, std::span<const gathered_part> sources,
                  const typed_column& rows)
      : device_(device),
        sources_(sources),
        rows_(on_device(device, rows).elements),
        count_(rows.size),
        results_(sources.size()) {
    for (std::size_t i = sources.size(); i-- != 0;) {
      const shared_column& one = sources[i].elements;
      size_ = std::min(size_, one.size);
      if (is_text(one.type)) {
        strings_.push_back(i);
      } else if (is_number(one.type)) {
        numbers_.push_back(i);
      } else {
        gather_alone(i);
      }
    }
    // The widest go first, so that each lies aligned in its record.
    std::ranges::stable_sort(numbers_, {}, [&](std::size_t i) { return bytes_at(i); });
  }

  std::vector<shared_column> gather() && {
    const bool packs = records_pay();
    for (const std::size_t i : strings_) {
      const device_column text = on_device(device_, sources_[i].elements);
      results_[i] = shared_column(packs && longest_string(text) < inline_string_bytes
                                      ? through_records(&text).value()
                                      : gather_text(text, rows_, count_));
    }
    while (packs && numbers_.size() > 1) {
      through_records(nullptr);
    }
    // A lone column takes a kernel that most jobs have compiled already.
    if (numbers_.size() == 1) {
      gather_alone(numbers_.back());
      numbers_.clear();
    }
    while (!numbers_.empty()) {
      const moved_numbers moved = next_numbers(0, SIZE_MAX);
      launch("algorithms/gather_columns.cl", "gather_columns", count_, moved.sources,
             std::tie(size_, moved.shapes, rows_, count_), moved.targets);
    }
    return std::move(results_);
  }

 private:
  using several = std::array<region, COPSE_MOST_MOVED>;
  struct moved_numbers {
    several sources;
    several targets;
    column_shapes shapes{};
  };

  [[nodiscard]] std::size_t bytes_at(std::size_t i) const {
    return bytes_of(sources_[i].elements.type);
  }

  void gather_alone(std::size_t i) {
    const shared_column& elements = sources_[i].elements;
    const std::array<std::uint64_t, 2> fallback{sources_[i].fallback};
    results_[i] = new_column(device_, count_, elements.type);
    gatherer(elements.memory(device_), elements.size, bytes_at(i), fallback.data())(
        rows_, count_, results_[i].memory(device_));
  }

  /// Packing reads every row, in an eighth of the time that a scattered read takes.
  [[nodiscard]] bool records_pay() const {
    return count_ >= tuning_of<gather_tuning>(device_).least_packed_rows &&
           size_ > most_near_rows && count_ >= size_ / 2 &&
           std::max(size_, count_) <= most_short_text_rows &&
           2 * strings_.size() + numbers_.size() > 1 &&
           std::max(size_, count_) * record_bytes <= most_piece_scratch(device_) &&
           are_scattered(rows_, count_);
  }

  /// Takes as many as one launch can, and as fit a record from `place` to `end`.
  moved_numbers next_numbers(std::size_t place, std::size_t end) {
    const region none(device_);
    const several nulls{none, none, none, none, none, none};
    moved_numbers moved{nulls, nulls};
    for (std::size_t c = 0; c < COPSE_MOST_MOVED && !numbers_.empty() && place < end; ++c) {
      const std::size_t i = numbers_.back();
      numbers_.pop_back();
      results_[i] = new_column(device_, count_, sources_[i].elements.type);
      moved.sources.at(c) = sources_[i].elements.memory(device_);
      moved.targets.at(c) = results_[i].memory(device_);
      moved.shapes.bytes.at(c) = static_cast<std::uint32_t>(bytes_at(i));
      moved.shapes.fallbacks.at(c) = sources_[i].fallback;
      moved.shapes.places.at(c) = static_cast<std::uint32_t>(place);
      place += bytes_at(i);
    }
    return moved;
  }

  /// Fetches the strings, if there are any, and the next numbers.
  std::optional<text_buffers> through_records(const device_column* text) {
    const region none(device_);
    const moved_numbers moved =
        next_numbers(text != nullptr ? inline_string_bytes : 0, record_bytes);
    const region records = region::scratch(device_, size_, record_bytes);
    const region strings =
        text != nullptr ? region::scratch(device_, count_, inline_string_bytes) : none;
    launch("algorithms/gather_records.cl", "pack_records", size_, moved.sources,
           std::tie(text != nullptr ? text->elements : none,
                    text != nullptr ? text->characters : none, size_, moved.shapes, records));
    launch("algorithms/gather_records.cl", "fetch_records", count_,
           std::tie(records, size_, moved.shapes, rows_, count_), moved.targets, std::tie(strings));
    return text != nullptr ? std::optional(from_inline_strings(strings, count_)) : std::nullopt;
  }

  /// The arguments come in tuples and arrays.
  template <class... Lists>
  void launch(std::string_view file, std::string_view name, std::size_t items,
              const Lists&... lists) const {
    const kernel moving = library_program(device_, {file})[name];
    std::apply([&](const auto&... each) { moving(at_least(items), each...); },
               std::tuple_cat(lists...));
  }

  const context& device_;
  std::span<const gathered_part> sources_;
  region rows_;
  std::size_t count_;
  std::size_t size_ = npos;
  std::vector<std::size_t> strings_;
  /// Those that are still to be fetched, from the back.
  std::vector<std::size_t> numbers_;
  std::vector<shared_column> results_;
};

}  // namespace

bool are_scattered(const region& rows, std::size_t count) {
  constexpr row near = 16;
  std::vector<row> some(std::min<std::size_t>(count / 2, 1024));
  rows.from(count / 2 * sizeof(row)).download(some.data(), some.size() * sizeof(row));
  std::erase(some, npos);
  std::size_t leaps = 0;
  for (std::size_t i = 1; i < some.size(); ++i) {
    leaps += some[i] - some[i - 1] + near > 2 * near ? 1U : 0U;
  }
  return 2 * leaps > some.size();
}

std::vector<shared_column> gather_columns(const context& device,
                                          std::span<const gathered_part> sources,
                                          const typed_column& rows) {
  return column_gatherer(device, sources, rows).gather();
}

}  // namespace copse::detail
