#pragma once

// What the ordered indexes of strings and of any columns have in common.

#include <array>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <copse/detail/any_column_index.hpp>
#include <copse/index.hpp>

namespace copse::detail {

/// What `sorted_index` and `interval_index` take in place of a key type.
template <class K>
concept general_key = std::same_as<K, std::string> || std::same_as<K, column>;

template <class K>
concept ordered_key = key<K> || general_key<K>;

template <general_key K>
inline constexpr allowed_keys keys_allowed_by =
    std::same_as<K, column> ? allowed_keys::any_columns : allowed_keys::strings;

using braced_strings = std::initializer_list<std::string_view>;

template <class Keys>
concept one_string = std::convertible_to<Keys, std::string_view>;

template <class Keys, class K>
concept general_batch = !one_string<Keys> && (text_column<Keys> || untyped_key<Keys> ||
                                              (std::same_as<K, column> && any_key<Keys>));

/// Whether `Keys`, with or without an output of `Answer`s, is one of the calling forms of a query.
template <class Keys, class K, class Answer, class... Out>
concept general_form = (sizeof...(Out) == 0 && (one_string<Keys> || general_batch<Keys, K>)) ||
                       (sizeof...(Out) == 1 && general_batch<Keys, K> &&
                        ((answers_on_device<Keys> ? device_output<Out, Answer>
                                                  : host_output<Out, Answer>)&&...));

/// The members of both indexes. `Index` is the container itself.
template <class Index, general_key K>
class general_index {
 public:
  using key_type = K;

  [[nodiscard]] std::size_t size() const noexcept { return inner_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The device memory held.
  [[nodiscard]] std::size_t bytes() const noexcept { return inner_.bytes(); }
  [[nodiscard]] const copse::context& context() const { return inner_.owner(); }
  /// The type of each of the key's columns. For a category, it is that of its values.
  [[nodiscard]] const std::vector<data_type>& types() const { return inner_.types(); }
  /// Throws `error` if an invariant is broken.
  void verify() const { inner_.verify(); }
  [[nodiscard]] Index clone() const { return internals::make<Index>(inner_.clone()); }
  /// Writes the content. An old file is replaced atomically, or else left whole.
  void save(const std::filesystem::path& path) const { inner_.save(path); }

 protected:
  explicit general_index(any_column_index index) : inner_(std::move(index)) {}

  /// Every calling form of a query, whose `answer(output, columns...)` fills the output:
  /// `ask<Answer>(answer, keys...)(out...)`.
  template <class Answer, class Fill, class First, class... Rest>
  auto ask(Fill answer, First& first, Rest&... rest) const {
    return [&, answer]([[maybe_unused]] auto&... out) {
      const auto run = [&](const std::vector<column>& columns, const auto&... more) {
        if constexpr (sizeof...(out) == 1) {
          return answer(output_of<Answer>(out...), columns, more...);
        } else {
          auto result = uninitialized_result<Answer, answers_on_device<First&>>(
              context(), columns.front().size());
          answer(output_of<Answer>(result), columns, more...);
          if constexpr (one_string<First&>) {
            return result.front();
          } else {
            return result;
          }
        }
      };
      return run(columns_in(first), columns_in(rest)...);
    };
  }

  template <query Asked, class... Keys>
  auto ask(Keys&... keys) const {
    return ask<answer_type<Asked>>(
        [this](const auto&... given) { return inner_.answer(Asked, given...); }, keys...);
  }

  template <class Low, class High>
  [[nodiscard]] auto list(Low& low, High& high) const {
    return delivered_matches<answers_on_device<Low&>>(
        [&] { return inner_.list(columns_in(low), columns_in(high)); });
  }

  template <class Keys>
  [[nodiscard]] std::vector<column> columns_in(Keys& keys) const {
    if constexpr (one_string<Keys&>) {
      const std::array<std::string_view, 1> one{keys};
      return columns_of(context(), one);
    } else {
      return columns_of(context(), keys);
    }
  }

  any_column_index inner_;

 private:
  friend internals;
  [[nodiscard]] argument as_argument() const { return inner_.as_argument(); }
};

}  // namespace copse::detail
