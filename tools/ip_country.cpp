// Finds the country of IP addresses. Ranges may nest, and the `innermost` counts.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <copse/interval_index.hpp>

#include "cli/command_line.hpp"
#include "device/shared_device.hpp"
#include "formats/ip_table.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/output_lines.hpp"
#include "reporting/phase_clock.hpp"

namespace {

using tools::ipv4;
using tools::ipv6;

/// The ranges of one family of addresses, and their index.
template <class Address>
struct family {
  family(const copse::context& device, tools::ip_ranges<Address> table)
      : ranges(std::move(table)), index(device, ranges.firsts, ranges.lasts) {}

  [[nodiscard]] std::vector<copse::row> locate_on_cpu(const std::vector<Address>& addresses) const {
    std::vector<copse::row> rows;
    for (const Address address : addresses) {
      const auto after = std::upper_bound(ranges.firsts.begin(), ranges.firsts.end(), address);
      auto row = static_cast<copse::row>(after - ranges.firsts.begin() - 1);
      while (row != copse::npos && ranges.lasts[row] < address) {
        row = ranges.parents[row];
      }
      // Of equal ranges, the first counts.
      while (row != copse::npos && row != 0 && ranges.firsts[row - 1] == ranges.firsts[row] &&
             ranges.lasts[row - 1] == ranges.lasts[row]) {
        --row;
      }
      rows.push_back(row);
    }
    return rows;
  }

  [[nodiscard]] std::string_view country(copse::row row) const {
    return row == copse::npos ? std::string_view() : ranges.countries[row];
  }

