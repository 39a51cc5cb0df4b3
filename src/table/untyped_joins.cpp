// The public joins and joiners, and the typed dictionaries, on `column`s.

#include <copse/asof_join.hpp>
#include <copse/dictionary.hpp>
#include <copse/join.hpp>

#include <algorithm>
#include <vector>

#include "column/moves.hpp"
#include "table/asof_join.hpp"
#include "table/dictionary_types.hpp"
#include "table/join.hpp"

namespace copse {
namespace detail {
namespace {

null_keys null_rule(bool nulls_equal) {
  return nulls_equal ? null_keys::equal : null_keys::skipped;
}

pair_buffers released(const joined_rows& pairs) {
  return {pairs.left.release(), pairs.right.release()};
}

dictionary_types types_standing_for(std::span<const key_type> elements) {
  std::vector<data_type> types(elements.size());
  std::ranges::transform(elements, types.begin(), type_for);
  return dictionary_types(types);
}

}  // namespace

pair_buffers join_untyped(std::span<const column> left, std::span<const column> right, how kind,
                          bool nulls_equal) {
  return released(join_columns(left, right, kind, null_rule(nulls_equal)));
}

buffer match_untyped_times(const context& device, std::span<const column> left_key,
                           const column& left_times, std::span<const column> right_key,
                           const column& right_times, const asof_options<distance>& options,
                           bool nulls_equal) {
  check_columns(device, {&right_times, 1});
  return asof_join_columns(left_key, left_times, right_key, right_times, options,
                           null_rule(nulls_equal))
      .release();
}

buffer insert_untyped(any_dictionary& dictionary, std::span<const key_type> types,
                      std::span<const column> key) {
  return types_standing_for(types).insert(dictionary, key).release();
}

buffer find_untyped(const any_dictionary& dictionary, std::span<const key_type> types,
                    std::span<const column> key) {
  return readable_values(types_standing_for(types).find(dictionary, key, destination::device))
      .release();
}

}  // namespace detail

std::shared_ptr<const detail::join_index> joiner::prepare(std::span<const column> key,
                                                          bool nulls_equal) {
  return std::make_shared<detail::join_index>(key, detail::null_rule(nulls_equal));
}

detail::pair_buffers joiner::pairs_for(std::span<const column> key, how kind) const {
  return detail::released(inner_->probe(key, kind));
}

std::size_t joiner::size() const noexcept { return inner_->size(); }

std::shared_ptr<const detail::asof_index> asof_joiner::prepare(std::span<const column> key,
                                                               const column& times,
                                                               bool nulls_equal) const {
  detail::check_columns(device_, {&times, 1});
  return std::make_shared<detail::asof_index>(key, times, detail::null_rule(nulls_equal));
}

detail::buffer asof_joiner::rows_for(std::span<const column> key, const column& times,
                                     const asof_options<distance>& options) const {
  return inner_->probe(key, times, options).release();
}

std::size_t asof_joiner::size() const noexcept { return inner_->size(); }

}  // namespace copse
