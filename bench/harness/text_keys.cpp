#include "harness/text_keys.hpp"

#include <array>
#include <numeric>

#include <fmt/format.h>

#include "harness/parallel.hpp"
#include "harness/random.hpp"

namespace bench {
namespace {

std::string text_of(distribution kind, copse::row number) {
  const std::size_t scattered = permuted(number, std::size_t{1} << 32);
  if (kind != distribution::urls) {
    return fmt::format("customer_{:010}", scattered);
  }
  constexpr std::array sections{"news",    "sport/football",        "sport/tennis",
                                "weather", "business/markets",      "business/companies",
                                "culture", "science-and-technology"};
  return fmt::format("https://www.example.org/pages/{}/{}/article-{}.html",
                     sections.at(random_below(sections.size(), stream::mix, number)),
                     2000 + random_below(25, stream::sizes, number), scattered);
}

}  // namespace

text_keys::text_keys(distribution kind, std::span<const copse::row> numbers)
    : offsets_(numbers.size() + 1) {
  parallel_fill(offsets_,
                [&](std::size_t i) { return i == 0 ? 0 : text_of(kind, numbers[i - 1]).size(); });
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  characters_.resize(offsets_.back());
  parallel_pieces(numbers.size(), std::size_t{1} << 16, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      text_of(kind, numbers[i]).copy(&characters_[offsets_[i]], std::string::npos);
    }
  });
}

}  // namespace bench
