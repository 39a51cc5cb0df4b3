#include <copse/mpi/detail/sharded_index.hpp>

#include <algorithm>
#include <type_traits>
#include <utility>

#include <copse/gather.hpp>
#include <copse/mpi/sorted_index.hpp>
#include <copse/sorted_index.hpp>

#include "column/words.hpp"
#include "index/entries.hpp"
#include "mpi/communicator.hpp"
#include "mpi/exchange.hpp"
#include "mpi/shard_map.hpp"
#include "mpi/splitters.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {

class shard_core {
 public:
  virtual ~shard_core() = default;
  virtual void build(const context& device, const void* keys, std::size_t count) = 0;
  virtual std::vector<std::uint64_t> answer(query asked, const void* keys, std::size_t count) = 0;

  communicator ranks;
  std::uint32_t codec = 0;
  /// The items that a rank sends at a time; all ranks may send theirs to the same one.
  std::size_t piece = 0;
  std::uint64_t size = 0;
  std::size_t shard_size = 0;
  phase_times times;
};

namespace {

/// Keys travel and are indexed as words, whose built-in order is right for NaN and -0.0 too.
template <class Encoded>
class typed_shard final : public shard_core {
  using word =
      std::conditional_t<sizeof(Encoded) == 16, pair<std::uint64_t, std::uint64_t>, Encoded>;
  using entry = global_entry<word>;

 public:
  void build(const context& device, const void* keys, std::size_t count) override {
    size = ranks.sum(count);
    check_entry_count(divide_up(size, ranks.size()));
    std::vector<std::vector<entry>> by_sender = redistribute(keys, count);

    shard_extent<word> own;
    std::vector<shard_extent<word>> extents;
    ranks.together([&] {
      own = index_entries(device, by_sender);
      extents.resize(ranks.size());
    });
    MPI_Allgather(&own, sizeof(own), MPI_BYTE, extents.data(), sizeof(own), MPI_BYTE,
                  ranks.native());
    ranks.together([&] { map_ = shard_map<word>(extents); });
    shard_size = own.size;
    entries_below_ = ranks.sum_of_lower_ranks(own.size);
  }

  std::vector<std::uint64_t> answer(query asked, const void* keys, std::size_t count) override {
    ranks.require_same(static_cast<std::uint32_t>(asked),
                       "the ranks asked different queries; every rank must make the same call, "
                       "with an empty batch if it has nothing to ask");
    times = {};
    const double start = MPI_Wtime();
    std::vector<std::uint64_t> answers;
    std::vector<std::uint64_t> replies;
    std::vector<std::uint64_t> packed;
    exchange<word> post;
    for_each_piece(count, [&](std::size_t first, std::size_t length) {
      ranks.together([&] {
        timed(times.routing, [&] {
          answers.resize(count);
          packed.resize(length);
          post.pack(
              ranks.size(), length, [&](std::size_t i) { return word_at(keys, first + i); },
              [&](const word& key) {
                return asked == query::floor ? map_.owner_of_floor(key)
                                             : map_.owner_of_ceiling(key);
              });
        });
      });
      post.deliver(ranks);
      ranks.together([&] { timed(times.search, [&] { search(asked, post.inbox(), replies); }); });
      post.reply(ranks, replies.data(), packed.data());
      timed(times.routing, [&] { post.unpack(packed.data(), answers.data() + first); });
    });
    times.exchange = MPI_Wtime() - start - times.routing - times.search;
    return answers;
  }

 private:
  template <class Step>
  static void timed(double& seconds, Step step) {
    const double start = MPI_Wtime();
    step();
    seconds += MPI_Wtime() - start;
  }

  [[nodiscard]] word word_at(const void* keys, std::size_t position) const {
    const auto bits = encoded<Encoded>(keys, position, codec);
    if constexpr (is_pair<word>) {
      return {bits.high, bits.low};
    } else {
      return bits;
    }
  }

  /// Makes as many calls on every rank: one that has run out of items goes on with empty pieces.
  template <class Step>
  void for_each_piece(std::size_t count, Step step) const {
    const std::uint64_t longest = ranks.maximum(count);
    for (std::uint64_t next = 0; next < longest; next += piece) {
      const std::size_t first = std::min<std::uint64_t>(next, count);
      step(first, std::min(piece, count - first));
    }
  }

