#include "algorithms/decimal_halves.hpp"

#include "algorithms/scan.hpp"
#include "launch/library_program.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

kernel halves_kernel(const context& device, std::string_view name) {
  return library_program(device, {"algorithms/decimal_halves.cl"})[name];
}

decimal_halves new_halves(const context& device, std::size_t count) {
  return {region::scratch(device, count, sizeof(std::int64_t)),
          region::scratch(device, count, sizeof(std::int64_t)), count};
}

}  // namespace

decimal_halves split_decimals(const region& decimals, key_type type, std::size_t count,
                              const region& nulls) {
  decimal_halves halves = new_halves(decimals.owner(), count);
  halves_kernel(decimals.owner(), "split_decimals")(at_least(count), decimals, nulls, count,
                                                    std::uint32_t{type == wide_type}, halves.highs,
                                                    halves.lows);
  return halves;
}

void join_decimals(const decimal_halves& halves, const region& decimals, const region& overflow) {
  halves_kernel(decimals.owner(), "join_decimals")(at_least(halves.count), halves.highs,
                                                   halves.lows, halves.count, decimals, overflow);
}

decimal_halves scan_halves(const decimal_halves& halves) {
  const context& device = halves.lows.owner();
  decimal_halves sums = new_halves(device, halves.count + 1);
  exclusive_scan({halves.lows, halves.count, scalar::u64}, sums.lows, sums.count);
  halves_kernel(device, "carry_to_highs")(at_least(halves.count), sums.lows, halves.count,
                                          halves.highs);
  exclusive_scan({halves.highs, halves.count, scalar::u64}, sums.highs, sums.count);
  return sums;
}

void finish_decimal_sums(const group_tally& sums, const group_tally* counts, int scale,
                         const region& results, const region& overflow) {
  const context& device = sums.device();
  halves_kernel(device, "finish_decimal_sums")(at_least(sums.groups()), sums.limbs(),
                                               sums.width() / 2, limbs_of(device, counts),
                                               sums.groups(), scale, results, overflow);
}

}  // namespace copse::detail
