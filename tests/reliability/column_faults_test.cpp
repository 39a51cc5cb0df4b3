#include <optional>

#include "column/draws.hpp"
#include "harness/catch.hpp"
#include "harness/scratch_folder.hpp"
#include "reliability/fault_sweep.hpp"
#include "reliability/workload.hpp"

namespace copse::test::draws {
namespace {

texts numbered_names(std::size_t count) {
  texts names;
  for (std::size_t i = 0; i < count; ++i) {
    names.push_back("a name that takes a second round " + std::to_string(i % 2) + " to sort " +
                    std::to_string(1000 + i));
  }
  return names;
}

TEST_CASE("a fault in an insert leaves a dictionary as it was", "[reliability][faults]") {
  const strict::scoped_program_reuse reuse;
  // The first piece fits the old table, and the second needs a new one.
  constexpr std::size_t old_size = 100;
  const texts names = numbered_names(900);
  const row_list years = workload::rows_from(0, names.size());
  for_every_fault("insert", [&](trial& run) {
    dictionary<std::string, row> seen(run.device());
    seen.insert(numbered_names(old_size), workload::rows_from(0, old_size));
    detail::tuning_of(run.device()).column_piece_bytes = 30'000;
    bool right = true;
    const bool inserted = run.attempt_edit([&] { right = seen.insert(names, years) == years; });
    CHECK(right);
    detail::tuning_of(run.device()).column_piece_bytes = 1 << 20;
    run.inspect("the codes", [&] {
      seen.verify();
      return seen.find(names, years) ==
             workload::answers(names.size(), 0, inserted ? names.size() : old_size);
    });
  });
}

TEST_CASE("a fault in any other call of a dictionary leaves it whole", "[reliability][faults]") {
  const strict::scoped_program_reuse reuse;
  const scratch_folder folder;
  const workload::keys given = workload::scattered(0, 100);
  for_every_fault("reserve, clone, save, load and find", [&](trial& run) {
    dictionary<row> seen(run.device());
    const row_list codes = seen.insert(given);
    bool right = true;
    run.attempt([&] {
      seen.reserve(2000);
      seen.clone().save(folder / "file");
      right = dictionary<row>::load(run.device(), folder / "file").find(given) == codes;
    });
    CHECK(right);
    run.inspect("the codes", [&] { return seen.find(given) == codes; });
  });
}

TEST_CASE("a fault in an algorithm throws and leaks nothing", "[reliability][faults]") {
  const strict::scoped_program_reuse reuse;
  const auto sweep = [](const std::string& name,
                        const std::function<bool(const context&)>& is_right) {
    for_every_fault(name, [&](trial& run) {
      bool right = true;
      run.attempt([&] { right = is_right(run.device()); });
      CHECK(right);
    });
  };
  const row_list codes{70'000, 0, 70'000};
  sweep("strings", [](const context& device) {
    const strings words(device, std::string("ba"), array<std::uint64_t>(device, {0, 1, 2}));
    return sorted(device, words).to_vector() == texts{"a", "b"};
  });
  sweep("where and prefix_sums", [&](const context& device) {
    return prefix_sums(device, where(device, codes)).back() == 2;
  });
  sweep("join", [&](const context& device) {
    return join(device, row_list{0}, codes, how::outer) == row_pairs{{0, npos, npos}, {1, 0, 2}};
  });
  sweep("asof_join", [&](const context& device) {
    return asof_join(device, codes, row_list{1, 2, 3}, codes, row_list{2, 2, 9}) ==
           row_list{npos, 1, 0};
  });
  sweep("intervals", [](const context& device) {
    const interval_index<row> index(device, {1, 1, 4}, {9, 3, 4}, {.half_open = true});
    return index.overlaps({2}, {5}).rows == row_list{0, 1} && index.innermost(row_list{2})[0] == 1;
  });
  const std::vector<std::optional<std::int16_t>> gaps{4, std::nullopt, 2};
  sweep("a column, sorted and read", [&](const context& device) {
    return sorted(device, column(device, gaps)).values<int>(0).to_vector() == std::vector{2, 4, 0};
  });
  sweep("a joiner and take", [&](const context& device) {
    const column keys(device, gaps);
    return take(keys, joiner(device, keys).probe(row_list{2, 3}, how::left).right).null_count() ==
           1;
  });
  sweep("a joiner of short strings, and their rows", [&](const context& device) {
    const column names(device, texts{"b", "a", "c"});
    const row_list rows = joiner(device, names).probe(texts{"c", "d", "b"}).right;
    return rows == row_list{2, 0} && take(names, rows).size() == 2;
  });
  sweep("the joins and clusters of intervals", [&](const context& device) {
    const column ends(device, gaps);
    const overlap_joiner right(device, ends, ends);
    return right.probe(std::vector{3}, std::vector{9}, how::outer).right == row_list{0, 1, 2} &&
           right.nearest(std::vector{1}, std::nullopt).rows == row_list{2} &&
           cluster_intervals(device, ends, ends, 2).to_vector() == row_list{0, npos, 0};
  });
  sweep("arithmetic and a filter", [&](const context& device) {
    const column values(device, gaps);
    const column names(device, {"a", "b", "c"});
    const column chosen = if_else(names != "c", fill_null(values, 1) * 3, 0);
    return filter(chosen, values > 0).values<int>().to_vector() == std::vector{12, 0};
  });
  sweep("an index of a column", [&](const context& device) {
    const sorted_index<row> index(device, column(device, gaps));
    return index.floor(column(device, {2.5})).to_vector() == row_list{2};
  });
  sweep("aggregate and head", [&](const context& device) {
    const table rows({{"k", column(device, codes)}, {"x", column(device, gaps)}});
    const table found =
        aggregate(rows, {"k"}, {{"v", "x", statistic::var}, {"m", "x", statistic::median}});
    return found["v"].values<double>(0).to_vector() == std::vector{2.0, 0.0} &&
           group_by(device, codes).head(1, rows["x"]).values<row>().to_vector() == row_list{2};
  });
  sweep("rolling and running statistics", [&](const context& device) {
    const column values(device, gaps);
    const groups by_code = group_by(device, codes);
    return rolling(device, row_list{3, 2, 1}, 5, codes).max(values).values<int>(0).to_vector() ==
               std::vector{4, 0, 2} &&
           by_code.cumsum(values).values<int>(0).to_vector() == std::vector{4, 0, 6} &&
           by_code.rank(values).values<double>(0).to_vector() == std::vector{2.0, 0.0, 1.0};
  });
  sweep("a table, merged, sorted and without duplicates", [&](const context& device) {
    const table rows({{"k", column(device, codes)}, {"x", column(device, gaps)}});
    const table merged = merge(rows.slice(0, 1), rows, {"k"}, {.how = how::outer});
    const table last = drop_duplicates(copse::sort(merged, {"x_y"}), {"k"}, keep::last);
    return last["x_y"].values<int>(0).to_vector() == std::vector{4, 0};
  });
  const scratch_folder folder;
  sweep("a table, through a file and Arrow", [&](const context& device) {
    table({{"x", column(device, gaps)}}).save(folder / "table");
    ArrowArrayStream stream;
    table::load(device, folder / "table").to_arrow(&stream);
    return table::from_arrow(device, &stream)["x"].null_count() == 1;
  });
  sweep("reduce and reduce_by", [&](const context& device) {
    const array<double> values(device, {1, 2, 4});
    return reduce(device, reduce_by(device, uploaded(codes, device), 70'001, values, sum),
                  maximum) == 5;
  });
}

}  // namespace
}  // namespace copse::test::draws
