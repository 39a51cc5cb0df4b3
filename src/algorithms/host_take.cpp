#include "algorithms/host_take.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <deque>
#include <numeric>
#include <utility>

#include "algorithms/host_take_places.hpp"
#include "algorithms/host_take_strings.hpp"
#include "column/host_bits.hpp"
#include "column/host_numbers.hpp"
#include "column/moves.hpp"
#include "memory/answer_room.hpp"
#include "memory/copy_crew.hpp"
#include "memory/result_pages.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

// A thread takes so many blocks of so many columns at a time. Tables of few rows are shared too.
constexpr std::size_t blocks_per_task = 8;
constexpr std::size_t columns_per_task = 16;
// Smaller results may still be in the cache when they are used.
constexpr std::size_t least_streamed_bytes = std::size_t{16} << 20;
// A line of the cache, which one miss fetches.
constexpr std::size_t most_record_bytes = 64;

/// The bits of a null in a layout with sentinels. Unsigned codes have none.
std::optional<std::uint64_t> sentinel_of(const host_layout& layout, bool of_codes) {
  if (layout.form == element_form::halves) {
    return 0x7E00;
  }
  if (is_floating(layout.type.first)) {
    return layout.type.first == scalar::f32 ? 0x7FC00000U : 0x7FF8000000000000U;
  }
  if (!of_codes) {
    return std::uint64_t{1} << 63;
  }
  return with_integer(layout.type.first, []<class Code>(Code) {
    return std::is_signed_v<Code> ? std::optional(UINT64_MAX) : std::nullopt;
  });
}

struct taken_memory {
  std::shared_ptr<std::byte> elements;
  std::shared_ptr<std::byte> validity;
  std::shared_ptr<std::byte> characters;
  /// If views point into it.
  std::shared_ptr<const host_data> source;
};

/// The fetching of one column: `measure` for each block if it `needs_measure`, then `add_up` and
/// `allocate`, `fetch` for each block, and `finish`. Threads may work on different blocks.
class column_fetch {
 public:
  /// It shares the finder of the column `before`, if their chunks have the same rows.
  column_fetch(const column& values, std::size_t count, gaps missing, const column_fetch* before)
      : given_(state_of(values)), from_(given_.host->layout()), to_(from_), result_{.size = count} {
    std::vector<row> starts;
    std::vector<const host_chunk*> chunks;
    given_.host->for_each_run(
        given_.first, given_.size,
        [&](const host_chunk& chunk, std::size_t from, std::size_t, std::size_t done) {
          starts.push_back(static_cast<row>(done));
          chunks.push_back(&chunk);
          source_.runs.push_back(
              {from_.form == element_form::bits ? chunk.elements : chunk.element(from),
               chunk.stride, given_.null_count == 0 ? nullptr : chunk.nulls,
               chunk.first_bit + from});
          has_marks_ = has_marks_ || source_.runs.back().nulls != nullptr;
          if (from_.form == element_form::offsets) {
            source_.runs.back().characters = chunk.characters[0];
          }
        });
    starts.push_back(static_cast<row>(given_.size));
    makes_validity_ = has_marks_;
    source_.width = from_.width;
    source_.finder = before != nullptr && before->source_.finder->starts() == starts
                         ? before->source_.finder
                         : std::make_shared<chunk_finder>(std::move(starts));
    if (from_.form == element_form::views) {
      number_buffers(chunks);
    } else if (given_.categories && from_.form != element_form::absent) {
      number_codes(chunks, given_.categories->size());
    } else if (from_.form == element_form::offsets) {
      strings_.emplace(given_, count, source_);
    }
    if (missing == gaps::possible && from_.form != element_form::absent) {
      add_gap_run();
    }
    to_.null_bytes = false;
  }

  /// About as many as it writes.
  [[nodiscard]] std::size_t bytes() const {
    return result_.size * std::max<std::size_t>(to_.width, 1) + (strings_ ? strings_->bytes() : 0);
  }

  [[nodiscard]] std::size_t source_size() const { return given_.size; }
  /// That of elements which stand alone; or else zero.
  [[nodiscard]] std::size_t element_bytes() const {
    return strings_ && !strings_->has_elements() ? 0 : source_.width;
  }
  [[nodiscard]] source_runs& source() { return source_; }

  [[nodiscard]] bool needs_measure() const { return strings_ && strings_->needs_measure(); }
  void measure(row_block& block) { strings_.value().measure(source_, block); }
  void add_up() {
    if (strings_) {
      strings_->add_up();
    }
  }

