#include "harness/scenario.hpp"

#include <array>
#include <bit>

#include <fmt/core.h>

namespace bench {
namespace {

constexpr std::array family_names{"device", "host", "build",  "edit",   "job",
                                  "sort",   "move", "memory", "column", "join"};
constexpr std::array contender_names{"gather",
                                     "thrust",
                                     "sorted_index",
                                     "compact",
                                     "btree",
                                     "hash_table",
                                     "bst",
                                     "pointer_bst",
                                     "std_lower_bound",
                                     "batched_search",
                                     "std_map",
                                     "std_unordered_map",
                                     "boost_unordered",
                                     "absl_flat_hash_map",
                                     "radix_sort",
                                     "cub",
                                     "array",
                                     "dictionary",
                                     "algorithm",
                                     "interval_index"};
constexpr std::array operation_names{
    "lower_bound", "find",           "floor",     "read",        "from_shuffled", "insert",
    "insert_find", "with_rows",      "from_host", "to_vector",   "find_all",      "hold",
    "group_sum",   "argsort",        "where",     "prefix_sums", "reduce",        "inner_join",
    "asof_join",   "count_overlaps", "innermost", "overlaps"};
constexpr std::array width_names{"u32", "u64", "u128", "u8", "f64", "text"};
constexpr std::array distribution_names{"uniform",  "lognormal", "clusters",   "small_clusters",
                                        "repeated", "geoip",     "sequential", "multiples",
                                        "pareto",   "urls"};
constexpr std::array variant_suffixes{
    "",           "/direct",   "/kernel",       "/half_misses",   "/misses",
    "/sorted",    "/one_core", "/shuffled",     "/churned",       "/x10",
    "/ungrouped", "/returned", "/overlapped",   "/pinned",        "/arrays",
    "/vectors",   "/first",    "/first_arrays", "/first_vectors", "/four_partners",
    "/covered"};

const char* pick(const auto& names, auto value) {
  return names.at(static_cast<std::size_t>(value));
}

std::string size_name(std::size_t size) {
  if (std::has_single_bit(size)) {
    return std::to_string(std::countr_zero(size));
  }
  int zeros = 0;
  for (; size % 10 == 0; size /= 10) {
    ++zeros;
  }
  return fmt::format("{}e{}", size, zeros);
}

}  // namespace

std::string name_of(contender who) { return pick(contender_names, who); }

std::string name_of(const scenario& task) {
  return fmt::format("{}/{}/{}/{}/{}/{}{}{}", pick(family_names, task.family), name_of(task.who),
                     pick(operation_names, task.what), pick(width_names, task.width),
                     pick(distribution_names, task.keys), size_name(task.size),
                     pick(variant_suffixes, task.variant),
                     task.batch == 0 ? "" : fmt::format("/batch_{}", task.batch));
}

std::size_t key_count(const scenario& task) {
  return task.variant == variant::x10 ? 10 * task.size : task.size;
}

}  // namespace bench
