// Tables of ranges, and through them, addresses.

#include "formats/ip_table.hpp"

#include <cstddef>

#include "fuzz_input.hpp"

namespace {

template <class Address>
void expect_ordered(const tools::ip_ranges<Address>& ranges) {
  for (std::size_t i = 0; i < ranges.firsts.size(); ++i) {
    expect(ranges.firsts[i] <= ranges.lasts.at(i), "no range is reversed");
    expect(i == 0 || ranges.lasts[i - 1] < ranges.firsts[i] ||
               (ranges.firsts[i - 1] <= ranges.firsts[i] && ranges.lasts[i] <= ranges.lasts[i - 1]),
           "the ranges ascend, and are apart or nested");
    expect(ranges.countries.at(i).find_first_of(",\"= ") == std::string::npos,
           "a country needs no quotes");
  }
}

}  // namespace

void fuzz(std::string_view input) {
  const tools::ip_table table = tools::read_ip_table(as_file(input));
  expect_ordered(table.v4);
  expect_ordered(table.v6);
}
