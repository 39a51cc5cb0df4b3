#include <algorithm>
#include <atomic>
#include <span>
#include <vector>

#include <copse/error.hpp>

#include <copse/btree.hpp>

#include "index/btree/editor.hpp"
#include "index/btree/flat_copy.hpp"
#include "index/btree/tuning.hpp"
#include "index/entries.hpp"
#include "index/index_core.hpp"
#include "io/entry_file.hpp"
#include "memory/host_view.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/interruption.hpp"

namespace copse::detail {
namespace {

// A bulk build leaves two slots of each node free, so that few of the first inserts split one.
constexpr std::size_t bulk_fill = 14;
// It also leaves this share of the allocation free, so that those splits do not move the tree.
constexpr std::size_t spare_share = 16;
// Editing one key on the host takes about as long as merging this many on a GPU, or on a CPU.
constexpr std::size_t merged_per_edit_on_gpu = 256;
constexpr std::size_t merged_per_edit_on_cpu = 8;
// A merge has a fixed cost of about this many edits.
constexpr std::size_t edits_per_merge = 1024;
// The paths of this many keys take little scratch, so that an erase works on a full device.
constexpr std::size_t traced_keys = std::size_t{1} << 14;

template <class Word>
class btree_core final : public layout_core<btree_layout<Word>, Word> {
  using layout = btree_layout<Word>;
  using node = typename layout::node;

 public:
  btree_core(const context& device, const index_descriptor& kind, key_type type, word_entries input)
      : btree_core::layout_core(device, kind, type) {
    build(distinct(sort(std::move(input))));
  }

  [[nodiscard]] argument as_argument() const override {
    trips_since_search_ = 0;
    return this->memory_.as_argument();
  }

  [[nodiscard]] std::uint32_t answer_one(query asked, const void* keys) const override {
    // The tree is on the host now, so edits belong there until the next batch of queries.
    if (trips_since_search_ < this->bytes()) {
      trips_since_search_ = this->bytes();
    }
    return btree_core::layout_core::answer_one(asked, keys);
  }

  std::size_t apply_one(edit change, const void* key, row value) override {
    if (mapping_pays()) {
      this->memory_.write_on_host();
    }
    return btree_core::layout_core::apply_one(change, key, value);
  }

  std::size_t apply(edit change, raw_column keys, raw_column rows) override {
    const std::size_t before = this->size_;
    const std::size_t merged_per_edit = this->owner().device().kind == device_kind::cpu
                                            ? merged_per_edit_on_cpu
                                            : merged_per_edit_on_gpu;
    const bool large = keys.size > std::max(edits_per_merge, before / merged_per_edit);
    if (!large || !try_merge(change, keys, rows)) {
      edit_nodes(change, keys, rows);
    }
    return std::max(before, this->size_) - std::min(before, this->size_);
  }

  void verify() const override {
    const index_image image(this->memory_);
    const auto& tree = *image.as<typename layout::header>();
    walk state{tree};
    state.places = 1 + ledger_.released[0].size() + 2 * ledger_.released[1].size();
    this->require(
        verify_node(tree.root, tree.inner_levels, state) == this->size_ && tree.size == this->size_,
        "its size is the number of its entries");
    this->require(state.previous == nullptr || copse_equal(*state.previous, tree.largest),
                  "it knows its largest key");
    this->require(state.places == ledger_.end, "every node is in the tree or released");
  }

