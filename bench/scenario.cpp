#include "scenario.hpp"

#include <array>

#include <fmt/core.h>

namespace bench {
namespace {

constexpr std::array family_names{"device", "host", "build", "edit"};
constexpr std::array contender_names{
    "gather",          "thrust",         "sorted_index", "compact",
    "btree",           "hash_table",     "bst",          "pointer_bst",
    "std_lower_bound", "batched_search", "std_map",      "std_unordered_map",
    "boost_unordered", "std_sort"};
constexpr std::array operation_names{"lower_bound",   "find",   "floor",      "read",
                                     "from_shuffled", "insert", "insert_find"};
constexpr std::array width_names{"u32", "u64", "u128"};
constexpr std::array distribution_names{"uniform",  "lognormal", "clusters",   "small_clusters",
                                        "repeated", "geoip",     "sequential", "multiples"};
constexpr std::array variant_suffixes{"",         "/direct", "/kernel",   "/half_misses",
                                      "/misses",  "/sorted", "/one_core", "/shuffled",
                                      "/churned", "/x10"};

const char* pick(const auto& names, auto value) {
  return names.at(static_cast<std::size_t>(value));
}

}  // namespace

std::string name_of(contender who) { return pick(contender_names, who); }

std::string name_of(const scenario& task) {
  return fmt::format("{}/{}/{}/{}/{}/{}{}{}", pick(family_names, task.family), name_of(task.who),
                     pick(operation_names, task.what), pick(width_names, task.width),
                     pick(distribution_names, task.keys), task.log2_keys,
                     pick(variant_suffixes, task.variant),
                     task.batch == 0 ? "" : fmt::format("/batch_{}", task.batch));
}

std::size_t key_count(const scenario& task) {
  return std::size_t{task.variant == variant::x10 ? 10U : 1U} << task.log2_keys;
}

}  // namespace bench
