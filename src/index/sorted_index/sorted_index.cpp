#include <algorithm>
#include <bit>
#include <vector>

#include "algorithms/transfer.hpp"
#include "index/index_core.hpp"
#include "index/sorted_index/buckets.hpp"
#include "index/sorted_index/layout.hpp"
#include "memory/allocation.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

// Splitters stand above at least 64 keys each, so that they add little memory.
constexpr std::uint32_t least_splitter_shift = 6;
// Splitters of this size fit a GPU's local memory.
constexpr std::size_t most_splitter_bytes = std::size_t{32} << 10;
constexpr std::size_t line_bytes = 128;
// The most that an index takes above its keys and rows, for each key.
constexpr std::size_t most_bytes_per_key = 20;

/// Where the splitters, their links and the tree's levels lie in the first allocation.
struct tree_shape {
  struct level {
    std::size_t offset;
    std::size_t words;
  };

  /// With as many splitters as there may be.
  tree_shape(std::size_t size, std::size_t word_bytes) {
    while (divide_up(size, std::size_t{1} << shift) > most_splitter_bytes / word_bytes) {
      shift += shift % 3 == 0 ? 1 : 2;  // To two nodes, or to one of the next level.
    }
    steps = static_cast<std::uint32_t>(
        std::countr_zero(std::bit_ceil(divide_up(size, std::size_t{1} << shift))));
  }

  void lay_out(std::size_t size, std::size_t word_bytes, bool compact) {
    const auto place = [&](std::size_t more) {
      return std::exchange(bytes, round_up(bytes + more, line_bytes));
    };
    place(word_bytes << steps);
    links_at = place(compact ? 0 : (sizeof(copse_quad) + word_bytes) << steps);
    // A run of keys may straddle segments, so the tree goes on above them, to one node.
    for (std::size_t words = size; levels.size() < least_splitter_shift / 3 || words > 1;
         words = divide_up(words, 8)) {
      levels.push_back({place(round_up(words, 8) * word_bytes), round_up(words, 8)});
    }
  }

  /// There are 2^steps segments of 2^shift keys.
  std::uint32_t shift = least_splitter_shift;
  std::uint32_t steps;
  std::size_t links_at = 0;
  std::vector<level> levels;
  std::size_t bytes = COPSE_SPLITTERS_AT;
};

template <class Word>
class sorted_core final : public layout_core<sorted_index_layout<Word>, Word> {
  using layout = sorted_index_layout<Word>;

 public:
  sorted_core(const context& device, index_kind kind, key_type type, word_entries input)
      : sorted_core::layout_core(device, kind, type) {
    const word_entries sorted = sort(std::move(input));
    if (sorted.size != 0) {
      build(sorted);
      return;
    }
    const auto tree = std::make_shared<allocation>(device, COPSE_SPLITTERS_AT);
    region(tree, 0).fill(0, tree->bytes());
    this->memory_.replace({tree});
  }

  [[nodiscard]] index_core::hot_start hot() const noexcept override { return hot_; }

  [[nodiscard]] word_entries entries() const override {
    word_entries listed = index_core::entries();
    if (!has_rows_) {
      listed.rows = region(this->owner());
    }
    return listed;
  }

  /// Searches for every key and for the value after it, which passes every part of the layout.
  void verify() const override {
    const auto lock = this->memory_.read_on_host();
    const typename layout::header* index = this->header();
    this->require(index->size == this->size_, "its header has its size");
    const Word* keys = index->levels[0];
    for (std::uint32_t first = 0, end = 0; first < index->size; first = end) {
      for (; end < index->size && copse_equal(keys[end], keys[first]); ++end) {
        this->require(index->rows == nullptr || index->rows[end] != npos, "every key has a row");
      }
      this->require(end == index->size || copse_less(keys[first], keys[end]), "its keys ascend");
      this->require(layout::answer(index, COPSE_CONTAINS, keys[first]) == first &&
                        layout::answer(index, COPSE_FIND, keys[first]) ==
                            (has_rows_ ? index->rows[first] : first) &&
                        layout::upper_rank(index, keys[first]) == end,
                    "a search finds each key at its rank");
    }
  }

 private:
  static_assert(sizeof(typename layout::header) <= COPSE_SPLITTERS_AT);

  void build(const word_entries& sorted) {
    const library_program kernels = this->kernels("sorted_build.cl");
    const bool compact = this->kind() == index_kind::compact_index;
    tree_shape shape(sorted.size, sizeof(Word));
    layout_choice choice{};
    if (!compact) {
      const std::uint32_t whole_shift = shape.shift + shape.steps;
      choice = choose_layout(kernels, sorted, whole_shift, shape.steps);
      shape.steps = choice.steps;
      shape.shift = whole_shift - shape.steps;
    }
    shape.lay_out(sorted.size, sizeof(Word), compact);
    const auto tree = std::make_shared<allocation>(this->owner(), shape.bytes);
    typename layout::header head = fill_tree(kernels, sorted, shape, tree);

    std::shared_ptr<allocation> buckets;
    if (!compact) {
      const std::size_t allowed = sorted.size * (most_bytes_per_key + sizeof(Word));
      buckets = build_buckets(kernels, sorted, shape.shift, choice, region(tree, shape.links_at),
                              allowed - std::min(allowed, shape.bytes));
      head.short_leaves = choice.plan.leaf_keys == COPSE_SHORT_LEAF_KEYS ? 1 : 0;
      head.buckets = reinterpret_cast<const typename layout::bucket*>(buckets->data());
    }
    std::shared_ptr<allocation> rows;
    if (!sorted.rows.null()) {
      rows = std::make_shared<allocation>(this->owner(), sorted.size * sizeof(row));
      copy(sorted.rows, sorted.size, sizeof(row), region(rows, 0));
      head.rows = reinterpret_cast<const row*>(rows->data());
    }
    region(tree, 0).upload(&head, sizeof(head));

    this->memory_.replace({tree, buckets, rows});
    this->size_ = sorted.size;
    has_rows_ = rows != nullptr;
    hot_ = {shape.levels[0].offset, shape.steps, head.short_leaves};
  }

  static typename layout::header fill_tree(const library_program& kernels,
                                           const word_entries& sorted, const tree_shape& shape,
                                           const std::shared_ptr<allocation>& tree) {
    typename layout::header head{};
    head.size = static_cast<std::uint32_t>(sorted.size);
    head.steps = shape.steps;
    head.links_at = static_cast<std::uint32_t>(shape.links_at);
    head.segment_shift = shape.shift;
    head.largest = sorted.words.element<Word>(sorted.size - 1);
    kernels["fill_splitters"](at_least(1U << shape.steps), sorted.words, head.size, shape.shift,
                              shape.steps, region(tree, COPSE_SPLITTERS_AT));
    for (std::uint32_t number = 0; number < shape.levels.size(); ++number) {
      const tree_shape::level part = shape.levels[number];
      head.levels[number] = reinterpret_cast<const Word*>(tree->data() + part.offset);
      kernels["fill_level"](at_least(part.words), sorted.words, head.size, 3 * number, part.words,
                            region(tree, part.offset));
    }
    return head;
  }

  bool has_rows_ = false;
  index_core::hot_start hot_;
};

}  // namespace

std::unique_ptr<index_core> make_sorted_index(index_kind kind, key_type type,
                                              word_entries entries) {
  return make_core<sorted_core>(kind, type, std::move(entries));
}

}  // namespace copse::detail
