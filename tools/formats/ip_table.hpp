#pragma once

#include <string>
#include <vector>

#include "formats/ip_address.hpp"

namespace tools {

/// Ranges of addresses, by their first, and with each before those that it holds. No two
/// overlap otherwise. Both bounds are in the range.
template <class Address>
struct ip_ranges {
  std::vector<Address> firsts;
  std::vector<Address> lasts;
  std::vector<std::string> countries;
  /// The smallest other range that holds each, or `npos`.
  std::vector<copse::row> parents;
};

struct ip_table {
  ip_ranges<ipv4> v4;
  ip_ranges<ipv6> v6;
};

/// Reads lines of `first,last,country` or `block,country` in any order. A range that is malformed,
/// reversed or partly overlaps another is a `copse::file_error` that names its line.
/// `country_column` is empty, a name in the header, or a number from 1.
ip_table read_ip_table(const std::string& path, const std::string& country_column = {});

}  // namespace tools
