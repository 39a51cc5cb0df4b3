#include "formats/ip_address.hpp"

#include <arpa/inet.h>
#include <endian.h>

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "formats/number.hpp"
#include "input/ascii.hpp"

namespace tools {

namespace {

__extension__ using address_number = unsigned __int128;

ipv6 address_from(address_number number) {
  return {static_cast<std::uint64_t>(number >> 64U), static_cast<std::uint64_t>(number)};
}

bool is_decimal(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

}  // namespace

std::optional<ipv6> decimal_ipv6(std::string_view text) {
  address_number number = 0;
  for (const char digit : text) {
    if (!is_digit(digit) || __builtin_mul_overflow(number, 10, &number) ||
        __builtin_add_overflow(number, digit - '0', &number)) {
      return std::nullopt;
    }
  }
  // Tables end their first range just below IPv4's. A smaller number is more likely a mistake.
  return number >= first_ipv4.second - 1 ? std::optional(address_from(number)) : std::nullopt;
}

std::optional<ipv6> parse_logged_address(std::string_view text, const place& where) {
  if (text == "-") {
    return std::nullopt;
  }
  std::string_view bare = text;
  const std::size_t colon = bare.rfind(':');
  if (colon != std::string_view::npos && colon != 0 && is_decimal(bare.substr(colon + 1)) &&
      (bare[colon - 1] == ']' || (bare.find(':') == colon && bare.find('.') < colon))) {
    bare = bare.substr(0, colon);
  }
  if (bare.starts_with('[') && bare.ends_with(']')) {
    bare = bare.substr(1, bare.size() - 2);
  }
  const std::size_t zone = std::min(bare.find('%'), bare.size());
  // The text goes into the output, where another character might need quotes.
  const auto names_zone = [](char c) {
    return is_letter(c) || is_digit(c) || c == '%' || c == '.' || c == '-' || c == '_';
  };
  if (bare.find(':') < zone && std::ranges::all_of(bare.substr(zone), names_zone)) {
    bare = bare.substr(0, zone);
  }
  return parse_address(bare, where);
}

std::pair<ipv6, ipv6> parse_block(std::string_view text, const place& where) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const ipv6 first = parse_address(text.substr(0, slash), where);
  const std::uint32_t bits = text.find(':') == std::string_view::npos ? 32 : 128;
  const auto prefix =
      slash == text.size() ? bits : parse_number<std::uint32_t>(text.substr(slash + 1), where);
  if (prefix > bits) {
    where.reject(text, fmt::format("is not a block: its prefix has more than {} bits", bits));
  }
  const ipv6 rest = address_from(prefix == bits ? 0 : ~address_number{0} >> (128 - bits + prefix));
  if ((first.first & rest.first) != 0 || (first.second & rest.second) != 0) {
    where.reject(text, "is not a block: its address has bits beyond its prefix");
  }
  return {first, {first.first | rest.first, first.second | rest.second}};
}

ipv6 parse_address(std::string_view text, const place& where) {
  constexpr std::uint64_t ipv4_prefix = first_ipv4.second;
  if (const std::optional<ipv6> number = decimal_ipv6(text)) {
    return *number;
  }
  // A table that has been through floats ends its numbers in ".0".
  if (is_decimal(text.ends_with(".0") ? text.substr(0, text.size() - 2) : text)) {
    return {0, ipv4_prefix | parse_number<ipv4>(text, where)};
  }

  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() < terminated.size() && text.find('\0') == std::string_view::npos) {
    text.copy(terminated.data(), text.size());
  }
  if (ipv4 word = 0; inet_pton(AF_INET, terminated.data(), &word) == 1) {
    return {0, ipv4_prefix | be32toh(word)};
  }
  if (ipv6 words{}; inet_pton(AF_INET6, terminated.data(), &words) == 1) {
    return {be64toh(words.first), be64toh(words.second)};
  }
  if (const std::string digits = without_exact_exponent(text); digits != text) {
    return parse_address(digits, where);
  }
  where.reject(text, "is not an IP address, such as 192.0.2.1, 3221225985 or 2001:db8::1");
}

}  // namespace tools
