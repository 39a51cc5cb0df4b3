#pragma once

#include <cstdint>
#include <string_view>

#include <copse/key.hpp>

#include "formats/place.hpp"

namespace tools {

using ipv4 = std::uint32_t;
/// The high and the low 64 bits.
using ipv6 = copse::pair<std::uint64_t, std::uint64_t>;

/// An IPv6 address, or an IPv4 address, dotted or decimal, which becomes ::ffff:a.b.c.d.
/// Anything else is a `copse::file_error`.
ipv6 parse_address(std::string_view text, const place& where);

constexpr bool is_ipv4(ipv6 address) {
  return address.first == 0 && address.second >> 32U == 0xFFFFU;
}
constexpr ipv4 to_ipv4(ipv6 address) { return static_cast<ipv4>(address.second); }

}  // namespace tools
