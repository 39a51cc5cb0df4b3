#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include <copse/sorted_index.hpp>

#include "index/index_core.hpp"
#include "index/sorted_index/buckets.hpp"
#include "index/sorted_index/layout.hpp"
#include "memory/allocation.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/interruption.hpp"

namespace copse::detail {
namespace {

// Splitters stand above at least 64 keys each, so that they add little memory.
constexpr std::uint32_t least_splitter_shift = 6;
// Splitters of this size fit a GPU's local memory.
constexpr std::size_t most_splitter_bytes = std::size_t{32} << 10;
constexpr std::size_t line_bytes = 128;
// The most that an index takes above its keys and rows, for each key.
constexpr std::size_t most_bytes_per_key = 20;

/// Where the splitters, their links and the tree's levels lie.
struct tree_shape {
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
      levels.push_back(place(round_up(words, 8) * word_bytes));
    }
  }

  /// There are 2^steps segments of 2^shift keys.
  std::uint32_t shift = least_splitter_shift;
  std::uint32_t steps;
  std::size_t links_at = 0;
  std::vector<std::size_t> levels;
  std::size_t bytes = COPSE_SPLITTERS_AT;
};

/// The memory of an index: one allocation, or else one for each part. Those must have addresses,
/// since a kernel is given only the first.
class part_memory {
 public:
  enum part { tree, buckets, rows };

  part_memory(const index_memory& memory, const std::array<std::size_t, 3>& sizes) {
    const context& device = memory.owner();
    std::size_t total = 0;
    for (const part one : {tree, buckets, rows}) {
      offsets_[one] = sizes[one] == 0 ? 0 : std::exchange(total, total + sizes[one]);
    }
    if (total <= device.device().max_allocation) {
      blocks_[tree] = memory.allocate(total);
      return;
    }
    const auto address = [&](part one) {
      return reinterpret_cast<std::uintptr_t>(blocks_[one]->data());
    };
    for (const part one : {tree, buckets, rows}) {
      if (sizes[one] != 0) {
        blocks_[one] = std::make_shared<allocation>(device, sizes[one], placement::svm);
        offsets_[one] = address(one) - address(tree);
      }
    }
  }

  /// From the header; zero for a part that is empty.
  [[nodiscard]] std::uint64_t offset_of(part one) const { return offsets_[one]; }
  [[nodiscard]] region start_of(part one) const {
    return blocks_[one] ? region(blocks_[one]) : region(blocks_[tree]).from(offsets_[one]);
  }
  void hand_to(index_memory& memory) const {
    memory.replace({blocks_[tree], blocks_[buckets], blocks_[rows]});
  }

 private:
  std::array<std::shared_ptr<allocation>, 3> blocks_;
  std::array<std::uint64_t, 3> offsets_{};
};

template <class Word>
class sorted_core final : public layout_core<sorted_index_layout<Word>, Word> {
  using layout = sorted_index_layout<Word>;

 public:
  sorted_core(const context& device, const index_descriptor& kind, key_type type,
              word_entries input)
      : sorted_core::layout_core(device, kind, type) {
    const word_entries sorted = sort(std::move(input));
    if (sorted.size != 0) {
      build(sorted);
      return;
    }
    const auto tree = this->memory_.allocate(COPSE_SPLITTERS_AT);
    region(tree).fill(0, tree->bytes());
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
    const index_image image(this->memory_);
    const auto* index = image.as<typename layout::header>();
    this->require(index->size == this->size_, "its header has its size");
    const Word* keys = layout::tree_level(index, 0);
    const auto row_at = [&](std::uint32_t rank) {
      Word key;
      return layout::entry(index, rank, &key);
    };
    for (std::uint32_t first = 0, end = 0; first < index->size; first = end) {
      for (; end < index->size && copse_equal(keys[end], keys[first]); ++end) {
        allow_interruption_at(end);
        this->require(row_at(end) != npos, "every key has a row");
      }
      this->require(end == index->size || copse_less(keys[first], keys[end]), "its keys ascend");
      this->require(layout::answer(index, COPSE_CONTAINS, keys[first]) == first &&
                        layout::answer(index, COPSE_FIND, keys[first]) == row_at(first) &&
                        layout::upper_rank(index, keys[first]) == end,
                    "a search finds each key at its rank");
    }
  }

