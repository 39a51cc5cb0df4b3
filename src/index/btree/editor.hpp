#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include <copse/detail/any_index.hpp>

#include "index/btree/layout.hpp"
#include "index/btree/node_draft.hpp"

namespace copse::detail {

inline constexpr std::uint32_t btree_slots = COPSE_BTREE_SLOTS;
/// A node other than the root has at least this many entries. It is well under half, so that an
/// insert and an erase in turn do not split and merge the same node.
inline constexpr std::uint32_t btree_min_fill = 5;

/// Inserts into and erases from a draft of a B+ tree, one key at a time. Level 0 is the leaves.
template <class Word>
class btree_editor {
  using layout = btree_layout<Word>;
  using node = typename layout::node;

 public:
  explicit btree_editor(node_draft& draft)
      : draft_(draft), tree_(*static_cast<typename layout::header*>(draft.at(0, 1))) {}

  [[nodiscard]] std::size_t size() const { return tree_.size; }

  [[nodiscard]] std::uint32_t inner_levels() const { return tree_.inner_levels; }

  /// On each level, an edit touches one node and a neighbour or new half; and it may add a root.
  /// Each old node is split at most once by the first edit in it, and new ones once in eight edits.
  static std::size_t most_places(std::size_t edits, std::size_t inner_levels, std::size_t places) {
    const std::size_t levels = inner_levels + std::bit_width(edits) / 2 + 2;
    return 1 + std::min(edits * levels * 4, 2 * places + edits + 4 * levels);
  }

  void apply(edit change, Word key, row value) {
    const outcome done = edit_below(tree_.root, tree_.inner_levels, {change, key, value});
    if (done.growth == 0) {
      return;
    }
    tree_.size += static_cast<std::uint32_t>(done.growth);
    if (done.sibling != npos) {
      const std::array halves{summary(tree_.root, tree_.inner_levels),
                              summary(done.sibling, tree_.inner_levels)};
      tree_.root = draft_.allocate(places_at(++tree_.inner_levels));
      store(tree_.root, tree_.inner_levels, halves);
    } else if (tree_.inner_levels != 0 && filled(at(tree_.root, tree_.inner_levels)) == 1) {
      draft_.release(tree_.root, places_at(tree_.inner_levels));
      tree_.root = at(tree_.root, tree_.inner_levels--).values[0];
    }
    if (tree_.size == 1 || !copse_less(key, tree_.largest)) {
      tree_.largest = tree_.size == 0 ? Word{} : summary(tree_.root, tree_.inner_levels).key;
    }
  }

 private:
  struct request {
    edit change;
    Word key;
    row value;
  };

  struct outcome {
    int growth = 0;
    /// The new right half, if the node was split.
    std::uint32_t sibling = npos;
  };

  /// A key and its row, or a child's largest key, number and count of entries.
  struct item {
    Word key;
    std::uint32_t value;
    std::uint32_t entries;
  };

  /// The items of up to two nodes.
  struct item_list {
    std::array<item, std::size_t{2} * btree_slots> items;
    std::size_t size = 0;

    [[nodiscard]] std::span<const item> all() const { return {items.data(), size}; }
    void insert(std::size_t slot, const item& added) {
      std::copy_backward(&items[slot], &items[size], &items[size + 1]);
      items[slot] = added;
      ++size;
    }
    void erase(std::size_t slot) { std::copy(&items[slot + 1], &items[size--], &items[slot]); }
  };

  static std::uint32_t places_at(std::uint32_t level) { return level == 0 ? 1 : 2; }

  static std::uint32_t filled(const node& one) {
    std::uint32_t used = 0;
    for (const std::uint32_t value : one.values) {
      used += value != npos ? 1 : 0;
    }
    return used;
  }

  /// A key beyond all goes to the last child.
  static std::uint32_t child_for(const node& inner, Word key) {
    const std::uint32_t slot = layout::slot_for(&inner, key);
    return inner.values[slot] != npos ? slot : slot - 1;
  }

  node& at(std::uint32_t number, std::uint32_t level) {
    return *static_cast<node*>(draft_.at(number, places_at(level)));
  }
  template <class Node>
  static Node& tally_of(Node& inner) {
    return (&inner)[1];
  }

  item summary(std::uint32_t number, std::uint32_t level) {
    const node& one = at(number, level);
    const std::uint32_t last = filled(one) - 1;
    return {one.keys[last], number, level == 0 ? last + 1 : tally_of(one).values[last]};
  }

