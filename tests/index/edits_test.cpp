// Edits of every editable index, in lock step with std::map.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "harness/catch.hpp"
#include "index/agreement.hpp"

namespace copse::test {
namespace {

/// An index and a `std::map` that are given the same edits.
class lock_step {
 public:
  lock_step(index_kind kind, key_type type, const places& keys, random_bits& random)
      : tested(subject::build(kind, {type, keys, random})), random_(&random) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      model_.emplace(keys[i], static_cast<row>(i));
    }
  }

  /// Applies the edit to both, then looks for some of its keys.
  void apply(edit change, const places& keys, form way) {
    INFO(tested.name() << ", edit " << ++edits_ << ": " << name_of(change) << " of " << keys.size()
                       << ", " << name_of(way) << ", at size " << model_.size());
    random_bits& random = *random_;
    const std::vector<row> rows = random_rows(keys.size(), random);
    std::size_t changed = 0;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      changed += change == edit::erase    ? model_.erase(keys[i])
                 : change == edit::insert ? model_.emplace(keys[i], rows[i]).second
                                          : model_.insert_or_assign(keys[i], rows[i]).second;
    }
    const form rows_way = batch_forms[random() % 2];
    REQUIRE(tested.apply(change, {tested.type, keys, random}, rows, way, rows_way) == changed);
    REQUIRE(tested.index.size() == model_.size());

    // Edits must also follow each other with no search between.
    if (random() % 3 != 0) {
      const places queries = queries_for(keys, tested.type, 24, random);
      answers wanted;
      for (const place key : queries) {
        const auto found = model_.find(key);
        wanted.push_back(found == model_.end() ? npos : found->second);
      }
      const form asked = all_forms[random() % 3];
      REQUIRE(compare_lists(tested.ask(query::find, {tested.type, queries, random}, asked),
                            wanted) == same);
    }
  }

  void check_all() const {
    INFO("after edit " << edits_);
    entry_list<place> wanted;
    for (const auto& [key, value] : model_) {
      wanted.keys.push_back(key);
      wanted.rows.push_back(value);
    }
    REQUIRE(compare(tested, {wanted.keys, wanted.rows}, *random_, 200) == same);
  }

  [[nodiscard]] places keys() const {
    places present;
    for (const auto& entry : model_) {
      present.push_back(entry.first);
    }
    return present;
  }

  subject tested;

 private:
  std::map<place, row> model_;
  random_bits* random_;
  std::size_t edits_ = 0;
};

places part_of(const places& keys, std::size_t first, std::size_t count) {
  const auto start = keys.begin() + static_cast<std::ptrdiff_t>(first);
  return {start, start + static_cast<std::ptrdiff_t>(std::min(count, keys.size() - first))};
}

/// Scattered keys, a run of neighbours, or a few keys many times over.
places batch_from(const places& sorted, std::size_t count, random_bits& random) {
  const std::uint64_t choice = random() % 4;
  const std::size_t first = random() % sorted.size();
  if (choice == 0) {
    return part_of(sorted, first, count);
  }
  const places pool = choice == 1 ? part_of(sorted, first, 1 + count / 4) : sorted;
  places batch(count);
  for (place& key : batch) {
    key = pool[random() % pool.size()];
  }
  return batch;
}

/// Random edits of every size and form, in tides that mostly add and mostly erase.
void run_random_edits(index_kind kind, key_type type, shape keys_shape, std::size_t steps,
                      random_bits& random) {
  INFO(name_of(keys_shape));
  places universe = keys_shaped(keys_shape, type, 6000, random);
  lock_step both(kind, type, part_of(universe, 0, random() % 2 * 1500), random);
  universe.insert(universe.end(), {place{0, 0}, last_place(type)});
  std::sort(universe.begin(), universe.end());
  for (std::size_t step = 1; step <= steps; ++step) {
    const bool rising = step / 40 % 2 == 0;
    const edit change = random() % 5 < (rising ? 1U : 4U) ? edit::erase
                        : random() % 2 == 0               ? edit::insert
                                                          : edit::insert_or_assign;
    constexpr std::array<std::size_t, 8> limits{2, 4, 20, 20, 100, 300, 1100, 4000};
    const std::size_t limit = limits[random() % limits.size()];
    const std::size_t count = random() % limit;
    both.apply(change, batch_from(universe, count, random),
               count <= 100 ? all_forms[random() % 3] : batch_forms[random() % 2]);
    if (step % 20 == 0) {
      both.check_all();
    }
    if (step % 70 == 0) {
      both.tested = both.tested.clone();
    }
  }
}

