#include <algorithm>

#include <copse/error.hpp>

#include <copse/hash_table.hpp>

#include "index/entries.hpp"
#include "index/hash_table/batch_editor.hpp"
#include "index/hash_table/halves.hpp"
#include "index/hash_table/layout.hpp"
#include "index/hash_table/piecewise_build.hpp"
#include "index/index_core.hpp"
#include "io/entry_file.hpp"
#include "memory/allocation.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/interruption.hpp"

namespace copse::detail {
namespace {

template <class Word>
class hash_core final : public layout_core<hash_table_layout<Word>, Word> {
  using layout = hash_table_layout<Word>;
  using bucket = typename layout::bucket;
  static constexpr std::uint32_t slots = layout::slots;

 public:
  hash_core(const context& device, const index_descriptor& kind, key_type type, word_entries input)
      : hash_core::layout_core(device, kind, type) {
    if (input.size == 0 || !try_piecewise(input)) {
      rehash(input.size);
      if (input.size != 0) {
        run(hash_batch_editor(*this, edit::insert, input.words, input.codec, input.rows,
                              input.size));
        this->broken = false;
      }
    }
    // Repeated keys leave the table emptier than it should be.
    if (buckets_for(this->size_) < buckets_ - buckets_ / 50) {
      rehash(this->size_);
    }
  }

  void reserve(std::size_t entries) override {
    if (buckets_for(entries) > buckets_) {
      rehash(entries);
    }
  }

  std::size_t apply(edit change, raw_column keys, raw_column rows) override {
    const context& device = this->owner();
    const bool adds = change != edit::erase;
    const hash_batch_editor editor(
        *this, change, region::of(device, keys, sizeof(Word)), this->codec(),
        adds ? region::of(device, rows, sizeof(row)) : region(device), keys.size);
    if (adds && !has_room_for(keys.size)) {
      make_room_for(editor.count_absent());
    }
    return run(editor);
  }

  std::size_t apply_one(edit change, const void* raw, row value) override {
    const Word key = encoded<Word>(raw, 0, this->codec());
    this->memory_.write_on_host();
    row* stored = layout::locate(this->header(), key);
    if (stored != nullptr && change == edit::insert_or_assign) {
      *stored = value;
    }
    if ((stored != nullptr) != (change == edit::erase)) {
      return 0;
    }
    if (stored != nullptr) {
      layout::bury(this->header(), stored);
      *stored = npos;
      --this->size_;
    } else {
      make_room_for(1);
      this->memory_.write_on_host();
      add_absent(key, value);
    }
    this->header()->size = static_cast<std::uint32_t>(this->size_);
    return 1;
  }

  [[nodiscard]] word_entries entries() const override {
    word_entries listed = this->entry_scratch();
    if (listed.size != 0) {
      hash_edit_kernels(*this)["list_unordered"](
          at_least(buckets_), *this, region::zeroed(this->owner(), 1, sizeof(std::uint32_t)),
          listed.words, listed.rows);
    }
    return listed;
  }

  void verify() const override {
    const index_image image(this->memory_);
    const auto* table = image.as<typename layout::header>();
    std::size_t live = 0;
    std::size_t used = 0;
    for (std::uint32_t number = 0; number < buckets_; ++number) {
      allow_interruption_at(number);
      bucket* at = layout::bucket_at(table, number);
      for (std::uint32_t slot = 0; slot < slots; ++slot) {
        if (layout::is_empty(at, slot)) {
          continue;
        }
        this->require(slot == 0 || !layout::is_empty(at, slot - 1), "slots fill in order");
        this->require(++used <= used_, "it counts its used slots");
        if (const row* stored = layout::row_in(at, slot); *stored != npos) {
          this->require(layout::locate(table, *layout::key_in(at, slot)) == stored,
                        "each key is there once, where a search finds it");
          ++live;
        }
      }
    }
    this->require(live == this->size_ && table->size == live && used == used_,
                  "its size is the number of its entries");
  }

