// One time: a number, a date or a time of day.

#include <cmath>
#include <cstdlib>
#include <string>

#include "formats/time_parser.hpp"
#include "fuzz_input.hpp"

void fuzz(std::string_view input) {
  const auto [whole, fraction] = tools::time_parser()(input, {});
  expect(fraction >= -1 && fraction <= 2, "a fraction is at most a second and a leap second");

  const std::string text(input);
  char* stop = nullptr;
  const double number = std::strtod(text.c_str(), &stop);
  if (*stop == '\0') {
    const double error = std::abs(static_cast<double>(whole) + fraction - number);
    expect(error <= std::abs(number) * 1e-15 + 1e-300, "a number is what strtod makes of it");
  }
}