  void allocate() {
    const context& device = given_.device;
    const std::size_t count = result_.size;
    if (strings_) {
      const std::uint64_t characters = strings_->bytes();
      memory_->characters = result_memory(device, characters);
      result_.characters = {{memory_->characters.get(), characters}};
      if (characters > INT32_MAX && to_.width == sizeof(std::int32_t)) {
        to_.type = {scalar::i64};
        to_.width = sizeof(std::int64_t);
      }
      memory_->elements = result_memory(device, (count + 1) * to_.width);
      std::memcpy(memory_->elements.get() + count * to_.width, &characters, to_.width);
    } else {
      memory_->elements = result_memory(
          device, from_.form == element_form::bits ? divide_up(count, 8) : count * to_.width);
    }
    if (makes_validity_) {
      memory_->validity = result_memory(device, divide_up(count, 8));
    }
  }

  /// If `streamed`, it writes past the cache.
  void fetch(row_block& block, bool streamed) {
    const std::size_t count = block.rows.size();
    if (makes_validity_) {
      const std::size_t found = fetch_validity(block);
      if (found != 0) {
        nulls_ += found;
      }
    }
    if (from_.form == element_form::bits) {
      fetch_bits(block, false, memory_->elements.get(), [](const auto& places, std::size_t i) {
        const source_run& run = places.run(i);
        return bit_at(reinterpret_cast<const std::uint8_t*>(run.elements),
                      run.first_bit + places.position(i));
      });
    } else if (strings_) {
      strings_->fetch(source_, block,
                      {memory_->elements.get(), to_.width, memory_->characters.get(), streamed});
    } else if (from_.form != element_form::absent) {
      write_block(memory_->elements.get() + block.first * to_.width, count * to_.width, streamed,
                  [&](std::byte* out) { fetch_elements(block, out); });
    }
  }

  [[nodiscard]] column finish() {
    if (nulls_ == 0) {
      memory_->validity.reset();
    }
    result_.elements = memory_->elements.get();
    result_.stride = static_cast<std::ptrdiff_t>(to_.width);
    result_.nulls = reinterpret_cast<const std::uint8_t*>(memory_->validity.get());
    result_.owner = memory_;
    column made =
        make_host_column(given_.device, given_.type, to_, {std::move(result_)}, given_.categories);
    if (!to_.sentinels && to_.form != element_form::absent &&
        state_of(made).host->null_categories().empty()) {
      state_of(made).null_count = nulls_.load();
    }
    return made;
  }

 private:
  /// Lists the chunks' buffers end to end. Slices of one array have the same.
  void number_buffers(std::span<const host_chunk* const> chunks) {
    const auto is_same = [](std::span<const std::byte> one, std::span<const std::byte> other) {
      return one.data() == other.data() && one.size() == other.size();
    };
    std::vector<std::span<const std::byte>>& all = result_.characters;
    for (std::size_t i = 0; i < chunks.size(); ++i) {
      const std::vector<std::span<const std::byte>>& own = chunks[i]->characters;
      if (i == 0 || !std::ranges::equal(own, chunks[i - 1]->characters, is_same)) {
        all.insert(all.end(), own.begin(), own.end());
        renumbers_ = i != 0;
      }
      source_.runs[i].base = static_cast<std::uint32_t>(all.size() - own.size());
      source_.runs[i].count = own.size();
    }
    memory_->source = all.empty() ? nullptr : given_.host;
  }

  void number_codes(std::span<const host_chunk* const> chunks, std::size_t categories) {
    for (std::size_t i = 0; i < chunks.size(); ++i) {
      source_.runs[i].base = chunks[i]->first_category;
      source_.runs[i].count = chunks[i]->category_count;
      renumbers_ = renumbers_ || source_.runs[i].base != source_.runs[0].base ||
                   source_.runs[i].count != source_.runs[0].count;
    }
    const bool as_they_are = !renumbers_ && !chunks.empty();
    result_.first_category = as_they_are ? source_.runs[0].base : 0;
    result_.category_count = as_they_are ? source_.runs[0].count : categories;
    if (renumbers_) {
      given_.host->check(given_.device);
      to_.type = {scalar::i32};
      to_.width = sizeof(std::int32_t);
    }
  }