 private:
  /// Half full, six searches in seven read one bucket.
  static std::size_t buckets_for(std::size_t entries) {
    return std::max<std::size_t>(divide_up(2 * entries, slots), 1);
  }

  /// An erased slot lengthens searches until it is used again. Beyond 5/8, misses slow down
  /// quickly.
  [[nodiscard]] bool has_room_for(std::size_t added) const {
    return used_ + added <= buckets_ * slots * 5 / 8 && this->size_ + added <= max_entries;
  }

  void make_room_for(std::size_t added) {
    if (has_room_for(added)) {
      return;
    }
    const std::size_t needed = this->size_ + added;
    check_entry_count(needed);
    const std::size_t capacity = buckets_ * slots / 2;
    rehash(needed <= capacity ? capacity : std::max(needed, std::min(2 * capacity, max_entries)));
  }

  [[nodiscard]] std::shared_ptr<allocation> allocate(std::size_t buckets) const {
    return this->memory_.allocate(sizeof(typename layout::header) + buckets * sizeof(bucket));
  }

  /// The quick way to build. It needs more scratch than edits do, and keys that spread.
  bool try_piecewise(word_entries& entries) {
    const auto attempt = [&] {
      const std::size_t buckets = buckets_for(entries.size);
      const auto block = allocate(buckets);
      const auto size = build_piecewise(*this, entries, region(block),
                                        static_cast<std::uint32_t>(buckets), slots);
      if (size) {
        this->memory_.replace({block});
        buckets_ = buckets;
        this->size_ = used_ = *size;
      }
      return size.has_value();
    };
    try {
      if (attempt()) {
        return true;
      }
      // Most likely, one key came a great many times.
      entries = distinct(sort(entries));
      return attempt();
    } catch (const out_of_memory&) {
      return false;
    }
  }

  void rehash(std::size_t capacity) {
    const std::size_t buckets = buckets_for(capacity);
    const typename layout::header head{
        static_cast<std::uint32_t>(this->size_), static_cast<std::uint32_t>(buckets), {}};
    const auto block = allocate(buckets);
    const region table(block);
    table.from(sizeof(head)).fill(0xFF, buckets * sizeof(bucket));
    table.upload(&head, sizeof(head));
    if (this->size_ != 0) {
      hash_edit_kernels(*this)["rehash"](at_least(buckets_), *this, table);
    }
    this->memory_.replace({block});
    buckets_ = buckets;
    used_ = this->size_;
  }

  /// Gives the change in size.
  std::size_t run(const hash_batch_editor& editor) {
    const region table(this->memory_.write_on_device());
    const slot_counts after = editor.run(table, {this->size_, used_}, this->broken);
    used_ = after.used;
    const std::size_t before = std::exchange(this->size_, after.live);
    return std::max(before, after.live) - std::min(before, after.live);
  }

  void add_absent(Word key, row value) {
    const auto buckets = static_cast<std::uint32_t>(buckets_);
    for (std::uint32_t number = layout::home(key, buckets);;
         number = layout::next(number, buckets)) {
      bucket* at = layout::bucket_at(this->header(), number);
      for (std::uint32_t slot = 0; slot < slots; ++slot) {
        if (*layout::row_in(at, slot) == npos) {
          used_ += layout::is_empty(at, slot) ? 1U : 0U;
          ++this->size_;
          *layout::key_in(at, slot) = key;
          *layout::row_in(at, slot) = value;
          return;
        }
      }
    }
  }

  std::size_t buckets_ = 0;
  /// Slots that hold an entry, or did.
  std::size_t used_ = 0;
};

}  // namespace

constinit const index_descriptor hash_table_descriptor{
    .name = "hash_table",
    .build = make_core<hash_core>,
    .queries = exact_queries,
    .editable = true,
    // Narrow keys are cheap to group, so they are as soon as half the table exceeds the cache.
    .grouping = {.narrow_percent = 62,
                 .wide_percent = 100,
                 .group_bytes = 32 << 20,
                 .least_run = 32},
    .cpu_search = "search_ahead",
    .search_large = search_by_halves,
};

}  // namespace copse::detail