constexpr std::array<std::size_t, 2> node_fetch_costs{0, std::size_t{1} << 40};

/// Calls `check(kind)` for each editable index; for `btree`, once for each way to reach its nodes.
template <class Check>
void for_each_editable(const Check& check) {
  check(index_kind::bst);
  check(index_kind::hash_table);
  for (const std::size_t bytes_per_node_fetch : node_fetch_costs) {
    CAPTURE(bytes_per_node_fetch);
    const scoped_tuning tuned;
    tuned.btree().bytes_per_node_fetch = bytes_per_node_fetch;
    check(index_kind::btree);
  }
}

}  // namespace

TEST_CASE("long runs of random edits keep step with std::map") {
  random_bits random(11);
  for (const key_type type : key_widths) {
    for (const shape keys_shape : {shape::uniform, shape::dense, shape::strided}) {
      for_each_editable(
          [&](index_kind kind) { run_random_edits(kind, type, keys_shape, 160, random); });
    }
  }
}

TEST_CASE("edits of keys at the ends of every key type keep step with std::map") {
  random_bits random(12);
  for (const key_type type : key_types) {
    for (const index_kind kind : editable_kinds) {
      run_random_edits(kind, type, shape::ends, 60, random);
    }
  }
}

TEST_CASE("edits keep step with std::map when batches are staged and searches grouped",
          "[unposed]") {
  const scoped_tuning tuned;
  tuned->search_host_memory = false;
  tuned->staging_bytes = 4096;
  tuned.search().group_queries = true;
  tuned.search().group_min_index_bytes = 0;
  tuned.search().group_min_queries = 0;
  random_bits random(13);
  for (const key_type type : key_widths) {
    for (const index_kind kind : editable_kinds) {
      run_random_edits(kind, type, shape::clustered, 80, random);
    }
  }
}

TEST_CASE("a hash table that edits a batch in pieces keeps step with std::map") {
  const scoped_tuning tuned;
  tuned.hash_table().edit_max_keys = 301;
  random_bits random(24);
  for (const key_type type : key_widths) {
    run_random_edits(index_kind::hash_table, type, shape::uniform, 80, random);
  }
}

TEST_CASE("an index filled and emptied in small steps, in any order, stays whole") {
  random_bits random(14);
  for (const key_type type : key_widths) {
    places keys = distinct_keys(type, 4200, random);
    const places shuffled = keys;
    std::sort(keys.begin(), keys.end());
    const std::array<places, 3> orders{keys, places(keys.rbegin(), keys.rend()), shuffled};
    for_each_editable([&](index_kind kind) {
      lock_step both(kind, type, {}, random);
      const auto sweep = [&](edit change, const places& order) {
        for (std::size_t first = 0; first < order.size(); first += 300) {
          both.apply(change, part_of(order, first, 5), form::one_by_one);
          both.apply(change, part_of(order, first, 300), batch_forms[random() % 2]);
          if (first % 1200 == 0) {
            both.check_all();
          }
        }
        both.check_all();
      };
      for (const places& order : orders) {
        sweep(edit::insert, order);
        sweep(edit::erase, orders[random() % 3]);
      }
    });
  }
}