 private:
  void build(const word_entries& entries) {
    std::vector<std::size_t> level_sizes{
        std::max<std::size_t>(divide_up(entries.size, bulk_fill), 1)};
    std::size_t places = 1 + level_sizes[0];
    while (level_sizes.back() > 1) {
      level_sizes.push_back(divide_up(level_sizes.back(), bulk_fill));
      places += 2 * level_sizes.back();
    }
    const auto block = this->memory_.allocate((places + places / spare_share) * sizeof(node));
    const region nodes(block);

    typename layout::header tree{static_cast<std::uint32_t>(entries.size), 1, 0, 0, {}};
    if (entries.size == 0) {
      nodes.fill(0xFF, block->bytes());
    } else {
      // So that no stray bytes lie in the tree's memory.
      nodes.fill(0xFF, sizeof(node));
      nodes.from(places * sizeof(node)).fill(0xFF, block->bytes() - places * sizeof(node));
      tree.root = fill_levels(entries, level_sizes, nodes);
      tree.inner_levels = static_cast<std::uint32_t>(level_sizes.size() - 1);
      tree.largest = entries.words.element<Word>(entries.size - 1);
    }
    nodes.upload(&tree, sizeof(tree));
    this->memory_.replace({block});
    this->size_ = entries.size;
    ledger_ = {places, {}};
    inner_levels_ = tree.inner_levels;
  }

  /// Gives the root's number.
  [[nodiscard]] std::uint32_t fill_levels(const word_entries& entries,
                                          const std::vector<std::size_t>& level_sizes,
                                          const region& nodes) const {
    const kernel fill_nodes = this->kernels("index/btree/btree_edit.cl")["fill_nodes"];
    region ends_below(this->owner());
    auto items = static_cast<std::uint32_t>(entries.size);
    std::uint32_t first_below = 0;
    std::uint32_t step_below = 0;
    std::uint32_t first = 1;
    for (const std::size_t size : level_sizes) {
      const auto count = static_cast<std::uint32_t>(size);
      const region ends = region::scratch(this->owner(), count, sizeof(std::uint32_t));
      fill_nodes(at_least(size * btree_slots), entries.words, entries.rows, items, ends_below,
                 first_below, step_below, count, first, ends, nodes);
      step_below = ends_below.null() ? 1 : 2;
      first_below = std::exchange(first, first + count * step_below);
      items = count;
      ends_below = ends;
    }
    return first_below;
  }

  /// An erase needs no more room, so it must not fail for want of the room that a merge needs.
  bool try_merge(edit change, raw_column keys, raw_column rows) {
    if (this->size_ + keys.size > max_entries) {
      return false;
    }
    try {
      merge(change, keys, rows);
      return true;
    } catch (const out_of_memory&) {
      if (change != edit::erase) {
        throw;
      }
      return false;
    }
  }

  /// Sorts the batch behind the entries, and builds anew from the one that counts for each key.
  void merge(edit change, raw_column keys, raw_column rows) {
    const context& device = this->owner();
    const std::size_t size = this->size_ + keys.size;

    word_entries all{region::scratch(device, size, sizeof(Word)),
                     region::scratch(device, size, sizeof(row)), size, sizeof(Word)};
    const auto append = [&](const word_entries& part, std::size_t first) {
      all.words.from(first * sizeof(Word)).copy_from(part.words, part.size * sizeof(Word));
      if (!part.rows.null()) {
        all.rows.from(first * sizeof(row)).copy_from(part.rows, part.size * sizeof(row));
      }
    };
    all.rows.fill(0xFF, size * sizeof(row));  // A key to erase comes with npos.
    append(this->entries(), 0);
    append(encoded(entries_of(device, this->type(), keys,
                              change == edit::erase ? std::nullopt : std::optional(rows))),
           this->size_);
    build(distinct(sort(std::move(all)), change != edit::insert));
  }

  /// Whether the trips since the last search have cost as much as a map of it all.
  [[nodiscard]] bool mapping_pays() const {
    return tuning_of<btree_tuning>(this->owner()).bytes_per_node_fetch >=
           this->bytes() / (trips_since_search_ + 1);
  }

