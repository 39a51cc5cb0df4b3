#include "table/value_orders.hpp"

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/sorted_index.hpp>

#include "algorithms/column_rows.hpp"
#include "algorithms/masks.hpp"
#include "column/device_column.hpp"
#include "column/moves.hpp"
#include "index/dictionary/held_keys.hpp"
#include "index/key_types.hpp"
#include "index/text_order/text_order.hpp"
#include "launch/library_program.hpp"
#include "table/categories.hpp"
#include "table/grouping.hpp"

namespace copse::detail {
namespace {

kernel code_kernel(const context& device, std::string_view name) {
  return library_program(device, {"table/order_codes.cl"})[name];
}

shared_column ranks_of_codes(const column& codes) {
  const context& device = codes.context();
  shared_column ranks = new_column(device, codes.size(), row_type);
  code_kernel(device, "halve_codes")(at_least(ranks.size), device_values(codes).memory(device),
                                     ranks.size, ranks.memory(device));
  return ranks;
}

class string_order final : public value_order {
 public:
  explicit string_order(const column& sorted)
      : device_(sorted.context()), type_(sorted.type()), tree_(device_, device_values(sorted)) {}

  [[nodiscard]] column codes_for(std::span<const column> values,
                                 search_kind /*kind*/) const override {
    return for_each_string(values.front(), [&](const column& strings) {
      const shared_column given = convert(strings, type_).keys;
      const bool pads = strings.type() == type_id::padded_bytes && type_ != type_id::padded_bytes;
      return pads ? codes_with_padding(strings, given) : tree_.codes(given);
    });
  }

  [[nodiscard]] std::vector<column> values_for(const column& codes) const override {
    return {make_column(device_, data_type::category(type_), {ranks_of_codes(codes)},
                        make_column(device_, type_, {tree_.strings()}))};
  }

  [[nodiscard]] std::optional<std::array<column, 2>> bounds_of_prefixes(
      const column& prefixes) const override {
    const column given = prefixes.to_device();
    return std::array{
        for_each_string(given,
                        [&](const column& each) { return tree_.codes(device_values(each)); }),
        for_each_string(given,
                        [&](const column& each) { return tree_.codes_past(device_values(each)); })};
  }

  [[nodiscard]] std::size_t bytes() const noexcept override {
    return tree_.bytes() + length_bytes_;
  }

  void verify() const override {
    if (!tree_.is_sound()) {
      throw error("this index is corrupt: a search for one of its strings does not find it");
    }
  }

 private:
  /// `search` gets each of a column's categories only once.
  [[nodiscard]] column for_each_string(
      const column& given, const std::function<shared_column(const column&)>& search) const {
    const column values = decoded_if_shorter(comparable_with(given, type_));
    if (values.type().id() == type_id::category) {
      return decoded(make_column(device_, data_type::category(type_id::uint32),
                                 device_parts(values),
                                 for_each_string(values.categories(), search)));
    }
    const column strings = values.to_device();
    return make_column(device_, type_id::uint32, {search(strings), device_nulls(strings)});
  }

  /// Each key's length without the zeros at its end. The first query that needs them finds them.
  [[nodiscard]] shared_column unpadded_lengths() const {
    const std::lock_guard lock(measuring_);
    if (!lengths_) {
      const device_column keys = on_device(device_, tree_.strings());
      const shared_column lengths = new_column(device_, keys.size, {scalar::u64});
      code_kernel(device_, "measure_unpadded")(at_least(keys.size), keys.characters, keys.elements,
                                               keys.size, lengths.memory(device_));
      lengths_ = lengths;
      length_bytes_ = lengths.size * sizeof(std::uint64_t);
    }
    return *lengths_;
  }

  /// For queries that equal a key which has more zeros at its end.
  [[nodiscard]] shared_column codes_with_padding(const column& strings,
                                                 const shared_column& elements) const {
    const device_column keys = on_device(device_, tree_.strings());
    const device_column asked = on_device(device_, elements);
    shared_column codes = new_column(device_, asked.size, row_type);
    const shared_column doubtful = new_column(device_, asked.size, mask_type);
    code_kernel(device_, "pass_padding")(
        at_least(asked.size), keys.characters, keys.elements, unpadded_lengths().memory(device_),
        static_cast<std::uint32_t>(keys.size), asked.characters, asked.elements,
        tree_.codes(elements).memory(device_), asked.size, codes.memory(device_),
        doubtful.memory(device_));
    if (flags_any(device_, except(device_, doubtful, device_nulls(strings)))) {
      refuse_padded_twins();
    }
    return codes;
  }