  /// This shard's entries from each rank, which puts them in order of their rows.
  std::vector<std::vector<entry>> redistribute(const void* keys, std::size_t count) const {
    const std::uint64_t first_row = ranks.sum_of_lower_ranks(count);
    const std::vector<entry> splitters = choose_splitters<word>(
        ranks, first_row, count, size, [&](std::size_t i) { return word_at(keys, i); });

    std::vector<std::vector<entry>> by_sender;
    exchange<entry> post;
    for_each_piece(count, [&](std::size_t first, std::size_t length) {
      ranks.together([&] {
        post.pack(
            ranks.size(), length,
            [&](std::size_t i) {
              return entry{word_at(keys, first + i), first_row + first + i};
            },
            [&](const entry& own) {
              return count_passed(splitters, [&](const entry& start) { return !(own < start); });
            });
      });
      post.deliver(ranks);
      ranks.together([&] {
        by_sender.resize(ranks.size());
        const entry* next = post.inbox().data();
        for (std::size_t rank = 0; rank < by_sender.size(); ++rank) {
          by_sender[rank].insert(by_sender[rank].end(), next, next + post.count_from(rank));
          next += post.count_from(rank);
        }
      });
    });
    return by_sender;
  }

  /// Uses up the entries. A local row is a position in `global_rows_`.
  shard_extent<word> index_entries(const context& device,
                                   std::vector<std::vector<entry>>& by_sender) {
    std::size_t count = 0;
    for (const std::vector<entry>& part : by_sender) {
      count += part.size();
    }
    std::vector<word> keys;
    std::vector<mpi::row> rows;
    keys.reserve(count);
    rows.reserve(count);
    for (std::vector<entry>& part : by_sender) {
      for (const entry& received : std::exchange(part, {})) {
        keys.push_back(received.key);
        rows.push_back(received.row);
      }
    }
    index_ = std::make_unique<sorted_index<word>>(device, keys);
    global_rows_ = std::make_unique<array<mpi::row>>(device, rows);
    // A kernel of the build that fails should fail the build, not a later query.
    device.wait();
    if (keys.empty()) {
      return {};
    }
    const auto [least, greatest] = std::ranges::minmax(keys);
    return {least, greatest, count};
  }

  void search(query asked, const std::vector<word>& keys,
              std::vector<std::uint64_t>& replies) const {
    replies.resize(keys.size());
    const array<word> batch(index_->context(), keys);
    if (asked == query::lower_bound) {
      const auto less = index_->lower_bound(batch).to_vector();
      std::transform(less.begin(), less.end(), replies.begin(),
                     [&](std::uint32_t count) { return entries_below_ + count; });
      return;
    }
    const array<row> found = asked == query::find    ? index_->find(batch)
                             : asked == query::floor ? index_->floor(batch)
                                                     : index_->ceiling(batch);
    replies = copse::gather(*global_rows_, found, mpi::npos).to_vector();
  }

  std::unique_ptr<sorted_index<word>> index_;
  std::unique_ptr<array<mpi::row>> global_rows_;
  shard_map<word> map_;
  std::uint64_t entries_below_ = 0;
};

}  // namespace

sharded_index::sharded_index(MPI_Comm native, const context& device, key_type type,
                             const void* keys, std::size_t count, std::size_t exchange_limit) {
  communicator ranks(native);
  ranks.require_same(codec_of(type), "the ranks gave keys of different types; use one on all");
  ranks.together([&] {
    core_ = with_word(bytes_of(type), []<class Word>(Word) -> std::unique_ptr<shard_core> {
      return std::make_unique<typed_shard<Word>>();
    });
  });
  core_->codec = codec_of(type);
  core_->piece = std::max<std::size_t>(exchange_limit / ranks.size(), 1);
  core_->ranks.swap(ranks);
  core_->build(device, keys, count);
}

sharded_index::sharded_index(sharded_index&&) noexcept = default;
sharded_index& sharded_index::operator=(sharded_index&&) noexcept = default;
sharded_index::~sharded_index() = default;

std::vector<std::uint64_t> sharded_index::answer(query asked, const void* keys,
                                                 std::size_t count) const {
  return core().answer(asked, keys, count);
}

std::uint64_t sharded_index::size() const noexcept { return core_ ? core_->size : 0; }

std::size_t sharded_index::shard_size() const noexcept { return core_ ? core_->shard_size : 0; }

phase_times sharded_index::last_times() const { return core().times; }

shard_core& sharded_index::core() const {
  if (!core_) {
    throw usage_error("this index has been moved from; assign to it before using it");
  }
  return *core_;
}

}  // namespace copse::detail