TEST_CASE("searches cross a long stretch of erased keys") {
  random_bits random(15);
  for (const key_type type : key_widths) {
    places keys = distinct_keys(type, 5000, random);
    std::sort(keys.begin(), keys.end());
    for_each_editable([&](index_kind kind) {
      lock_step both(kind, type, keys, random);
      for (const std::size_t first : {2000U, 2900U, 0U, 4100U, 1100U}) {
        const places gone = part_of(keys, first, 900);
        both.apply(edit::erase, gone, form::host);
        const places left = both.keys();
        const oracle right(left, both.tested.ask(query::find, {type, left, random}, form::host));
        CHECK(compare_answers(both.tested, right, gone, random) == same);
        both.check_all();
      }
    });
  }
}

TEST_CASE("batches around the size at which a tree merges in bulk give the same result") {
  random_bits random(16);
  for (const key_type type : key_widths) {
    const places keys = distinct_keys(type, 12000, random);
    for (const index_kind kind : editable_kinds) {
      lock_step both(kind, type, part_of(keys, 0, 6000), random);
      for (const std::size_t count : {1023U, 1024U, 1025U, 2049U, 8193U}) {
        for (const edit change : {edit::insert, edit::erase, edit::insert_or_assign}) {
          both.apply(change, batch_from(keys, count, random), batch_forms[random() % 2]);
          both.check_all();
        }
      }
      both.apply(edit::erase, keys, form::device);
      both.check_all();
      both.apply(edit::erase, keys, form::host);
      both.apply(edit::insert_or_assign, keys, form::device);
      both.check_all();
    }
  }
}

TEST_CASE("a batch of one key many times acts as if applied one by one") {
  random_bits random(17);
  for (const key_type type : key_widths) {
    for (const index_kind kind : editable_kinds) {
      lock_step both(kind, type, {}, random);
      for (const place key : {place{0, 0}, last_place(type)}) {
        for (const std::size_t count : {2U, 500U, 20000U}) {
          for (const edit change : {edit::insert, edit::insert_or_assign, edit::insert, edit::erase,
                                    edit::insert_or_assign, edit::erase}) {
            both.apply(change, places(count, key), batch_forms[random() % 2]);
          }
        }
        both.apply(edit::insert_or_assign, places(3000, key), form::device);
        both.check_all();
      }
    }
  }
}

TEST_CASE("a key inserted again after its neighbours were erased is not doubled") {
  // Which keys collide is the table's secret, but in a full table many do.
  random_bits random(18);
  for (const key_type type : key_widths) {
    for (const index_kind kind : editable_kinds) {
      for (const form way : all_forms) {
        const places keys = distinct_keys(type, 1700, random);
        lock_step both(kind, type, {}, random);
        both.apply(edit::insert, keys, way);
        both.apply(edit::erase, part_of(keys, 0, 1699), way);
        both.apply(edit::insert, {keys.back()}, way);
        CHECK(both.tested.index.size() == 1);

        both.apply(edit::insert, keys, way);
        both.apply(edit::erase, part_of(keys, 0, 850), way);
        both.apply(edit::insert, part_of(keys, 850, 850), way);
        CHECK(both.tested.index.size() == 850);
        both.check_all();
      }
    }
  }
}

TEST_CASE("under endless erasing and refilling, misses end and memory stops growing") {
  constexpr std::size_t size = 2000;
  constexpr std::size_t rounds = 40;
  random_bits random(19);
  for (const key_type type : key_widths) {
    places keys = distinct_keys(type, size + rounds * 1000, random);
    // A window that slides over sorted keys never reuses a node by chance.
    std::sort(keys.begin(), keys.end());
    for_each_editable([&](index_kind kind) {
      lock_step both(kind, type, part_of(keys, 0, size), random);
      std::size_t early_bytes = 0;
      for (std::size_t round = 0; round < rounds; ++round) {
        // Each single edit of a btree would make its own trips to the device.
        const bool singly = round % 8 == 7 && kind != index_kind::btree;
        const form way = singly ? form::one_by_one : batch_forms[round % 2];
        both.apply(edit::erase, part_of(keys, round * 1000, 1000), way);
        both.apply(edit::insert, part_of(keys, size + round * 1000, 1000), way);
        if (round < rounds / 5) {
          early_bytes = std::max(early_bytes, both.tested.index.bytes());
        }
      }
      INFO(both.tested.name());
      CHECK(both.tested.index.bytes() <= 2 * early_bytes);
      CHECK(both.tested.ask(query::find, {type, part_of(keys, 0, 3000), random}, form::device) ==
            answers(3000, npos));
      both.check_all();
    });
  }
}

