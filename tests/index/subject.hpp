#pragma once

// An index of any kind and key type, driven through the untyped core that all containers share.
// faces_test.cpp checks that the typed containers pass each call on to it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <copse/array.hpp>
#include <copse/bst.hpp>
#include <copse/btree.hpp>
#include <copse/detail/any_index.hpp>
#include <copse/hash_table.hpp>
#include <copse/results.hpp>
#include <copse/sorted_index.hpp>

#include "harness/test_device.hpp"
#include "index/places.hpp"

namespace copse::test {

using detail::any_index;
using detail::edit;
using detail::query;
using answers = std::vector<std::uint32_t>;

enum class index_kind { bst, btree, hash_table, sorted_index, compact_index };

inline const detail::index_descriptor& descriptor_of(index_kind kind) {
  return *std::array{&detail::bst_descriptor, &detail::btree_descriptor,
                     &detail::hash_table_descriptor, &detail::sorted_index_descriptor,
                     &detail::compact_index_descriptor}[static_cast<std::size_t>(kind)];
}

inline constexpr std::array all_kinds{index_kind::bst, index_kind::btree, index_kind::hash_table,
                                      index_kind::sorted_index, index_kind::compact_index};
inline constexpr std::array ordered_kinds{index_kind::bst, index_kind::btree,
                                          index_kind::sorted_index, index_kind::compact_index};
inline constexpr std::array editable_kinds{index_kind::bst, index_kind::btree,
                                           index_kind::hash_table};
inline constexpr std::array sorted_kinds{index_kind::sorted_index, index_kind::compact_index};

constexpr bool keeps_equal_keys(index_kind kind) { return kind >= index_kind::sorted_index; }

inline std::vector<query> queries_of(index_kind kind) {
  std::vector<query> offered{query::find, query::contains};
  if (kind != index_kind::hash_table) {
    offered.insert(offered.end(), {query::floor, query::ceiling, query::count_range});
  }
  if (keeps_equal_keys(kind)) {
    offered.insert(offered.end(), {query::lower_bound, query::upper_bound, query::count});
  }
  return offered;
}

/// How keys are handed over.
enum class form { one_by_one, host, device };
inline constexpr std::array all_forms{form::one_by_one, form::host, form::device};
inline constexpr std::array batch_forms{form::host, form::device};

inline const char* name_of(form way) {
  return std::array{"one by one", "host batch", "array"}[static_cast<std::size_t>(way)];
}
inline const char* name_of(index_kind kind) {
  return std::array{"bst", "btree", "hash_table", "sorted_index",
                    "compact"}[static_cast<std::size_t>(kind)];
}
inline const char* name_of(query asked) {
  return std::array{"find",        "contains",    "floor", "ceiling",
                    "lower_bound", "upper_bound", "count", "count_range"}[static_cast<std::size_t>(
      asked)];
}
inline const char* name_of(edit change) {
  return std::array{"insert", "insert_or_assign", "erase"}[static_cast<std::size_t>(change)];
}

/// Elements where `way` wants them: left on the host, or copied to an array that lives as long.
class handed_over {
 public:
  handed_over(const key_column& keys, form way)
      : handed_over(keys.on_host(), detail::bytes_of(keys.type()), way) {}
  handed_over(const std::vector<row>& rows, form way)
      : handed_over(detail::batch<row>(rows).get(), sizeof(row), way) {}

  [[nodiscard]] detail::typed_column get() const {
    return copy_ ? detail::typed_column{{nullptr, &*copy_, host_.size}, host_.type} : host_;
  }

 private:
  handed_over(detail::typed_column host, std::size_t element_bytes, form way) : host_(host) {
    if (way == form::device) {
      copy_.emplace(test_device(), element_bytes, host.size).copy_in(0, host);
    }
  }

  detail::typed_column host_;
  std::optional<detail::buffer> copy_;
};

struct subject {
  index_kind kind;
  key_type type;
  any_index index;

  static subject build(index_kind kind, const key_column& keys, form way = form::host) {
    return {kind, keys.type(),
            any_index(test_device(), descriptor_of(kind), handed_over(keys, way).get(), {})};
  }

