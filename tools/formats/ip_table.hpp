#pragma once

#include <string>
#include <vector>

#include "formats/ip_address.hpp"

namespace tools {

/// Ranges of addresses, in order, none of which overlap. Both bounds are in the range.
template <class Address>
struct ip_ranges {
  std::vector<Address> firsts;
  std::vector<Address> lasts;
  std::vector<std::string> countries;
};

struct ip_table {
  ip_ranges<ipv4> v4;
  ip_ranges<ipv6> v6;
};

/// Reads lines of `first,last,country` in any order. A range that is malformed, reversed or
/// overlaps another is a `copse::file_error` that names its line.
ip_table read_ip_table(const std::string& path);

}  // namespace tools