  void add_gap_run() {
    // It has two offsets, or any other element.
    gap_.resize(std::max(source_.width, 2 * sizeof(std::uint64_t)));
    const std::optional<std::uint64_t> sentinel =
        from_.sentinels && !has_marks_ ? sentinel_of(from_, given_.categories.has_value())
                                       : std::nullopt;
    if (sentinel) {
      std::memcpy(gap_.data(), &*sentinel, sizeof(*sentinel));
    }
    makes_validity_ = !sentinel;
    static constexpr std::array<std::uint8_t, 2> marks{0, 1};
    source_.runs.push_back(
        {gap_.data(), 0, has_marks_ ? &marks.at(from_.null_bytes ? 1 : 0) : nullptr});
  }

  /// Returns for how many rows `flag_at(places, i)` is 1.
  template <class Flag>
  std::size_t fetch_bits(row_block& block, bool opposite, std::byte* all, Flag flag_at) const {
    const std::size_t count = block.rows.size();
    std::array<std::uint8_t, rows_per_fetch> flags;
    source_.with_places(block, [&](const auto places, bool) {
      for (std::size_t i = 0; i < count; ++i) {
        flags[i] = flag_at(places, i);
      }
    });
    return pack_bits(flags.data(), count, opposite, all + block.first / 8);
  }

  /// Returns the number of nulls.
  std::size_t fetch_validity(row_block& block) const {
    if (!has_marks_) {
      return block.write_validity(memory_->validity.get() + block.first / 8);
    }
    return fetch_bits(block, true, memory_->validity.get(),
                      [null_bytes = from_.null_bytes](const auto& places, std::size_t i) {
                        return is_null_at(places, i, null_bytes);
                      });
  }

  void fetch_elements(row_block& block, std::byte* out) const {
    const std::size_t count = block.rows.size();
    if (!renumbers_) {
      return source_.copy_rows(block, out, from_.width);
    }
    source_.with_places(block, [&](const auto places, bool scattered) {
      if (from_.form == element_form::views) {
        for_each_source(places, count, scattered, [=](std::size_t i, const std::byte* element) {
          auto view = load_unaligned<string_view_16>(element);
          const source_run& run = places.run(i);
          // One that is malformed stays so.
          const std::uint32_t moved = view.buffer < run.count ? view.buffer + run.base : INT32_MAX;
          const std::uint32_t apart = view.length > string_view_16::most_inline ? ~0U : 0U;
          view.buffer = (moved & apart) | (view.buffer & ~apart);
          std::memcpy(out + i * sizeof(view), &view, sizeof(view));
        });
      } else {
        with_integer(from_.type.first, [&]<class Code>(Code) {
          for_each_source(places, count, scattered, [=](std::size_t i, const std::byte* element) {
            const auto code = +load_unaligned<Code>(element);
            reinterpret_cast<row*>(out)[i] =
                std::cmp_less(code, 0) ? npos : static_cast<row>(code) + places.run(i).base;
          });
        });
      }
    });
  }

  const column_state& given_;
  const host_layout& from_;
  host_layout to_;
  source_runs source_;
  std::optional<string_fetch> strings_;
  std::vector<std::byte> gap_;
  /// Whether any of the source's chunks marks nulls.
  bool has_marks_ = false;
  bool makes_validity_ = false;
  /// Whether codes or views change on their way.
  bool renumbers_ = false;
  std::atomic<std::size_t> nulls_ = 0;
  std::shared_ptr<taken_memory> memory_ = std::make_shared<taken_memory>();
  host_chunk result_;
};

std::size_t bytes_of_all(std::span<column_fetch* const> columns) {
  return std::transform_reduce(columns.begin(), columns.end(), std::size_t{0}, std::plus(),
                               [](const column_fetch* one) { return one->bytes(); });
}

/// How far apart the rows of a block in the middle lie.
std::size_t middle_spread(const context& device, const shared_column& rows) {
  shared_column some =
      rows.slice(rows.size / 2, std::min(rows_per_fetch, rows.size - rows.size / 2));
  some = some.device != nullptr ? downloaded(device, some) : some;
  return row_block({static_cast<const row*>(some.host), some.size}, 0).spread();
}