 private:
  static_assert(sizeof(typename layout::header) <= COPSE_SPLITTERS_AT);

  /// A compact index takes no decision that depends on the keys, so its build only enqueues.
  void build(const word_entries& sorted) {
    const library_program kernels = this->kernels(this->kind().builder);
    const bool compact = &this->kind() == &compact_index_descriptor;
    tree_shape shape(sorted.size, sizeof(Word));
    layout_choice choice{};
    if (!compact) {
      const std::uint32_t whole_shift = shape.shift + shape.steps;
      choice = choose_layout(kernels, sorted, whole_shift, shape.steps);
      shape.steps = choice.steps;
      shape.shift = whole_shift - shape.steps;
    }
    shape.lay_out(sorted.size, sizeof(Word), compact);
    const std::size_t allowed = sorted.size * (most_bytes_per_key + sizeof(Word));
    const bucket_draft draft = compact ? bucket_draft{region(this->owner())}
                                       : build_buckets(kernels, sorted, shape.shift, choice.plan,
                                                       allowed - std::min(allowed, shape.bytes));

    has_rows_ = !sorted.rows.null();
    const std::size_t row_bytes = has_rows_ ? sorted.size * sizeof(row) : 0;
    const part_memory parts(this->memory_, {shape.bytes, draft.bytes(), row_bytes});
    typename layout::header head{};
    head.size = static_cast<std::uint32_t>(sorted.size);
    head.steps = shape.steps;
    head.links_at = static_cast<std::uint32_t>(shape.links_at);
    head.leaves = choice.plan.leaf_keys == COPSE_SHORT_LEAF_KEYS ? COPSE_SHORT_LEAVES
                  : choice.plan.leaf_keys == COPSE_KEY_LEAF_KEYS ? COPSE_KEY_LEAVES
                                                                 : COPSE_FRACTION_LEAVES;
    head.segment_shift = shape.shift;
    head.buckets_at = parts.offset_of(part_memory::buckets);
    head.rows_at = parts.offset_of(part_memory::rows);
    std::ranges::copy(shape.levels, head.levels_at);
    kernels["fill_tree"](at_least(round_up(sorted.size, 8)), sorted.words, head,
                         static_cast<std::uint32_t>(shape.levels.size()), draft.links,
                         parts.start_of(part_memory::tree));
    draft.copy_to(parts.start_of(part_memory::buckets));
    if (has_rows_) {
      parts.start_of(part_memory::rows).copy_from(sorted.rows, row_bytes);
    }

    parts.hand_to(this->memory_);
    this->size_ = sorted.size;
    hot_ = {shape.levels[0], shape.steps, head.leaves};
  }

  bool has_rows_ = false;
  index_core::hot_start hot_;
};

}  // namespace

constinit const index_descriptor sorted_index_descriptor{
    .name = "sorted_index",
    .build = make_core<sorted_core>,
    .queries = ranked_queries,
    .editable = false,
    .builder = "index/sorted_index/sorted_build.cl",
    .grouping = {.narrow_percent = 100,
                 .wide_percent = 100,
                 .group_bytes = 32 << 20,
                 .least_run = 32},
    .cpu_search = "search_ahead",
};

constinit const index_descriptor compact_index_descriptor{
    .name = "sorted_index",
    .build = make_core<sorted_core>,
    .queries = ranked_queries,
    .editable = false,
    .builder = "index/sorted_index/sorted_build.cl",
    // A node of wide keys takes several reads.
    .grouping = {.narrow_percent = 33, .wide_percent = 2, .group_bytes = 512 << 10},
};

}  // namespace copse::detail