  context device_;
  data_type type_;
  text_order tree_;
  mutable std::mutex measuring_;
  mutable std::optional<shared_column> lengths_;
  mutable std::atomic<std::size_t> length_bytes_ = 0;
};

class number_order final : public value_order {
 public:
  explicit number_order(std::span<const column> sorted)
      : types_(sorted, "sorted_index"),
        index_(types_.build(sorted_index_descriptor, sorted, std::nullopt)) {}

  [[nodiscard]] column codes_for(std::span<const column> values,
                                 search_kind /*kind*/) const override {
    const context& device = index_.owner();
    std::vector<column> given;
    std::ranges::transform(values, std::back_inserter(given), &column::to_device);
    const auto ranks = [&](query asked) {
      return device_values(types_.answer(index_, asked, given, destination::device));
    };
    const shared_column codes = new_column(device, given.front().size(), row_type);
    code_kernel(device, "add_ranks")(at_least(codes.size), ranks(query::lower_bound).memory(device),
                                     ranks(query::upper_bound).memory(device), codes.size,
                                     codes.memory(device));
    std::ranges::transform(given, given.begin(), decoded);
    return make_column(device, type_id::uint32, {codes, nulls_of_any(given)});
  }

  [[nodiscard]] std::vector<column> values_for(const column& codes) const override {
    std::vector<column> sorted = types_.entries(index_);
    sorted.pop_back();
    return gathered(sorted, ranks_of_codes(codes));
  }

  [[nodiscard]] std::size_t bytes() const noexcept override { return index_.bytes(); }
  void verify() const override { index_.verify(); }

 private:
  key_types types_;
  any_index index_;
};

/// A code is the category's place, since no value lies between two categories.
class category_order final : public value_order {
 public:
  explicit category_order(const column& ordered)
      : model_(make_column(ordered.context(), ordered.type(),
                           {new_column(ordered.context(), 0, row_type)},
                           concatenated({&ordered.categories(), 1}))) {}

  [[nodiscard]] column codes_for(std::span<const column> values, search_kind kind) const override {
    const column given = comparable_with(values.front(), model_.type());
    if (kind == search_kind::ordered) {
      check_no_other_order(model_, given);
    }
    return find_among_categories(model_, given);
  }

  [[nodiscard]] std::vector<column> values_for(const column& codes) const override {
    return {column_like(model_, {device_values(codes)})};
  }

  [[nodiscard]] bool has_gaps() const noexcept override { return false; }

  [[nodiscard]] std::size_t bytes() const noexcept override {
    const shared_column& values = state_of(model_.categories()).on_device.values;
    return values.size * bytes_of(values.type) + values.characters.size;
  }

  void verify() const override {
    if (grouping({&model_.categories(), 1}).size() != model_.categories().size()) {
      throw error("this index is corrupt: it has a category twice");
    }
  }

 private:
  /// Without rows, and with categories of its own.
  column model_;
};

}  // namespace

ordered_values order_of_values(std::span<const column> values) {
  const context& device = values.front().context();
  const grouping groups(values, {.nulls = null_keys::skipped, .sorted = true});
  if (groups.size() > most_ordered_values) {
    throw usage_error(
        fmt::format("these keys have {} distinct values, but an index of such keys takes at most "
                    "{}; split them",
                    groups.size(), most_ordered_values));
  }
  std::vector<column> sorted = gathered(values, groups.firsts());
  std::ranges::transform(sorted, sorted.begin(), decoded);
  const shared_column numbers = new_column(device, values.front().size(), row_type);
  code_kernel(device, "double_ranks")(at_least(numbers.size), groups.codes().memory(device),
                                      numbers.size, numbers.memory(device));
  const column codes = make_column(device, type_id::uint32, {numbers, nulls_of_any(values)});
  if (family_of(sorted.front().type()) == type_family::text) {
    return {std::make_shared<string_order>(sorted.front()), codes};
  }
  return {std::make_shared<number_order>(sorted), codes};
}

std::shared_ptr<const value_order> order_of_categories(const column& ordered) {
  return std::make_shared<category_order>(ordered);
}

}  // namespace copse::detail
