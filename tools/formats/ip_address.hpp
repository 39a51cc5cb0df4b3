#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <copse/key.hpp>

#include "input/place.hpp"

namespace tools {

using ipv4 = std::uint32_t;
/// The high and the low 64 bits.
using ipv6 = copse::pair<std::uint64_t, std::uint64_t>;

/// IPv4 addresses lie here, as ::ffff:a.b.c.d.
inline constexpr ipv6 first_ipv4{0, 0xFFFF'0000'0000};
inline constexpr ipv6 last_ipv4{0, 0xFFFF'FFFF'FFFF};

/// An address of either family, in its usual form or in decimal. Anything else is a
/// `copse::file_error`, here and below.
ipv6 parse_address(std::string_view text, const place& where);

/// The same as a log has it: with a port, brackets or a zone, or none for "-".
std::optional<ipv6> parse_logged_address(std::string_view text, const place& where);

/// The first and the last address of a block such as 192.0.2.0/24.
std::pair<ipv6, ipv6> parse_block(std::string_view text, const place& where);

/// The number itself, if the text is decimal and too large for IPv4.
std::optional<ipv6> decimal_ipv6(std::string_view text);

constexpr bool is_ipv4(ipv6 address) {
  return address.first == 0 && address.second >> 32U == 0xFFFFU;
}
constexpr ipv4 to_ipv4(ipv6 address) { return static_cast<ipv4>(address.second); }

}  // namespace tools
