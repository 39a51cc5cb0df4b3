#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include <copse/array.hpp>
#include <copse/detail/any_index.hpp>
#include <copse/detail/batch.hpp>
#include <copse/detail/exact.hpp>
#include <copse/detail/untyped_keys.hpp>

namespace copse::detail {

/// `any_index::answer` for keys of any types. Only `count_range` has `high` ones.
buffer answer_untyped(const any_index& index, query asked, std::span<const column> keys,
                      std::span<const column> high = {});

template <query Asked>
using answer_type = std::conditional_t<Asked == query::contains, std::uint8_t, std::uint32_t>;

template <class Keys, class K>
concept one_key = single<std::remove_cvref_t<Keys>, K>;

template <class Out, class T>
concept device_output = (std::same_as<Out, std::add_lvalue_reference_t<array<T>>> ||
                         std::same_as<std::remove_cvref_t<Out>, array_slice<T>>);

/// Whether `Keys`, with or without an output, is one of the calling forms of a query.
template <class Keys, class K, query Asked, class... Out>
concept calling_form =
    (sizeof...(Out) == 0 && (one_key<Keys, K> || any_range<Keys, K> || untyped_key<Keys>)) ||
    (sizeof...(Out) == 1 &&
     ((host_range<Keys, K> && (host_output<Out, answer_type<Asked>> && ...)) ||
      (device_range<Keys, K> && (device_output<Out, answer_type<Asked>> && ...))));

/// What `range` and its like take.
template <class Keys, class K>
concept key_batch = any_range<Keys, K> || untyped_key<Keys>;

/// Whether both bounds of a range are single keys, both host ranges, both arrays or both `column`s.
template <class Low, class High, class K>
concept same_form = (one_key<Low, K> && one_key<High, K>) ||
                    (host_range<Low, K> && host_range<High, K>) ||
                    (device_range<Low, K> && device_range<High, K>) ||
                    (untyped_key<Low> && untyped_key<High>);

/// Every calling form of every query: `ask<K, query>(index, keys...)(out...)`.
template <class K, query Asked, class... Keys>
auto ask(const any_index& index, Keys&... keys) {
  return [&]([[maybe_unused]] auto&... out) {
    using answer = answer_type<Asked>;
    if constexpr ((one_key<Keys, K> && ...)) {
      const std::array<K, sizeof...(keys)> values{exact<K>(keys)...};
      return static_cast<answer>(index.answer_one(Asked, values.data()));
    } else if constexpr ((untyped_key<Keys&> && ...)) {
      return internals::make<array<answer>>(
          answer_untyped(index, Asked, columns_of(index.owner(), keys)...));
    } else {
      const auto run = [&](const auto&... batches) {
        const std::array<typed_column, sizeof...(keys)> columns{batches.get()...};
        if constexpr (sizeof...(out) == 1) {
          return index.answer(Asked, columns, output_of<answer>(out...));
        } else {
          auto result = uninitialized_result<answer, (device_range<Keys, K> && ...)>(
              index.owner(), columns[0].size);
          index.answer(Asked, columns, output_of<answer>(result));
          return result;
        }
      };
      return run(batch<K>(keys)...);
    }
  };
}

}  // namespace copse::detail