  static subject build(index_kind kind, const key_column& keys, const std::vector<row>& rows,
                       form keys_way = form::host, form rows_way = form::host) {
    return {kind, keys.type(),
            any_index(test_device(), descriptor_of(kind), handed_over(keys, keys_way).get(),
                      handed_over(rows, rows_way).get())};
  }

  [[nodiscard]] subject clone() const { return {kind, type, index.clone()}; }

  [[nodiscard]] std::string name() const {
    return std::string(name_of(kind)) + "<" + detail::name_of(type) + ">";
  }

  /// Only `count_range` reads `high`.
  [[nodiscard]] answers ask(query asked, const key_column& low, const key_column& high,
                            form way) const {
    if (way == form::one_by_one) {
      return ask_each(asked, low, high);
    }
    const bool two = asked == query::count_range;
    const handed_over lows(low, way);
    const handed_over highs(high, two ? way : form::host);
    const std::array columns{lows.get(), highs.get()};
    const std::span used(columns.data(), two ? 2 : 1);
    return asked == query::contains ? ask_batch<std::uint8_t>(asked, used, way)
                                    : ask_batch<std::uint32_t>(asked, used, way);
  }
  [[nodiscard]] answers ask(query asked, const key_column& keys, form way) const {
    return ask(asked, keys, keys, way);
  }

  [[nodiscard]] matches range(const key_column& low, const key_column& high, form way) const {
    auto found = index.range(handed_over(low, way).get(), handed_over(high, way).get());
    return {detail::internals::make<array<std::uint64_t>>(std::move(found.offsets)).to_vector(),
            detail::internals::make<array<row>>(std::move(found.rows)).to_vector()};
  }

  /// Gives the number of keys added or erased.
  std::size_t apply(edit change, const key_column& keys, const std::vector<row>& rows, form way,
                    form rows_way) {
    if (way != form::one_by_one) {
      const handed_over given(rows, rows_way);
      return index.apply(change, handed_over(keys, way).get(),
                         change == edit::erase ? detail::typed_column{} : given.get());
    }
    std::size_t changed = 0;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      changed += index.apply_one(change, keys.at(i), change == edit::erase ? 0 : rows[i]);
    }
    return changed;
  }
  std::size_t apply(edit change, const key_column& keys, const std::vector<row>& rows, form way) {
    return apply(change, keys, rows, way, way);
  }

 private:
  [[nodiscard]] answers ask_each(query asked, const key_column& low, const key_column& high) const {
    const std::size_t key_bytes = detail::bytes_of(type);
    alignas(8) std::array<std::byte, 32> both{};
    answers result(low.size());
    for (std::size_t i = 0; i < low.size(); ++i) {
      std::memcpy(both.data(), low.at(i), key_bytes);
      std::memcpy(both.data() + key_bytes, high.at(i), key_bytes);
      result[i] = index.answer_one(asked, both.data());
    }
    return result;
  }

  /// Outputs start as garbage, so that an answer left unwritten shows. So does one written just
  /// outside a host output: the result then keeps both neighbours, and has the wrong size.
  template <class Answer>
  [[nodiscard]] answers ask_batch(query asked, std::span<const detail::typed_column> keys,
                                  form way) const {
    constexpr auto garbage = static_cast<Answer>(0xabababab);
    const std::size_t count = keys[0].size;
    if (way == form::device) {
      array<Answer> out(test_device(), std::vector<Answer>(count, garbage));
      index.answer(asked, keys, detail::output_of<Answer>(out));
      const auto view = out.read();
      return {view.begin(), view.end()};
    }
    std::vector<Answer> out(count + 2, garbage);
    index.answer(asked, keys, {{out.data() + 1, nullptr, count}, detail::key_type_of<Answer>()});
    const std::ptrdiff_t trim = out.front() == garbage && out.back() == garbage ? 1 : 0;
    return {out.begin() + trim, out.end() - trim};
  }
};

}  // namespace copse::test