/// Copies columns of one length, whose elements have so many bytes in all, into a record for each
/// row, if that makes those rows quicker to fetch: each then misses the cache once, not once for
/// each column.
void interleave(const context& device, std::span<column_fetch* const> columns, std::size_t bytes,
                const shared_column& rows) {
  const std::size_t stride = std::bit_ceil(bytes);
  if (columns.size() < 2 || rows.size < columns[0]->source_size() * least_uses_of_a_copy ||
      columns[0]->source_size() * stride < least_scattered_bytes ||
      middle_spread(device, rows) * stride < least_scattered_bytes) {
    return;
  }
  const std::size_t size = columns[0]->source_size();
  const std::shared_ptr<std::byte> records = result_memory(device, size * stride);
  for_each_source_block(device, size, stride, [&](row_block& block) {
    std::byte* field = records.get() + block.least * stride;
    for (column_fetch* one : columns) {
      one->source().copy_rows(block, field, stride);
      field += one->element_bytes();
    }
  });
  std::byte* field = records.get();
  for (column_fetch* one : columns) {
    one->source().use_copy({records, field}, stride);
    field += one->element_bytes();
  }
}

void interleave_neighbours(const context& device, std::span<column_fetch* const> columns,
                           const shared_column& rows) {
  std::vector<column_fetch*> group;
  std::size_t bytes = 0;
  for (column_fetch* one : columns) {
    if (one->element_bytes() == 0) {
      continue;
    }
    if (!group.empty() && (bytes + one->element_bytes() > most_record_bytes ||
                           one->source_size() != group[0]->source_size())) {
      interleave(device, group, std::exchange(bytes, 0), rows);
      group.clear();
    }
    group.push_back(one);
    bytes += one->element_bytes();
  }
  interleave(device, group, bytes, rows);
}

/// Calls `work(column, block)` for each pair of them, on all threads.
template <class Work>
void for_each_fetch(const context& device, std::span<column_fetch* const> columns,
                    const shared_column& rows, Work work) {
  if (columns.empty()) {
    return;
  }
  const auto fetch = [&](std::span<column_fetch* const> some, std::span<const row> part,
                         std::size_t first) {
    for (std::size_t done = 0; done < part.size(); done += rows_per_fetch) {
      row_block block(part.subspan(done), first + done);
      for (column_fetch* one : some) {
        work(*one, block);
      }
    }
  };
  if (rows.device != nullptr) {
    static_assert(sink_granule % (rows_per_fetch * sizeof(row)) == 0);
    const auto use = [&](const std::byte* part, std::size_t first, std::size_t bytes) {
      fetch(columns, {reinterpret_cast<const row*>(part), bytes / sizeof(row)},
            first / sizeof(row));
    };
    return rows.memory(device).download(use, rows.size * sizeof(row));
  }
  constexpr std::size_t task_rows = blocks_per_task * rows_per_fetch;
  const std::span all(static_cast<const row*>(rows.host), rows.size);
  const std::size_t groups = divide_up(columns.size(), columns_per_task);
  share_out(device, divide_up(all.size(), task_rows) * groups, 1, bytes_of_all(columns),
            [&](std::size_t task, std::size_t) {
              const std::size_t first = task / groups * task_rows;
              const std::span rest = columns.subspan(task % groups * columns_per_task);
              fetch(rest.first(std::min(rest.size(), columns_per_task)),
                    all.subspan(first, std::min(task_rows, all.size() - first)), first);
            });
}

}  // namespace

std::vector<column> take_on_host(std::span<const column> columns, const shared_column& rows,
                                 gaps missing) {
  if (columns.empty()) {
    return {};
  }
  const context& device = columns.front().context();
  std::deque<column_fetch> fetches;
  std::vector<column_fetch*> all;
  std::vector<column_fetch*> measured;
  for (const column& one : columns) {
    all.push_back(
        &fetches.emplace_back(one, rows.size, missing, all.empty() ? nullptr : all.back()));
    if (all.back()->needs_measure()) {
      measured.push_back(all.back());
    }
  }
  for_each_fetch(device, measured, rows,
                 [](column_fetch& one, row_block& block) { one.measure(block); });
  std::ranges::for_each(fetches, &column_fetch::add_up);
  require_host_room(device, bytes_of_all(all));
  std::ranges::for_each(fetches, &column_fetch::allocate);
  interleave_neighbours(device, all, rows);
  const bool streamed = bytes_of_all(all) >= least_streamed_bytes;
  for_each_fetch(device, all, rows,
                 [=](column_fetch& one, row_block& block) { one.fetch(block, streamed); });
  std::vector<column> taken;
  taken.reserve(columns.size());
  std::ranges::transform(fetches, std::back_inserter(taken), &column_fetch::finish);
  return taken;
}

}  // namespace copse::detail
