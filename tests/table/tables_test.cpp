#include <fstream>
#include <iterator>
#include <map>

#include "column/plain_columns.hpp"
#include "harness/catch.hpp"
#include "harness/scratch_folder.hpp"
#include "io/column_file.hpp"
#include "runtime/refusal.hpp"
#include "table/plain_joins.hpp"
#include "table/plain_order.hpp"

namespace copse::test::draws {
namespace {

using cells = std::vector<std::optional<std::string>>;

texts numbered_columns(std::size_t count, const char* prefix) {
  texts names;
  while (names.size() < count) {
    names.push_back(prefix + std::to_string(names.size()));
  }
  return names;
}

table table_from(const plain_key& columns, const char* prefix = "c") {
  return {numbered_columns(columns.size(), prefix), columns_in(columns)};
}

/// Few values of each type, so that keys tie and meet.
plain_key any_columns(const std::vector<data_type>& types, std::size_t size, generator& random) {
  plain_key columns;
  for (const data_type& type : types) {
    columns.push_back(any_column(type, few_samples(type), size, random));
  }
  return columns;
}

std::vector<data_type> any_types(std::size_t count, generator& random) {
  std::vector<data_type> types;
  while (types.size() < count) {
    types.push_back(one_of(one_of(type_families(), random), random));
  }
  return types;
}

/// That the columns of `found` from `first` on are those rows of `given`, with their types.
void check_rows_of(const table& found, const plain_key& given, const row_list& rows,
                   std::size_t first = 0) {
  REQUIRE(found.columns().size() >= first + given.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    CAPTURE(i);
    CHECK(found.columns()[first + i].type() == given[i].values.type());
    CHECK((keys_in(found.columns()[first + i]) == keys_in(given[i].plain, rows)));
  }
}

std::vector<int> integers_of(const column& values) { return values.values<int>(-1).to_vector(); }

texts texts_of(const column& values) { return values.values<std::string>("null").to_vector(); }

std::string bytes_at(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST_CASE("a table selects, assigns, slices and filters its columns by name") {
  const context& device = test_device();
  const table shops({{"id", {device, {7, 3, 9}}}, {"city", {device, {"Oslo", "Lima", "Pune"}}}});
  CHECK((shops.size() == 3 && shops.contains("id") && !shops.contains("i")));
  CHECK(shops.select({"city", "id"}).names() == texts{"city", "id"});
  const table more = shops.assign({{"area", {device, {1, 2, 3}}}, {"id", {device, {0, 0, 1}}}});
  CHECK(more.names() == texts{"id", "city", "area"});
  CHECK(integers_of(more["id"]) == std::vector{0, 0, 1});
  CHECK(integers_of(shops.slice(1, 2)["id"]) == std::vector{3, 9});
  const column mask(device, std::vector<std::optional<bool>>{true, std::nullopt, true});
  CHECK(texts_of(shops.filter(mask)["city"]) == texts{"Oslo", "Pune"});
  CHECK(texts_of(take(shops, {2, npos})["city"]) == texts{"Pune", "null"});
  CHECK((table().empty() && table().assign(shops).size() == 3));
}

TEST_CASE("a table's errors name the column") {
  const context& device = test_device();
  const column three(device, {1, 2, 3});
  const table one({{"id", three}, {"name", {device, {"a", "b", "c"}}}});
  CHECK_REFUSED(usage_error, table({{"a", three}, {"b", three.slice(0, 2)}}), "'b' has 2", "'a'");
  CHECK_REFUSED(usage_error, table({{"a", three}, {"a", three}}), "two columns", "'a'");
  CHECK_REFUSED(usage_error, table(texts{"a", "b"}, {three}), "2 names", "1 columns");
  CHECK_REFUSED(usage_error, one.assign({{"id", three.slice(0, 1)}}), "'id' has 1", "3");
  CHECK_REFUSED(name_error, one["size"], "no column 'size'", "'id', 'name'");
  CHECK_REFUSED(row_error, one.slice(2, 2), "the table has 3");
  CHECK_REFUSED(name_error, copse::sort(one, {"size"}), "'size'");
  CHECK_REFUSED(usage_error, copse::sort(one, {}), "no column to sort by");
  CHECK_REFUSED(usage_error, copse::sort(one, {"id"}, {order::ascending, order::descending}),
                "2 directions");
  CHECK_REFUSED(name_error, drop_duplicates(one, {"size"}), "'size'");
  CHECK_REFUSED(name_error, merge(one, one, {"id"}, {.right_on = {"key"}}), "right", "'key'");
  CHECK_REFUSED(type_error, merge(one, one, {"id"}, {.right_on = {"name"}}), "'id'", "int32");
  CHECK_REFUSED(usage_error, merge(one, one, {"id"}, {.suffixes = {"", ""}}), "'name'");
  CHECK_REFUSED(usage_error, merge(one, one, {"id"}, {.indicator = "id"}), "indicator", "'id'");
  CHECK_REFUSED(usage_error, merge(one, take(one, {0, 0}), {"id"}, {.right_unique = true}), "'id'",
                "right repeat");
  CHECK_REFUSED(type_error, merge_asof(one, one, "name"), "'name'");
}

TEST_CASE("a table sorts by each column in its own direction, with nulls last") {
  generator random(71);
  for (const std::size_t size : {0U, 1U, 60U, 300U, 300U, 300U, 300U, 300U}) {
    const plain_key columns = any_columns(any_types(4, random), size, random);
    const std::ptrdiff_t width = 1 + static_cast<std::ptrdiff_t>(random() % 4);
    const plain_key key(columns.begin(), columns.begin() + width);
    std::vector<order> wanted(key.size());
    std::ranges::generate(wanted, [&] { return static_cast<order>(random() % 2); });
    CAPTURE(described(columns), wanted);
    const row_list rows = plain_order(key, wanted);
    CHECK(argsort(test_device(), columns_in(key), wanted).to_vector() == rows);
    check_rows_of(copse::sort(table_from(columns), numbered_columns(key.size(), "c"), wanted),
                  columns, rows);
  }
}

TEST_CASE("drop_duplicates keeps the first or the last row of each key, however wide") {
  generator random(72);
  for (const std::size_t width : {1U, 1U, 2U, 3U, 7U, 20U}) {
    const plain_key pool = any_columns(any_types(width, random), 40, random);
    row_list drawn(width == 1 ? random() % 3 : 150);
    std::ranges::generate(drawn, [&] { return static_cast<row>(random() % 40); });
    const table whole = take(table_from(pool), drawn);
    for (const keep wanted : {keep::first, keep::last}) {
      CAPTURE(described(pool), wanted);
      std::map<cells, row> kept;
      for (row i = 0; i < drawn.size(); ++i) {
        const auto place = kept.emplace(keys_at(pool, drawn[i]), i).first;
        place->second = wanted == keep::last ? i : place->second;
      }
      row_list rows;
      std::ranges::transform(kept, std::back_inserter(rows), [](auto& one) { return one.second; });
      std::ranges::sort(rows);
      const table numbered = whole.assign({{"row", {test_device(), all_rows(drawn.size())}}});
      CHECK(drop_duplicates(numbered, whole.names(), wanted)["row"].values<row>().to_vector() ==
            rows);
      std::ranges::transform(rows, rows.begin(), [&](row at) { return drawn[at]; });
      check_rows_of(drop_duplicates(whole, {}, wanted), pool, rows);
    }
  }
}

TEST_CASE("a merge has the columns of the rows that nested loops pair") {
  generator random(73);
  for (const how kind : all_hows) {
    for (const bool by_right : {false, true}) {
      const std::vector<data_type> types = any_types(1 + random() % 2, random);
      const std::array keys{any_columns(types, random() % 25, random),
                            any_columns(types, random() % 25, random)};
      const std::array sizes{keys[0][0].plain.size(), keys[1][0].plain.size()};
      const std::array others{any_columns(any_types(2, random), sizes[0], random),
                              any_columns(any_types(2, random), sizes[1], random)};
      const bool nulls_equal = random() % 2 == 0;
      CAPTURE(kind, by_right, nulls_equal, described(keys[0]), described(keys[1]));
      const row_pairs pairs =
          nested_loops(sizes[by_right], sizes[!by_right], kind, [&](row first, row second) {
            const cells own = keys_at(keys[by_right], first);
            return own == keys_at(keys[!by_right], second) && (nulls_equal || !has_null(own));
          });
      const table merged = merge(table_from(keys[0], "k").assign(table_from(others[0])),
                                 table_from(keys[1], "k").assign(table_from(others[1])),
                                 numbered_columns(types.size(), "k"),
                                 {.how = kind, .by_right = by_right, .nulls_equal = nulls_equal});
      if (kind == how::semi || kind == how::anti) {
        CHECK(merged.names().back() == "c1");
        check_rows_of(merged, keys[by_right], pairs.left);
        check_rows_of(merged, others[by_right], pairs.left, types.size());
        continue;
      }
      const row_list& lefts = by_right ? pairs.right : pairs.left;
      const row_list& rights = by_right ? pairs.left : pairs.right;
      CHECK(texts(merged.names().end() - 4, merged.names().end()) ==
            texts{"c0_x", "c1_x", "c0_y", "c1_y"});
      check_rows_of(merged, others[0], lefts, types.size());
      check_rows_of(merged, others[1], rights, types.size() + 2);
      for (std::size_t i = 0; i < types.size(); ++i) {
        cells expected = keys_in(keys[0][i].plain, lefts);
        const cells fillers = keys_in(keys[1][i].plain, rights);
        for (std::size_t at = 0; at < lefts.size(); ++at) {
          expected[at] = lefts[at] == npos ? fillers[at] : expected[at];
        }
        CHECK((keys_in(merged.columns()[i]) == expected));
      }
    }
  }
}

TEST_CASE("a merge sorts, tells each row's sides, crosses, and keeps keys of two names") {
  const context& device = test_device();
  const table left({{"id", {device, {5, 1}}}});
  const table right({{"id", {device, {2.5, 1.0}}}, {"v", {device, {20, 10}}}});
  const table all =
      merge(left, right, {"id"}, {.how = how::outer, .sorted = true, .indicator = "from"});
  CHECK(all["id"].values<double>().to_vector() == std::vector{1.0, 2.5, 5.0});
  CHECK(integers_of(all["v"]) == std::vector{10, 20, -1});
  CHECK(texts_of(all["from"]) == texts{"both", "right_only", "left_only"});
  const table crossed = merge(left, right, {});
  CHECK(crossed.names() == texts{"id_x", "id_y", "v"});
  CHECK(integers_of(crossed["v"]) == std::vector{20, 10, 20, 10});
  CHECK(merge(left, right, {"id"}, {.right_on = {"v"}}).names() == crossed.names());
}

TEST_CASE("an outer merge keeps categories, and their order if both sides have one") {
  const context& device = test_device();
  const auto sizes = [&](const texts& categories, int code) {
    return table({{"size", column::from_codes({device, {code}}, {device, categories}, true)}});
  };
  const auto outer = [&](const table& right) {
    return merge(sizes({"small", "large"}, 1), right, {"size"},
                 {.how = how::outer, .sorted = true});
  };
  CHECK(texts_of(outer(sizes({"small", "large"}, 0))["size"]) == texts{"small", "large"});
  for (const table& other : {sizes({"large", "small"}, 1), sizes({"small", "tiny", "large"}, 0)}) {
    const column both = outer(other)["size"];
    CHECK((both.type().id() == type_id::category && !both.type().ordered()));
    CHECK(texts_of(both) == texts{"large", "small"});
  }
}

TEST_CASE("merge_asof gives each left row the columns of its match, or nulls") {
  const context& device = test_device();
  const table trades({{"time", {device, {5, 1, 9}}}, {"symbol", {device, {"A", "A", "B"}}}});
  const table quotes({{"time", {device, {2.0, 4.0, 6.0}}},
                      {"name", {device, {"A", "B", "A"}}},
                      {"bid", {device, {10, 20, 30}}}});
  merge_asof_options options{.by = {"symbol"}, .right_by = {"name"}};
  const table priced = merge_asof(trades, quotes, "time", options);
  CHECK(priced.names() == texts{"time", "symbol", "name", "bid"});
  CHECK(integers_of(priced["time"]) == std::vector{5, 1, 9});
  CHECK(integers_of(priced["bid"]) == std::vector{10, -1, 20});
  options.match = {.direction = direction::nearest, .tolerance = 2};
  CHECK(integers_of(merge_asof(trades, quotes, "time", options)["bid"]) == std::vector{30, 10, -1});
}

TEST_CASE("a table of every type is the same after a file, and gives the same bytes again") {
  generator random(74);
  const scratch_folder folder;
  for (const std::size_t size : {0U, 70U}) {
    plain_key columns;
    for (const std::vector<data_type>& family : type_families()) {
      std::ranges::copy(any_columns(family, size, random), std::back_inserter(columns));
    }
    table_from(columns).save(folder / "first");
    const table loaded = table::load(test_device(), folder / "first");
    CHECK(loaded.names() == numbered_columns(columns.size(), "c"));
    check_rows_of(loaded, columns, all_rows(size));
    loaded.save(folder / "second");
    CHECK((bytes_at(folder / "first") == bytes_at(folder / "second")));
  }
  table().save(folder / "empty");
  CHECK(table::load(test_device(), folder / "empty").names().empty());
}

TEST_CASE("a released file of a table loads, and is refused with any byte changed or missing") {
  const std::filesystem::path path = COPSE_TEST_DATA "/fixtures/v2_table.copse";
  const table loaded = table::load(test_device(), path);
  CHECK(loaded.names() == texts{"id", "size", "price"});
  CHECK(integers_of(loaded["id"]) == std::vector{7, -1, -3});
  CHECK(loaded["size"].type() == data_type::category(type_id::string, true));
  CHECK(texts_of(loaded["size"]) == texts{"large", "small", "null"});
  CHECK(loaded["price"].type() == data_type::decimal(15, 2));
  CHECK(integers_of(loaded["price"]) == std::vector{150, 225, 0});

  const scratch_folder folder;
  const std::string whole = bytes_at(path);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    CAPTURE(at);
    std::string changed = whole;
    changed[at] ^= 1;
    for (const std::string& bytes : {changed, whole.substr(0, at)}) {
      std::ofstream(folder / "file", std::ios::binary) << bytes;
      CHECK_REFUSED(file_error, table::load(test_device(), folder / "file"), "cannot load");
    }
  }
  CHECK_REFUSED(file_error, hash_table<float>::load(test_device(), path), "another container",
                "a table");
  CHECK_REFUSED(file_error, dictionary<float>::load(test_device(), path), "a table");
  CHECK_REFUSED(file_error, table::load(test_device(), path.parent_path() / "v2_u32_f64.copse"),
                "another container");
}

TEST_CASE("a file of a table whose checksums are right, but not its parts, is refused") {
  const scratch_folder folder;
  const auto reason_after =
      [&](const std::function<void(std::vector<detail::saved_column>&)>& edit) {
        detail::file_reader file(COPSE_TEST_DATA "/fixtures/v2_table.copse");
        detail::saved_columns content = detail::read_columns(file);
        edit(content.columns);
        detail::write_columns(folder / "file", content);
        return message_of<file_error>([&] { return table::load(test_device(), folder / "file"); });
      };
  // The names; id and its nulls; the codes of size, its categories, each with nulls; and price.
  const std::vector<std::function<void(std::vector<detail::saved_column>&)>> edits{
      [](auto& parts) { parts.pop_back(); },
      [](auto& parts) { parts.push_back(parts[2]); },
      [](auto& parts) { parts[0] = parts[1]; },
      [](auto& parts) { parts[1].elements.resize(8); },
      [](auto& parts) { parts[1].elements[1] = std::byte{1}; },
      [](auto& parts) { parts[1].note = "datetime64[s]"; },
      [](auto& parts) { parts[2].elements.resize(8); },
      [](auto& parts) { parts[3].elements[0] = std::byte{2}; },
      [](auto& parts) { parts[5].note = "category"; },
      [](auto& parts) { std::ranges::fill(parts[5].characters, std::byte{'x'}); },
      [](auto& parts) { parts[7].elements[7] = std::byte{1}; }};
  for (std::size_t i = 0; i < edits.size(); ++i) {
    CAPTURE(i);
    CHECK_THAT(reason_after(edits[i]), ContainsSubstring("damaged"));
  }
}

TEST_CASE("a table goes to Arrow and back, as a batch, a part of one, and a stream") {
  generator random(75);
  const context& device = test_device();
  const plain_key columns = any_columns({type_id::int16, type_id::boolean, type_id::float32,
                                         data_type::decimal(20, 2), type_id::bytes},
                                        50, random);
  const table whole = table_from(columns);
  ArrowSchema schema;
  ArrowArray batch;
  whole.to_arrow(&schema, &batch);
  CHECK((std::string(schema.format) == "+s" && std::string(schema.children[4]->name) == "c4"));
  batch.offset = 47;
  batch.length = 2;
  check_rows_of(table::from_arrow(device, &schema, &batch), columns, {47, 48});
  CHECK((schema.release == nullptr && batch.release == nullptr));

  ArrowArrayStream stream;
  whole.to_arrow(&stream);
  // A schema outlives its stream.
  REQUIRE(stream.get_schema(&stream, &schema) == 0);
  const table streamed = table::from_arrow(device, &stream);
  CHECK(streamed.names() == whole.names());
  check_rows_of(streamed, columns, all_rows(50));
  CHECK(std::string(schema.children[0]->name) == "c0");
  schema.release(&schema);

  const auto import_after = [&](const std::function<void()>& edit) {
    whole.to_arrow(&schema, &batch);
    edit();
    return table::from_arrow(device, &schema, &batch);
  };
  CHECK_REFUSED(usage_error, import_after([&] { batch.offset = 1; }), "'c0'", "lacks rows");
  CHECK_REFUSED(usage_error, import_after([&] { batch.n_children = 4; }), "other columns");
  CHECK_REFUSED(usage_error, import_after([&] { batch.null_count = 1; }), "is null");
  CHECK_REFUSED(usage_error, import_after([&] { schema.children[1]->name = "c0"; }), "'c0'");
  CHECK_REFUSED(type_error, import_after([&] { schema.children[2]->format = "+l"; }), "'c2'");
  CHECK_REFUSED(type_error, import_after([&] { schema.format = "i"; }), "record batches");
}

}  // namespace
}  // namespace copse::test::draws
