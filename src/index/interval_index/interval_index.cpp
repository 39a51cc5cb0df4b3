#include <copse/interval_index.hpp>

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/sorted_index.hpp>

#include "column/checks.hpp"
#include "index/batch_search.hpp"
#include "index/entries.hpp"
#include "index/interval_index/between.hpp"
#include "index/interval_index/draft.hpp"
#include "index/interval_index/layout.hpp"
#include "index/interval_index/reach_tree.hpp"
#include "io/column_file.hpp"
#include "io/file_frame.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/fork_guard.hpp"
#include "runtime/interruption.hpp"

namespace copse::detail {
namespace {

constexpr std::size_t part_alignment = 128;
// The most memory for each interval, in words: four times its ends.
constexpr std::size_t most_words = 8;

constinit const index_descriptor interval_index_descriptor{
    .name = "interval_index",
    .build = nullptr,
    .queries = set_of(query::find, query::count_range),
    .editable = false,
    .grouping = {.narrow_percent = 100,
                 .wide_percent = 100,
                 .group_bytes = 32 << 20,
                 .least_run = 32},
};

/// If `between`, the bounds are those of between.hpp.
match_buffers list_overlaps(const index_core& index, raw_column low, raw_column high,
                            bool between) {
  const context& device = index.owner();
  const library_program kernels = interval_kernels(index);
  const std::size_t count = low.size;
  const region lows = region::of(device, low, index.word_bytes());
  const region firsts = region::scratch(device, count, sizeof(std::uint32_t));
  const region earlier = region::scratch(device, count, sizeof(std::uint32_t));
  buffer lengths(device, sizeof(std::uint64_t), count + 1);
  const region offsets(lengths.memory());
  kernels["measure_overlaps"](at_least(count), index, index.codec(), lows,
                              region::of(device, high, index.word_bytes()), count,
                              std::uint32_t{between}, firsts, earlier, offsets);
  return list_matches(std::move(lengths), [&](std::uint64_t total, const region& rows) {
    kernels["list_earlier"](at_least(count), index, index.codec(), lows, count, firsts, earlier,
                            offsets, rows);
    kernels["list_runs"](at_least(total), index, count, firsts, earlier, offsets, total, rows);
  });
}

const index_core& checked_intervals(const any_index& intervals, const typed_column& first,
                                    const typed_column& last) {
  const index_core& index = intervals.core();
  if (&index.kind() != &interval_index_descriptor) {
    throw usage_error(fmt::format("a {} has no intervals", index.name()));
  }
  check_column(first, index.type(), "low bounds");
  check_column(last, index.type(), "high bounds");
  check_bounds(first, last);
  return index;
}

std::array<shared_column, 2> restored_ends(const index_core& index) {
  const context& device = index.owner();
  std::array ends{new_column(device, index.size(), index.type()),
                  new_column(device, index.size(), index.type())};
  interval_kernels(index)["restore_intervals"](at_least(index.size()), index, index.codec(),
                                               ends[0].memory(device), ends[1].memory(device));
  return ends;
}

template <class Word>
class interval_core final : public layout_core<interval_index_layout<Word>, Word> {
  using layout = interval_index_layout<Word>;

 public:
  interval_core(const device_column& lows, const device_column& highs, bool half_open)
      : interval_core::layout_core(lows.elements.owner(), interval_index_descriptor, lows.type),
        half_open_(half_open) {
    this->size_ = lows.size;
    build(interval_draft(*this, lows, highs, half_open));
  }

  [[nodiscard]] bool half_open() const noexcept { return half_open_; }

  [[nodiscard]] word_entries entries() const override {
    throw usage_error("an interval_index has intervals, and no entries");
  }

  [[nodiscard]] std::unique_ptr<index_core> clone() const override {
    const auto [lows, highs] = intervals();
    return std::make_unique<interval_core>(lows, highs, half_open_);
  }

  void save(const std::filesystem::path& path, std::string_view note) const override {
    saved_columns saved{
        half_open_ ? saved_container::half_open_intervals : saved_container::closed_intervals,
        this->size_,
        {}};
    for (const device_column& ends : intervals()) {
      auto bytes = host_result<std::byte>(this->owner(), ends.size * sizeof(Word));
      ends.elements.download(bytes.data(), bytes.size());
      saved.columns.push_back({ends.type, std::move(bytes), {}, std::string(note)});
    }
    write_columns(path, std::move(saved));
  }

  [[nodiscard]] match_buffers range(raw_column low, raw_column high) const override {
    return list_overlaps(*this, low, high, false);
  }

  void verify() const override {
    const index_image image(this->memory_);
    const auto* index = image.as<typename layout::header>();
    this->require(index->size == this->size_ && index->live <= index->size,
                  "its header has its size");
    std::vector<bool> listed(index->size);
    for (std::uint32_t i = 0; i < index->size; ++i) {
      allow_interruption_at(i);
      Word low;
      const row own = layout::entry(index, i, &low);
      this->require(own < listed.size() && !listed[own], "it lists each row once");
      listed[own] = true;
      if (i < index->live) {
        const Word high = layout::level_of(index, index->by_row, 0)[i];
        this->require(layout::rank(index, low) <= i && i < layout::upper_rank(index, low) &&
                          layout::ended(index, high) < layout::upper_rank(index, high) &&
                          layout::answer(index, COPSE_FIND, high) != npos &&
                          layout::last_reaching(index, index->by_row, index->live, high) - i <
                              index->live - i,
                      "searches meet each interval at both its ends");
      }
    }
  }

 private:
  [[nodiscard]] std::array<device_column, 2> intervals() const {
    const auto [lows, highs] = restored_ends(*this);
    return {on_device(this->owner(), lows), on_device(this->owner(), highs)};
  }