TEST_CASE("a table of one key takes a thousand more in one batch") {
  random_bits random(20);
  for (const key_type type : key_types) {
    const places keys = distinct_keys(type, 1001, random);
    for (const index_kind kind : editable_kinds) {
      for (const form way : batch_forms) {
        lock_step both(kind, type, {keys[0]}, random);
        both.apply(edit::insert, part_of(keys, 1, 1000), way);
        CHECK(both.tested.ask(query::contains, {type, keys, random}, way) == answers(1001, 1));
      }
    }
  }
}

TEST_CASE("a million keys inserted in order, one at a time, leave a balanced tree") {
  // verify() checks the balance; a list would also take hours to get here.
  constexpr std::uint32_t count = 1000000;
  for (const index_kind kind : editable_kinds) {
    subject tested = subject::build(kind, key_column(key_widths[0], 0));
    INFO(tested.name());
    for (std::uint32_t key = 1; key <= count; ++key) {
      tested.index.apply_one(edit::insert, &key, key - 1);
    }
    CHECK(tested.index.size() == count);
    tested.index.verify();
    const key_column queries(std::vector<std::uint32_t>{0, 1, 500000, count, count + 1});
    CHECK(tested.ask(query::find, queries, form::device) ==
          answers{npos, 0, 499999, count - 1, npos});
  }
}

TEST_CASE("a clone and its original are edited apart") {
  random_bits random(21);
  for (const key_type type : key_widths) {
    const places keys = distinct_keys(type, 9000, random);
    const places first = part_of(keys, 0, 3000);
    for (const index_kind kind : editable_kinds) {
      lock_step both(kind, type, first, random);
      const subject before = both.tested.clone();
      both.apply(edit::erase, part_of(keys, 0, 900), form::host);
      both.apply(edit::insert, part_of(keys, 3000, 3), form::one_by_one);
      CHECK(compare(before, oracle(first), random) == same);

      both.tested = both.tested.clone();
      both.apply(edit::insert, part_of(keys, 3000, 1000), form::host);
      both.apply(edit::insert_or_assign, keys, form::device);
      both.check_all();
    }
  }
}

TEST_CASE("a hash table does not grow within the room reserved") {
  random_bits random(22);
  for (const key_type type : key_widths) {
    for (const std::size_t room : {15U, 1000U, 14336U, 20000U}) {
      CAPTURE(room);
      const places keys = distinct_keys(type, room, random);
      lock_step both(index_kind::hash_table, type, part_of(keys, 0, 5), random);
      both.tested.index.reserve(room);
      const std::size_t bytes = both.tested.index.bytes();
      both.apply(edit::insert, part_of(keys, 5, room / 2), form::device);
      both.apply(edit::insert, part_of(keys, 5 + room / 2, room), form::host);
      CHECK(both.tested.index.bytes() == bytes);
      both.tested.index.reserve(0);
      both.check_all();
    }
  }
}

TEST_CASE("reserving more than any device holds is out_of_memory, and changes nothing") {
  random_bits random(23);
  lock_step both(index_kind::hash_table, key_widths[2], distinct_keys(key_widths[2], 50, random),
                 random);
  constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
  for (const std::size_t entries : {most / 2, most}) {
    CHECK_THAT(message_of<out_of_memory>([&] { both.tested.index.reserve(entries); }),
               ContainsSubstring(std::to_string(entries)));
  }
  both.check_all();
}

}  // namespace copse::test
