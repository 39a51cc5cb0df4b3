#pragma once

#include <cstdint>

#include "index/bst/layout.hpp"

namespace copse::detail {

/// Links and unlinks the nodes of a weight-balanced tree, whose height is at most 2.5 log2(n).
/// A subtree's weight is its size plus one. Only pointers change; no node moves.
template <class Word>
class bst_balance {
  using layout = bst_layout<Word>;

 public:
  using node = typename layout::node;

  static node* find(node* at, Word key) {
    while (at != nullptr && !copse_equal(at->key, key)) {
      at = child_of(at, side_of(at, key));
    }
    return at;
  }

  /// The leaf's key must be absent.
  static void link(node*& subtree, node* leaf) {
    if (subtree == nullptr) {
      subtree = leaf;
      return;
    }
    link(child_of(subtree, side_of(subtree, leaf->key)), leaf);
    rebalance(subtree);
  }

  /// The node must be in the tree.
  static void unlink(node*& subtree, const node* gone) {
    if (subtree != gone) {
      unlink(child_of(subtree, side_of(subtree, gone->key)), gone);
    } else if (gone->left == nullptr || gone->right == nullptr) {
      subtree = gone->left == nullptr ? gone->right : gone->left;
      return;
    } else {
      node* successor = gone->right;
      while (successor->left != nullptr) {
        successor = successor->left;
      }
      unlink(subtree->right, successor);
      successor->left = gone->left;
      successor->right = gone->right;
      subtree = successor;
    }
    rebalance(subtree);
  }

  static bool outweighs(const node* top, int side) {
    return weight(child_of(top, side)) > most_imbalance * weight(child_of(top, 1 - side));
  }

 private:
  // The only integers with which one rotation always restores balance, after an insert or an erase.
  static constexpr std::uint64_t most_imbalance = 3;
  static constexpr std::uint64_t double_rotation_ratio = 2;

  static auto& child_of(auto* top, int side) { return side == 0 ? top->left : top->right; }
  static int side_of(const node* at, Word key) { return copse_less(at->key, key) ? 1 : 0; }
  static std::uint64_t weight(const node* subtree) { return layout::size_of(subtree) + 1ULL; }

  static void recount(node* top) {
    top->size = layout::size_of(top->left) + layout::size_of(top->right) + 1;
  }

  static void lift(node*& top, int side) {
    node* child = child_of(top, side);
    child_of(top, side) = child_of(child, 1 - side);
    child_of(child, 1 - side) = top;
    recount(top);
    recount(child);
    top = child;
  }

  static void rebalance(node*& top) {
    recount(top);
    for (const int side : {0, 1}) {
      if (outweighs(top, side)) {
        node*& child = child_of(top, side);
        if (weight(child_of(child, 1 - side)) >=
            double_rotation_ratio * weight(child_of(child, side))) {
          lift(child, 1 - side);
        }
        lift(top, side);
        return;
      }
    }
  }
};

}  // namespace copse::detail
