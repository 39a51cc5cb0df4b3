#include "formats/ip_address.hpp"

#include <arpa/inet.h>
#include <endian.h>

#include <algorithm>
#include <array>

#include "formats/ascii.hpp"
#include "formats/number.hpp"

namespace tools {

ipv6 parse_address(std::string_view text, const place& where) {
  constexpr std::uint64_t ipv4_prefix = std::uint64_t{0xFFFF} << 32U;
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_digit)) {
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
  where.reject(text, "is not an IP address, such as 192.0.2.1, 3221225985 or 2001:db8::1");
}

}  // namespace tools
