#include <algorithm>
#include <deque>
#include <vector>

#include <copse/bst.hpp>

#include "index/bst/balance.hpp"
#include "index/entries.hpp"
#include "index/index_core.hpp"
#include "memory/host_view.hpp"
#include "runtime/interruption.hpp"

namespace copse::detail {
namespace {

template <class Word>
class bst_core final : public layout_core<bst_layout<Word>, Word> {
  using balance = bst_balance<Word>;
  using node = typename balance::node;
  static_assert(sizeof(typename bst_layout<Word>::header) <= sizeof(node));

 public:
  bst_core(const context& device, const index_descriptor& kind, key_type type, word_entries input)
      : bst_core::layout_core(device, kind, type) {
    const word_entries entries = distinct(sort(std::move(input)));
    auto keys = host_result<Word>(device, entries.size);
    auto rows = host_result<row>(device, entries.size);
    entries.words.download(keys.data(), keys.size() * sizeof(Word));
    download_rows(entries, rows.data());

    this->memory_.write_on_host().reserve(entries.size + 1, sizeof(node));
    new_node();  // Its place holds the header.
    link_by_level(keys, rows);
    resize(entries.size);
  }

  std::size_t apply(edit change, raw_column keys, raw_column rows) override {
    const host_view raw(this->owner(), keys, sizeof(Word));
    const host_view values(this->owner(), rows, sizeof(row));
    block_list& blocks = this->memory_.write_on_host();
    node*& root = this->header()->root;
    const auto key_at = [&](std::size_t i) { return encoded<Word>(raw.data(), i, this->codec()); };

    if (change != edit::erase) {
      // With the nodes at hand, nothing below can fail.
      std::vector<Word> wanted;
      for (std::size_t i = 0; i < keys.size; ++i) {
        allow_interruption_at(i);
        if (balance::find(root, key_at(i)) == nullptr) {
          wanted.push_back(key_at(i));
        }
      }
      std::size_t comparisons = 0;
      std::ranges::sort(wanted, [&](Word a, Word b) {
        allow_interruption_at(++comparisons);
        return copse_less(a, b);
      });
      const auto absent =
          static_cast<std::size_t>(std::unique(wanted.begin(), wanted.end(),
                                               [](Word a, Word b) { return copse_equal(a, b); }) -
                                   wanted.begin());
      check_entry_count(this->size_ + absent);
      blocks.reserve(absent - std::min(absent, spare_count_), sizeof(node));
    }

    std::size_t changed = 0;
    for (std::size_t i = 0; i < keys.size; ++i) {
      if (i % steps_between_checks == 0 && asked_to_stop()) {
        break;
      }
      node* found = balance::find(root, key_at(i));
      if (found == nullptr && change != edit::erase) {
        balance::link(root, make_node(key_at(i), values.data<row>()[i], 1));
        ++changed;
      } else if (found != nullptr && change == edit::insert_or_assign) {
        found->row = values.data<row>()[i];
      } else if (found != nullptr && change == edit::erase) {
        balance::unlink(root, found);
        found->left = std::exchange(spare_, found);
        ++spare_count_;
        ++changed;
      }
    }
    resize(bst_layout<Word>::size_of(root));
    return changed;
  }

  void verify() const override {
    const auto lock = this->memory_.read_on_host();
    const node* previous = nullptr;
    this->require(verify_subtree(this->header()->root, previous) == this->size_ &&
                      this->header()->size == this->size_,
                  "its size is the number of its nodes");
  }

 private:
  node* new_node() {
    if (spare_ == nullptr) {
      return static_cast<node*>(
          this->memory_.write_on_host().allocate(sizeof(node), alignof(node)));
    }
    --spare_count_;
    return std::exchange(spare_, spare_->left);
  }

  /// Member by member, so that the padding stays zero and no stray bytes reach the device.
  node* make_node(Word key, row value, std::uint32_t size) {
    node* made = new_node();
    made->key = key;
    made->row = value;
    made->size = size;
    made->left = made->right = nullptr;
    return made;
  }

  void resize(std::size_t size) {
    this->size_ = size;
    this->header()->size = static_cast<std::uint32_t>(size);
  }

  /// Level by level, so that the top of the tree, which every search reads, shares cache lines.
  void link_by_level(const std::vector<Word>& keys, const std::vector<row>& rows) {
    struct subtree {
      node** link;
      std::uint32_t first;
      std::uint32_t size;
    };
    std::deque<subtree> waiting;
    const auto schedule = [&](subtree next) {
      if (next.size != 0) {
        waiting.push_back(next);
      }
    };
    schedule({&this->header()->root, 0, static_cast<std::uint32_t>(keys.size())});
    for (std::size_t made = 0; !waiting.empty(); waiting.pop_front()) {
      allow_interruption_at(made++);
      const auto [link, first, size] = waiting.front();
      const std::uint32_t middle = first + size / 2;
      node* top = *link = make_node(keys[middle], rows[middle], size);
      schedule({&top->left, first, size / 2});
      schedule({&top->right, middle + 1, size - size / 2 - 1});
    }
  }

  std::size_t verify_subtree(const node* top, const node*& previous) const {
    if (top == nullptr) {
      return 0;
    }
    if (top->size >= steps_between_checks) {
      allow_interruption();
    }
    this->require(!balance::outweighs(top, 0) && !balance::outweighs(top, 1), "it is balanced");
    const std::size_t left = verify_subtree(top->left, previous);
    this->require(previous == nullptr || copse_less(previous->key, top->key), "its keys ascend");
    this->require(top->row != npos, "every key has a row");
    previous = top;
    this->require(left + 1 + verify_subtree(top->right, previous) == top->size,
                  "each node knows its subtree's size");
    return top->size;
  }

  // Erased nodes, chained by their left pointers.
  node* spare_ = nullptr;
  std::size_t spare_count_ = 0;
};

}  // namespace

constinit const index_descriptor bst_descriptor{
    .name = "bst",
    .build = make_core<bst_core>,
    .queries = ordered_queries,
    .editable = true,
    .grouping = {.narrow_percent = 2, .wide_percent = 2, .group_bytes = 128 << 10},
    .cpu_search = "search_abreast",
};

}  // namespace copse::detail
