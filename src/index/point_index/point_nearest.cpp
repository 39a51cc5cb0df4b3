// Finds the nearest points to a batch of queries, in the way that a trial of a few shows to be
// best.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <copse/error.hpp>

#include "index/point_index/point_aids.hpp"

namespace copse::detail {
namespace {

/// The search of one call, over all its pieces.
class nearest_search {
 public:
  nearest_search(const point_core& index, std::size_t k, double max_distance, bool of_own)
      : index_(index), k_(k), limit_(max_distance, index.type, "max_distance") {
    // A few lengths of list serve every k. One of a single point cannot leave a row out.
    const std::size_t length = k == 1 && !of_own ? 1 : std::max<std::size_t>(std::bit_ceil(k), 4);
    listed_ =
        length * index.real_bytes() <= index.tuning().most_listed * sizeof(float) ? length : 0;
  }

  /// Of one query's neighbours.
  [[nodiscard]] std::size_t list_bytes() const { return k_ * 2 * index_.real_bytes(); }
  [[nodiscard]] bool keeps_heaps() const { return listed_ == 0; }
  [[nodiscard]] bool goes_by_places() const { return places_.has_value(); }

  /// Makes aids if the piece is hard, and so many queries as are `left` would repay them. Gives the
  /// order in which to search it. Blocks if enough are left to be worth a trial.
  query_order prepare(const query_piece& asked, std::size_t left) {
    if (is_settled_) {
      return in_order(asked);
    }
    // This comes first, since the device idles while the host launches anything after a trial.
    query_order ordered = in_order(asked);
    if (asked.own_rows != npos || index_.size == 0 || left < index_.tuning().least_tried_queries) {
      return ordered;
    }
    const point_trial plain = tried(asked);
    if (repays_aids(plain, left)) {
      is_settled_ = may_hold_aids_ = true;
      make_aids(asked, plain, left);
    }
    return places_ || aids_ ? in_order(asked) : ordered;
  }

  /// Frees the aids for the rest of the call. Gives false if they cannot have taken any memory.
  bool drop_aids() {
    aids_.reset();
    places_.reset();
    return std::exchange(may_hold_aids_, false);
  }

  event find(const query_piece& asked, const query_order& ordered, const output_part& rows,
             const output_part& distances) const {
    const context& device = index_.owner();
    const std::size_t count = asked.piece.count;
    if (!places_) {
      return launch(asked, ordered, nullptr, rows, distances);
    }
    const output_part places(region::scratch(device, count * k_, sizeof(row)));
    const output_part lengths(region::scratch(device, count * k_, index_.real_bytes()));
    launch(asked, ordered, nullptr, places, lengths);
    return places_->spread(places.memory, lengths.memory, count, k_, rows, distances);
  }

 private:
  [[nodiscard]] const point_core& tree() const { return places_ ? places_->tree : index_; }

  [[nodiscard]] query_order in_order(const query_piece& asked) const {
    return aids_ ? aids_->in_order(tree(), asked) : asked.in_order(tree(), index_.tuning().order);
  }

  /// Adds one aid after another, until the queries are easy.
  void make_aids(const query_piece& asked, point_trial plain, std::size_t left) {
    const region points = own_points(index_, {0, index_.size});
    if (distinct_places::would_help(asked, points, plain)) {
      places_.emplace(index_, points);
      plain = tried(asked);
      if (!repays_aids(plain, left)) {
        return;
      }
    }
    thorough_aids& aids = aids_.emplace(tree());
    point_trial thorough = tried(asked);
    if (repays_aids(thorough, left)) {
      aids.add_layers(tree(), places_ ? places_->places : points);
      thorough = tried(asked);
    }
    // Where trials were cut short, their efforts cannot be compared.
    if (plain.effort < std::min(thorough.effort, allowance() / 2)) {
      aids_.reset();
    }
  }

  [[nodiscard]] double easy_effort() const {
    const point_tuning& tuned = index_.tuning();
    return std::ldexp(tuned.easy_effort + tuned.easy_effort_per_neighbour * static_cast<double>(k_),
                      std::max(static_cast<int>(index_.axes) - 3, 0));
  }

  [[nodiscard]] double allowance() const {
    return std::min<double>(easy_effort() * index_.tuning().most_tried_efforts, npos);
  }

