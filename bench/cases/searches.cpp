// Searches of Copse's containers.

#include <concepts>
#include <numeric>
#include <string>
#include <vector>

#include <copse/program.hpp>

#include "harness/dispatch.hpp"
#include "harness/parallel.hpp"
#include "harness/runners.hpp"
#include "harness/sampling.hpp"
#include "index/search_tuning.hpp"
#include "user_sources.hpp"

namespace bench {
namespace {

template <class Index>
copse::event ask(const Index& index, operation what, const auto& queries, auto& answers) {
  if constexpr (requires { index.lower_bound(queries, answers); }) {
    if (what == operation::lower_bound) {
      return index.lower_bound(queries, answers);
    }
    if (what == operation::floor) {
      return index.floor(queries, answers);
    }
  }
  return index.find(queries, answers);
}

/// Replaces the keys a quarter at a time, four times over, and the last time with the first ones.
template <class K>
void churn(copse::hash_table<K>& table, const workload<K>& work) {
  constexpr std::size_t generations = 4;
  const std::size_t count = work.keys().size();
  std::vector<K> keys(count / 4);
  std::vector<copse::row> rows(keys.size());
  const auto load = [&](std::size_t generation, std::size_t first) {
    parallel_fill(keys, [&](std::size_t i) {
      return generation % generations == 0 ? work.keys()[first + i]
                                           : work.absent_key(generation * count + first + i);
    });
  };
  for (std::size_t generation = 0; generation < generations; ++generation) {
    for (std::size_t first = 0; first < count; first += keys.size()) {
      load(generation, first);
      table.erase(keys);
      load(generation + 1, first);
      std::iota(rows.begin(), rows.end(), static_cast<copse::row>(first));
      table.insert(keys, rows);
    }
  }
  expect_equal("size after churn", table.size(), count);
}

/// While it lives, large batches go without what this variant leaves out.
class grouping_scope {
 public:
  grouping_scope(const copse::context& device, variant kind)
      : setting_(copse::detail::tuning_of<copse::detail::search_tuning>(device)),
        before_(setting_) {
    if (kind == variant::direct || kind == variant::ungrouped) {
      setting_.group_queries = false;
    }
    if (kind == variant::direct) {
      setting_.resident_search = false;
    }
  }
  grouping_scope(const grouping_scope&) = delete;
  grouping_scope& operator=(const grouping_scope&) = delete;
  ~grouping_scope() { setting_ = before_; }

 private:
  copse::detail::search_tuning& setting_;
  copse::detail::search_tuning before_;
};

copse::kernel user_kernel(const copse::context& device, const scenario& task) {
  const std::string type = "copse_" + name_of(task.who) + "_u32";
  const copse::program_options options{.defines = {{"INDEX", type}, {"FIND", type + "_find"}}};
  return {copse::program::from_sources(device, user_sources(), options), "user_find"};
}

template <class K>
measurement time_search(fixture& shared, const scenario& task, const auto& index) {
  const auto search = [&](const auto& queries, auto& answers) {
    return ask(index, task.what, queries, answers);
  };
  if (task.variant == variant::returned) {
    return shared.time_returned<K>(task, [&](const auto& queries) { return index.find(queries); });
  }
  if (task.family == family::host) {
    return shared.time_on_host<K>(task, shared.batch_of(task), search);
  }
  if (task.variant == variant::kernel) {
    const copse::kernel find = user_kernel(shared.device(), task);
    return shared.time_on_device<K>(task, [&](const auto& queries, auto& answers) {
      return find(copse::at_least(queries.size()), index, queries, answers,
                  static_cast<u32>(queries.size()));
    });
  }
  const grouping_scope scope(shared.device(), task.variant);
  return shared.time_on_device<K>(task, search);
}

template <class K>
measurement search_keys(fixture& shared, const scenario& task) {
  workload<K>& work = shared.data<K>(task);
  return with_builder<K>(task.who, [&](const auto& build) {
    const auto& index = shared.container(task, [&] {
      auto built = build(shared.device(),
                         task.variant == variant::shuffled ? work.shuffled_keys() : work.keys());
      if constexpr (std::same_as<decltype(built), copse::hash_table<K>>) {
        if (task.variant == variant::churned) {
          churn(built, work);
        }
      }
      return built;
    });
    measurement result = time_search<K>(shared, task, index);
    result.bytes = index.bytes();
    result.keys = index.size();
    return result;
  });
}

}  // namespace

measurement run_search(fixture& shared, const scenario& task) {
  return with_key_type(task.width, [&]<class K>(K) { return search_keys<K>(shared, task); });
}

}  // namespace bench