  /// The quicker layout if it fits `most_bytes`.
  [[nodiscard]] std::unique_ptr<index_core> index_of(const word_entries& ends,
                                                     std::size_t most_bytes) const {
    auto made = sorted_index_descriptor.build(sorted_index_descriptor, this->type(), ends);
    return made->bytes() <= most_bytes
               ? std::move(made)
               : compact_index_descriptor.build(compact_index_descriptor, this->type(), ends);
  }

  void build(const interval_draft& draft) {
    const std::size_t size = this->size_;
    const std::size_t live = draft.sorted_lows.size;
    std::size_t bytes = 0;
    const auto place = [&](std::size_t more) {
      return std::exchange(bytes, round_up(bytes + more, part_alignment));
    };
    typename layout::header head{};
    head.size = static_cast<std::uint32_t>(size);
    head.live = static_cast<std::uint32_t>(live);
    head.half_open = half_open_ ? 1 : 0;
    place(sizeof(head));
    const reach_tree_shape tree(size, live);
    std::ranges::copy(tree.level_starts, head.level_starts);
    const auto place_listing = [&] {
      return typename layout::listing{place(tree.words * sizeof(Word)), place(size * sizeof(row))};
    };
    head.by_row = place_listing();
    head.by_depth = draft.by_depth.null() ? head.by_row : place_listing();

    // A compact index takes under a fifth more than its keys.
    const auto left = [&](std::size_t kept) {
      return std::max(size * most_words * sizeof(Word), bytes + kept) - bytes - kept;
    };
    const auto lows = index_of(draft.sorted_lows, left(live * sizeof(Word) / 5 * 6));
    head.lows_at = place(lows->bytes());
    const auto highs = index_of(draft.sorted_highs, left(0));
    head.highs_at = place(highs->bytes());

    const auto block = this->memory_.allocate(bytes);
    const region whole(block);
    // So that no stray bytes lie between the parts.
    whole.fill(0, bytes);
    whole.upload(&head, sizeof(head));
    whole.from(head.lows_at).copy_from(region(lows->as_argument().memory.front()), lows->bytes());
    whole.from(head.highs_at)
        .copy_from(region(highs->as_argument().memory.front()), highs->bytes());
    const kernel fill_level = interval_kernels(*this)["fill_level"];
    std::vector<std::size_t> level_sizes = tree.level_sizes;
    for (const bool by_depth : {false, true}) {
      const region& rows = by_depth ? draft.by_depth : draft.by_row;
      level_sizes[0] = by_depth ? live : size;
      if (!rows.null()) {
        whole.from((by_depth ? head.by_depth : head.by_row).rows_at)
            .copy_from(rows, level_sizes[0] * sizeof(row));
        for (std::uint32_t level = 0; level < level_sizes.size(); ++level) {
          fill_level(at_least(level_sizes[level]), whole, std::uint32_t{by_depth}, level,
                     level_sizes[level], draft.high_words);
        }
      }
    }
    this->memory_.replace({block});
  }

  bool half_open_;
};

}  // namespace

any_index index_intervals(const context& device, const typed_column& lows,
                          const typed_column& highs, interval_index_options options) {
  if (!is_key(lows.type)) {
    throw usage_error(fmt::format(
        "intervals cannot have {} ends; give numbers of 32 or 64 bits, or pairs of them",
        name_of(lows.type)));
  }
  check_column(lows, lows.type, "low ends");
  check_column(highs, lows.type, "high ends");
  check_bounds(lows, highs);
  check_entry_count(lows.size);
  return any_index(with_word(bytes_of(lows.type), [&](auto word) -> std::unique_ptr<index_core> {
    return std::make_unique<interval_core<decltype(word)>>(
        on_device(device, lows), on_device(device, highs), options.half_open);
  }));
}

std::optional<interval_index_options> interval_options_of(const any_index& index) {
  const index_core& core = index.core();
  if (&core.kind() != &interval_index_descriptor) {
    return std::nullopt;
  }
  return with_word(core.word_bytes(), [&](auto word) {
    return interval_index_options{
        static_cast<const interval_core<decltype(word)>&>(core).half_open()};
  });
}

std::array<shared_column, 2> ends_of(const any_index& intervals) {
  return restored_ends(intervals.core());
}

buffer answer_between(const any_index& intervals, query asked, const typed_column& first,
                      const typed_column& last) {
  const index_core& index = checked_intervals(intervals, first, last);
  const context& device = index.owner();
  buffer answers(device, sizeof(row), first.size);
  interval_kernels(index)["answer_between"](
      at_least(first.size), index, index.codec(), asked, on_device(device, first).elements,
      on_device(device, last).elements, first.size, region(answers.memory()));
  return answers;
}

match_buffers list_between(const any_index& intervals, const typed_column& first,
                           const typed_column& last) {
  return list_overlaps(checked_intervals(intervals, first, last), first, last, true);
}

any_index load_intervals(const context& device, key_type type, const std::filesystem::path& path) {
  const saved_columns saved =
      read_columns(path, {saved_container::closed_intervals, saved_container::half_open_intervals},
                   std::array{type, type});
  const auto ends = [&](std::size_t column) {
    return typed_column{{saved.columns[column].elements.data(), nullptr, saved.size}, type};
  };
  require_unforked();
  try {
    return index_intervals(device, ends(0), ends(1),
                           {.half_open = saved.container == saved_container::half_open_intervals});
  } catch (const usage_error& cause) {
    refuse_file(path, fmt::format("it is damaged: {}", cause.what()));
  }
}

}  // namespace copse::detail