  void load(std::uint32_t number, std::uint32_t level, item_list& list) {
    const node& one = at(number, level);
    const node* tally = level == 0 ? nullptr : &tally_of(one);
    std::uint32_t before = 0;
    for (std::uint32_t slot = 0, end = filled(one); slot < end; ++slot) {
      const std::uint32_t through = tally != nullptr ? tally->values[slot] : slot + 1;
      list.items[list.size++] = {one.keys[slot], one.values[slot], through - before};
      before = through;
    }
  }

  void store(std::uint32_t number, std::uint32_t level, std::span<const item> items) {
    node& one = at(number, level);
    node* tally = level == 0 ? nullptr : &tally_of(one);
    std::uint32_t through = 0;
    for (std::size_t slot = 0; slot < btree_slots; ++slot) {
      const bool used = slot < items.size();
      one.keys[slot] = used ? items[slot].key : COPSE_LARGEST;
      one.values[slot] = used ? items[slot].value : npos;
      if (tally != nullptr) {
        tally->values[slot] = used ? through += items[slot].entries : npos;
      }
    }
  }

  /// Gives the right half's number if the items need two nodes; `spare` may be one to use.
  std::uint32_t spread(std::uint32_t number, std::uint32_t level, std::span<const item> items,
                       std::uint32_t spare = npos) {
    if (items.size() <= btree_slots) {
      store(number, level, items);
      return npos;
    }
    const std::uint32_t right = spare != npos ? spare : draft_.allocate(places_at(level));
    store(number, level, items.first(items.size() / 2));
    store(right, level, items.subspan(items.size() / 2));
    return right;
  }

  outcome edit_leaf(std::uint32_t number, const request& wanted) {
    item_list list;
    load(number, 0, list);
    const auto slot = static_cast<std::size_t>(std::ranges::count_if(
        list.all(), [&](const item& one) { return copse_less(one.key, wanted.key); }));
    const bool present = slot < list.size && copse_equal(list.items[slot].key, wanted.key);
    if (present && wanted.change == edit::insert_or_assign) {
      at(number, 0).values[slot] = wanted.value;
    }
    if (present != (wanted.change == edit::erase)) {
      return {};
    }
    if (present) {
      list.erase(slot);
    } else {
      list.insert(slot, {wanted.key, wanted.value, 1});
    }
    return {present ? -1 : 1, spread(number, 0, list.all())};
  }

  outcome edit_below(std::uint32_t number, std::uint32_t level, const request& wanted) {
    if (level == 0) {
      return edit_leaf(number, wanted);
    }
    node& inner = at(number, level);
    const std::uint32_t slot = child_for(inner, wanted.key);
    const std::uint32_t child = inner.values[slot];
    const outcome done = edit_below(child, level - 1, wanted);
    if (done.growth == 0) {
      return done;
    }
    const node& below = at(child, level - 1);
    const std::uint32_t child_fill = filled(below);
    if (done.sibling == npos && child_fill >= btree_min_fill) {
      inner.keys[slot] = below.keys[child_fill - 1];
      for (std::uint32_t& through : std::span(tally_of(inner).values).subspan(slot)) {
        through += through == npos ? 0 : static_cast<std::uint32_t>(done.growth);
      }
      return done;
    }

    item_list list;
    load(number, level, list);
    if (done.sibling != npos) {
      list.items[slot] = summary(child, level - 1);
      list.insert(slot + 1, summary(done.sibling, level - 1));
    } else {
      even_out(list, slot == 0 ? 0 : slot - 1, level - 1);
    }
    return {done.growth, spread(number, level, list.all())};
  }

  /// Merges two neighbouring children, or shares their items evenly.
  void even_out(item_list& children, std::size_t slot, std::uint32_t level) {
    const std::uint32_t left = children.items[slot].value;
    const std::uint32_t right = children.items[slot + 1].value;
    item_list both;
    load(left, level, both);
    load(right, level, both);
    if (spread(left, level, both.all(), right) == npos) {
      draft_.release(right, places_at(level));
      children.erase(slot + 1);
    } else {
      children.items[slot + 1] = summary(right, level);
    }
    children.items[slot] = summary(left, level);
  }

  node_draft& draft_;
  typename layout::header& tree_;
};

}  // namespace copse::detail