  void edit_nodes(edit change, raw_column keys, raw_column rows) {
    const host_view raw(this->owner(), keys, sizeof(Word));
    const host_view values(this->owner(), rows, sizeof(row));
    std::vector<Word> words(keys.size);
    for (std::size_t i = 0; i < keys.size; ++i) {
      words[i] = encoded<Word>(raw.data(), i, this->codec());
    }

    if (this->memory_.has_address() && mapping_pays()) {
      this->memory_.write_on_host();
    } else {
      this->memory_.write_on_device();
    }
    node_draft draft(this->memory_, ledger_, sizeof(node),
                     btree_editor<Word>::most_places(keys.size, inner_levels_, ledger_.end));
    if (!this->memory_.on_host()) {
      draft.request(0, 1);
      for (std::size_t first = 0; first < words.size(); first += traced_keys) {
        request_paths(std::span(words).subspan(first, std::min(traced_keys, words.size() - first)),
                      draft);
      }
      draft.fetch();
    }
    btree_editor<Word> editor(draft);
    for (std::size_t i = 0; i < keys.size; ++i) {
      allow_interruption_at(i);
      editor.apply(change, words[i], change == edit::erase ? npos : values.data<row>()[i]);
      check_entry_count(editor.size());
    }
    draft.commit(this->broken);
    this->size_ = editor.size();
    inner_levels_ = editor.inner_levels();
    trips_since_search_ += draft.trips();
  }

  void request_paths(std::span<const Word> words, node_draft& draft) const {
    const context& device = this->owner();
    std::vector<std::uint32_t> paths(words.size() * (inner_levels_ + 1));
    const region traced = region::scratch(device, paths.size(), sizeof(std::uint32_t));
    this->kernels("index/btree/btree_edit.cl")["trace_paths"](
        at_least(words.size()), this->memory_,
        region::of(device, {words.data(), nullptr, words.size()}, sizeof(Word)), words.size(),
        traced);
    traced.download(paths.data(), paths.size() * sizeof(std::uint32_t));
    for (std::size_t i = 0; i < paths.size(); ++i) {
      draft.request(paths[i], i < words.size() ? 1 : 2);
    }
  }

  struct walk {
    const typename layout::header& tree;
    const Word* previous = nullptr;
    std::size_t places = 0;
  };

  std::size_t verify_node(std::uint32_t number, std::uint32_t level, walk& state) const {
    const std::size_t places = level == 0 ? 1 : 2;
    this->require(number != 0 && number + places <= ledger_.end, "its nodes are in its memory");
    state.places += places;
    if (level != 0) {
      allow_interruption();
    }
    const node* at = layout::node_at(&state.tree, number);
    std::size_t entries = 0;
    std::uint32_t slot = 0;
    for (; slot < btree_slots && at->values[slot] != npos; ++slot) {
      if (level == 0) {
        this->require(state.previous == nullptr || copse_less(*state.previous, at->keys[slot]),
                      "its keys ascend");
        state.previous = &at->keys[slot];
        ++entries;
      } else {
        entries += verify_node(at->values[slot], level - 1, state);
        this->require(copse_equal(at->keys[slot], *state.previous) && at[1].values[slot] == entries,
                      "each inner node has its children's largest keys and counts");
      }
    }
    this->require(slot >= btree_min_fill || number == state.tree.root, "its nodes are full enough");
    for (; slot < btree_slots; ++slot) {
      this->require(at->values[slot] == npos && copse_equal(at->keys[slot], COPSE_LARGEST),
                    "unused slots are padded");
    }
    return entries;
  }

  node_ledger ledger_;
  std::uint32_t inner_levels_ = 0;
  mutable std::atomic<std::size_t> trips_since_search_ = 0;
};

}  // namespace

constinit const index_descriptor btree_descriptor{
    .name = "btree",
    .build = make_core<btree_core>,
    .queries = ordered_queries,
    .editable = true,
    .grouping = {.narrow_percent = 2, .wide_percent = 2, .group_bytes = 128 << 10},
    .cpu_search = "search_abreast",
    .search_large = search_flat_copy,
};

}  // namespace copse::detail
