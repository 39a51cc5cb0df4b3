// Batches of edits.

#include <numeric>
#include <optional>
#include <unordered_map>
#include <vector>

#include <copse/btree.hpp>
#include <copse/hash_table.hpp>

#include "random.hpp"
#include "runners.hpp"
#include "sampling.hpp"

namespace bench {
namespace {

/// All the keys, from arrays in shuffled order, into an empty table with room for them.
measurement insert_into_reserved(const copse::context& device, workload<u32>& work) {
  const std::vector<u32>& shuffled = work.shuffled_keys();
  std::vector<copse::row> positions(shuffled.size());
  std::iota(positions.begin(), positions.end(), copse::row{0});
  const copse::array<u32> keys(device, shuffled);
  const copse::array<copse::row> rows(device, positions);

  std::optional<copse::hash_table<u32>> table;
  const auto reserve = [&] {
    table.emplace(device).reserve(keys.size());
    device.wait();
  };
  const auto insert = [&] {
    table->insert(keys, rows);
    device.wait();
  };
  measurement result{time_calls(insert, reserve), keys.size(), table->bytes(), table->size()};
  expect_entries(*table, shuffled);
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
  workload<u32>& work = shared.data<u32>(task);
  return task.what == operation::insert ? insert_into_reserved(shared.device(), work)
                                        : insert_then_find(shared.device(), work);
}

}  // namespace bench