  [[nodiscard]] point_trial tried(const query_piece& asked) const {
    const region none(index_.owner());
    const std::size_t count = std::min(asked.piece.count, index_.tuning().tried_queries);
    std::vector<std::array<std::uint32_t, 2>> outcomes(count);
    // The step is odd, since a grid of queries often repeats with a power of two.
    point_trial trial{count, (asked.piece.count / count - 1) | 1,
                      region::scratch(index_.owner(), count, sizeof(outcomes[0]))};
    launch(asked, {{none, none, count, 0}}, &trial, output_part(none), output_part(none));
    trial.outcomes.download(outcomes.data(), count * sizeof(outcomes[0]));
    for (const auto& outcome : outcomes) {
      trial.effort += outcome[0] / static_cast<double>(count);
    }
    return trial;
  }

  [[nodiscard]] bool repays_aids(const point_trial& trial, std::size_t queries) const {
    return (trial.effort - easy_effort()) * static_cast<double>(queries) >
           index_.tuning().aid_effort * static_cast<double>(tree().size);
  }

  event launch(const query_piece& asked, const query_order& among, const point_trial* trial,
               const output_part& rows, const output_part& distances) const {
    const region none(index_.owner());
    const library_program kernels = index_.searching("index/point_index/point_nearest.cl",
                                                     {{"COPSE_LISTED", listed_},
                                                      {"THOROUGH", aids_ ? 1U : 0U},
                                                      {"FLAT_BYTES", flat_bytes(index_)}});
    return asked.search(
        tree(), kernels["find_nearest"], among, among.entries.size,
        static_cast<std::uint32_t>(trial != nullptr ? trial->step : 1), asked.own_rows,
        static_cast<std::uint32_t>(k_), limit_,
        keeps_heaps()
            ? region::scratch(index_.owner(), asked.items(among.entries.size), list_bytes())
            : none,
        aids_ ? aids_->flats : none, aids_ ? aids_->layers : none,
        trial != nullptr ? trial->outcomes : none,
        trial != nullptr ? static_cast<std::uint32_t>(allowance()) : npos, rows.memory, rows.first,
        rows.wide, distances.memory, distances.first);
  }

  const point_core& index_;
  std::size_t k_;
  point_radius limit_;
  std::size_t listed_;
  /// Whether a piece has been hard, after which no other is tried.
  bool is_settled_ = false;
  /// From when `make_aids` starts until `drop_aids`.
  bool may_hold_aids_ = false;
  std::optional<distinct_places> places_;
  /// They are for the tree of `places_`, if there is one.
  std::optional<thorough_aids> aids_;
};

}  // namespace

event search_nearest(const point_core& index, const coordinates* queries, std::size_t k,
                     double max_distance, const typed_output& rows, const typed_output& distances) {
  const context& device = index.owner();
  nearest_search search(index, k, max_distance, queries == nullptr);
  const std::size_t copies = (search.keeps_heaps() ? 1U : 0U) + (rows.device == nullptr ? 1U : 0U);
  // The nearest places are one more copy.
  const std::size_t most_by_places =
      std::max<std::size_t>(most_piece_scratch(device) / search.list_bytes(), 1);
  event last;
  for (piece_cutter pieces = point_pieces(index, queries, copies * search.list_bytes());
       pieces.advance();) {
    pieces.count = search.goes_by_places() ? std::min(pieces.count, most_by_places) : pieces.count;
    try {
      const query_piece asked(index, queries, {pieces.first, pieces.count});
      const query_order ordered = search.prepare(asked, rows.size / k - pieces.first);
      if (search.goes_by_places() && pieces.count > most_by_places) {
        // Cuts the same piece again.
        pieces.count = 0;
        continue;
      }
      const point_piece answers{pieces.first * k, pieces.count * k};
      const output_part row_part(device, rows, answers, true);
      const output_part distance_part(device, distances, answers, false);
      last = search.find(asked, ordered, row_part, distance_part);
      row_part.finish();
      distance_part.finish();
    } catch (const out_of_memory&) {
      if (!search.drop_aids()) {
        throw;
      }
      // The answers are the same without aids, so the piece is searched again.
      pieces.count = 0;
    }
  }
  return last;
}

}  // namespace copse::detail