  tools::ip_ranges<Address> ranges;
  copse::interval_index<Address> index;
};

struct address_batch {
  tools::text_list texts;
  /// 4 or 6, or 0 where there is no address.
  std::vector<std::uint8_t> versions;
  std::vector<ipv4> v4;
  std::vector<ipv6> v6;
};

address_batch read_addresses(tools::line_reader& lines) {
  address_batch batch;
  for (std::string_view text; lines.next_value(text);) {
    const std::optional<ipv6> address = tools::parse_logged_address(text, lines.here());
    batch.texts.push_back(text);
    batch.versions.push_back(!address ? 0 : tools::is_ipv4(*address) ? 4 : 6);
    if (address && tools::is_ipv4(*address)) {
      batch.v4.push_back(tools::to_ipv4(*address));
    } else if (address) {
      batch.v6.push_back(*address);
    }
  }
  return batch;
}

void locate_file(tools::shared_device& device, const family<ipv4>& v4, const family<ipv6>& v6,
                 const std::string& path, tools::answer_check* check) {
  std::size_t v4_count = 0;
  std::size_t v6_count = 0;
  const auto locate_block = [&](const address_batch& batch, tools::block_output& output) {
    const auto [v4_rows, v6_rows] = device.use([&](const copse::context&) {
      return std::pair(v4.index.innermost(batch.v4), v6.index.innermost(batch.v6));
    });
    if (check != nullptr) {
      check->compare(v4_rows, v4.locate_on_cpu(batch.v4));
      check->compare(v6_rows, v6.locate_on_cpu(batch.v6));
    }
    auto next_v4 = v4_rows.begin();
    auto next_v6 = v6_rows.begin();
    for (std::size_t i = 0; i < batch.texts.size(); ++i) {
      tools::append_line(output.text, batch.texts[i], ',',
                         batch.versions[i] == 4   ? v4.country(*next_v4++)
                         : batch.versions[i] == 6 ? v6.country(*next_v6++)
                                                  : "");
    }
    output.await_turn();
    v4_count += batch.v4.size();
    v6_count += batch.v6.size();
  };
  tools::text_file file(path);
  tools::for_each_block(file, {}, read_addresses, locate_block);

  tools::write_note(fmt::format("addresses: {} IPv4, {} IPv6", v4_count, v6_count));
  if ((v4_count != 0 && v4.index.empty()) || (v6_count != 0 && v6.index.empty())) {
    tools::write_note(
        fmt::format("warning: the table has no {0} ranges, so no {0} address has a "
                    "country",
                    v4.index.empty() ? "IPv4" : "IPv6"));
  }
}

ipv4 random_address(const family<ipv4>& /*table*/, std::mt19937_64& random) {
  return static_cast<ipv4>(random());
}

// Nearly all of IPv6 is empty, so draw from the /32 network in which some range starts.
ipv6 random_address(const family<ipv6>& table, std::mt19937_64& random) {
  const ipv6 start = table.ranges.firsts[random() % table.index.size()];
  return {start.first ^ (random() >> 32U), random()};
}

void print_commonest(const std::map<std::string_view, std::uint64_t>& counts, std::uint64_t total) {
  std::multimap<std::uint64_t, std::string_view, std::greater<>> ranked;
  for (const auto& [country, count] : counts) {
    ranked.emplace(count, country.empty() ? "none" : country);
  }
  int places = 10;
  for (auto entry = ranked.begin(); entry != ranked.end() && places-- != 0; ++entry) {
    fmt::print("{:4} {:12} {:5.1f}%\n", entry->second, entry->first,
               100.0 * static_cast<double>(entry->first) / static_cast<double>(total));
  }
}

template <class Address>
void locate_random(const family<Address>& table, std::string_view name, std::uint64_t total,
                   tools::answer_check& check, tools::phase_clock& clock) {
  if (table.index.empty()) {
    return;
  }
  // Enough to fill a large GPU.
  constexpr std::uint64_t batch_size = std::uint64_t{1} << 24U;
  const copse::context& device = table.index.context();
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> hits(table.index.size() + 1);
  std::chrono::duration<double> device_time{};
  for (std::uint64_t done = 0; done < total;) {
    std::vector<Address> addresses(std::min(batch_size, total - done));
    std::generate(addresses.begin(), addresses.end(),
                  [&] { return random_address(table, random); });
    clock.lap("draw");

    const copse::array<Address> batch(device, addresses);
    copse::array<copse::row> found(device, batch.size());
    device_time += table.index.innermost(batch, found).duration();
    const std::vector<copse::row> rows = found.to_vector();
    for (const copse::row row : rows) {
      ++hits[std::min<std::size_t>(row, table.index.size())];
    }
    clock.lap("locate");

    check.compare(rows, table.locate_on_cpu(addresses));
    done += addresses.size();
    tools::show_progress(fmt::format("{} of {} addresses", done, total));
    clock.lap("check");
  }
  tools::erase_progress();

  std::map<std::string_view, std::uint64_t> counts;
  for (copse::row row = 0; row < hits.size(); ++row) {
    if (hits[row] != 0) {
      counts[table.country(row < table.index.size() ? row : copse::npos)] += hits[row];
    }
  }
  fmt::print("{} random {} addresses, {:.1f} million a second on the device\n", total, name,
             static_cast<double>(total) / device_time.count() / 1e6);
  print_commonest(counts, total);
}

int ip_country(cli::command_line& line) {
  std::string table_path;
  std::string addresses_path = "-";
  std::string country_column;
  std::uint64_t random_count = 0;
  bool checked = false;
  line.positional("TABLE", table_path,
                  "Lines of first,last,country or block,country, such as Tor's geoip or geoip6");
  line.optional_positional("ADDRESSES", addresses_path, "One address a line; - is stdin");
  line.option("--random", random_count, "Look up and check N random addresses instead", 1);
  line.option("--country-column", country_column,
              "Its name in TABLE's header, or its number from 1");
  line.flag("--check", checked, "Compare every answer with the CPU's");
  line.parse();
  if (random_count != 0 && line.given("ADDRESSES")) {
    cli::command_line::refuse("give ADDRESSES or --random, not both");
  }

  tools::phase_clock clock;
  tools::shared_device device(line);
  tools::ip_table table = tools::read_ip_table(table_path, country_column);
  clock.lap("read");
  device.wait();
  clock.lap("start");
  const family<ipv4> v4(device.get(), std::move(table.v4));
  const family<ipv6> v6(device.get(), std::move(table.v6));
  clock.lap("build");
  tools::write_note(fmt::format("ranges: {} IPv4, {} IPv6", v4.index.size(), v6.index.size()));

  tools::answer_check check;
  if (random_count != 0) {
    locate_random(v4, "IPv4", random_count, check, clock);
    locate_random(v6, "IPv6", random_count, check, clock);
  } else {
    locate_file(device, v4, v6, addresses_path, checked ? &check : nullptr);
    clock.lap("stream");
  }
  if (checked || random_count != 0) {
    check.report();
  }
  clock.report(device.time_used());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv, "Prints address,country for each IPv4 or IPv6 address.", ip_country);
}
