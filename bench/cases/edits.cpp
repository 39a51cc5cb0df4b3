// Batches of edits.

#include <optional>
#include <unordered_map>
#include <vector>

#include <copse/btree.hpp>
#include <copse/hash_table.hpp>

#include "harness/dispatch.hpp"
#include "harness/random.hpp"
#include "harness/runners.hpp"
#include "harness/sampling.hpp"

namespace bench {
namespace {

template <class K>
std::size_t count_distinct(const std::vector<K>& sorted) {
  std::size_t count = 1;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    count += sorted[i] != sorted[i - 1] ? 1U : 0U;
  }
  return count;
}

/// All the keys, from arrays in shuffled order, into an empty table with room for them.
template <class K>
measurement insert_into_reserved(const copse::context& device, workload<K>& work) {
  const std::vector<K>& shuffled = work.shuffled_keys();
  const copse::array<K> keys(device, shuffled);
  const copse::array<copse::row> rows = work.device_rows();

  std::optional<copse::hash_table<K>> table;
  const auto reserve = [&] {
    table.emplace(device).reserve(keys.size());
    device.wait();
  };
  const auto insert = [&] {
    table->insert(keys, rows);
    device.wait();
  };
  measurement result{time_calls(insert, reserve), keys.size(), table->bytes(), table->size()};
  expect_entries(*table, shuffled, count_distinct(work.keys()));
  return result;
}

/// 1,000 new keys into a full tree, then a search for 500 of them and 500 old ones, all from host
/// memory. The tree keeps each call's keys.
measurement insert_then_find(const copse::context& device, const workload<u32>& work) {
  constexpr std::size_t batch = 1000;
  const std::vector<u32>& old_keys = work.keys();
  copse::btree<u32> tree(device, old_keys);
  std::unordered_map<u32, copse::row> added;
  std::vector<u32> keys(batch);
  std::vector<u32> queries(batch);
  std::vector<copse::row> rows(batch);
  std::vector<copse::row> expected(batch);
  std::vector<copse::row> answers(batch);

  const auto check = [&] {
    for (std::size_t i = 0; i < batch; ++i) {
      expect_answer(i, answers[i], expected[i]);
    }
    expect_equal("size", tree.size(), old_keys.size() + added.size());
  };
  std::size_t drawn = 0;
  const auto next_batch = [&] {
    check();
    for (std::size_t i = 0; i < batch; ++i, ++drawn) {
      keys[i] = work.absent_key(drawn);
      rows[i] = static_cast<copse::row>(old_keys.size() + drawn);
      const copse::row kept = added.emplace(keys[i], rows[i]).first->second;
      const auto old = static_cast<copse::row>(random_below(old_keys.size(), stream::hits, drawn));
      queries[i] = i % 2 == 0 ? keys[i] : old_keys[old];
      expected[i] = i % 2 == 0 ? kept : old;
    }
  };
  const auto call = [&] {
    tree.insert(keys, rows);
    tree.find(queries, answers);
  };
  measurement result{time_calls(call, next_batch), batch, tree.bytes(), tree.size()};
  check();
  return result;
}

}  // namespace

measurement run_edit(fixture& shared, const scenario& task) {
  if (task.what == operation::insert_find) {
    return insert_then_find(shared.device(), shared.data<u32>(task));
  }
  return with_key_type(task.width, [&]<class K>(K) {
    return insert_into_reserved(shared.device(), shared.data<K>(task));
  });
}

}  // namespace bench
