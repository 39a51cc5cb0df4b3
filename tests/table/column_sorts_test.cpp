#include "column/plain_columns.hpp"
#include "harness/catch.hpp"
#include "runtime/refusal.hpp"
#include "table/plain_order.hpp"

namespace copse::test::draws {
namespace {

void check_order(const plain_key& key) {
  for (const order wanted : {order::ascending, order::descending}) {
    CAPTURE(described(key), wanted);
    const row_list rows = plain_order(key, std::vector(key.size(), wanted));
    CHECK(argsort(test_device(), columns_in(key), wanted).to_vector() == rows);
    if (key.size() == 1) {
      const column values = sorted(test_device(), key[0].values, wanted);
      CHECK((values.on_device() && values.type() == key[0].values.type()));
      CHECK((keys_in(values) == keys_in(key[0].plain, rows)));
    }
  }
}

TEST_CASE("a column of any type sorts by its values, with nulls last in both directions") {
  generator random(42);
  for (const std::vector<data_type>& family : type_families()) {
    for (const data_type& type : family) {
      check_order({any_column(type, is_textual(type) ? few_samples(type) : awkward_samples(type),
                              std::array{0U, 1U, 90U, 300U, 300U}.at(random() % 5), random)});
    }
  }
}

TEST_CASE("a key of several columns sorts by each in turn, however they are packed") {
  generator random(43);
  using enum type_id;
  auto families = type_families();
  families.insert(families.end(), 3, {boolean, int8, uint8, int16, uint16, int32, float32});
  for (const std::size_t width : {2U, 2U, 2U, 3U, 3U, 3U, 3U, 4U, 4U, 5U, 6U, 9U, 16U, 16U}) {
    plain_key key;
    while (key.size() < width) {
      const data_type type = one_of(one_of(families, random), random);
      samples pool = few_samples(type);
      // The last columns of a wide key count only if the first ones tie.
      pool.resize(key.size() + 3 < width ? 2 : pool.size());
      key.push_back(any_column(type, pool, 400, random));
    }
    check_order(key);
  }
}

TEST_CASE("an ordered category sorts by its categories, and any other by its values") {
  const context& device = test_device();
  const column sizes(device, {"small", "medium", "large", "unused", "unused too", "nor this"});
  const column codes(device, {2, -1, 0, 1, 0});
  const column ordered = column::from_codes(codes, sizes, true);
  CHECK(argsort(device, ordered).to_vector() == row_list{2, 4, 3, 0, 1});
  CHECK(argsort(device, detail::to_host(ordered), order::descending).to_vector() ==
        row_list{0, 3, 2, 4, 1});
  CHECK(sorted(device, ordered).values<std::string>("").to_vector() ==
        texts{"small", "small", "medium", "large", ""});
  CHECK(argsort(device, column::from_codes(codes, sizes)).to_vector() == row_list{0, 3, 2, 4, 1});
}

TEST_CASE("a key to sort may mix columns with typed ones, and has from 1 to 16") {
  const context& device = test_device();
  const column flags(device, {true, false, true, true});
  const texts names{"b", "z", "a", "b"};
  const array<pair<int, float>> pairs(device, {{1, 2.F}, {0, 0.F}, {0, 0.F}, {1, -1.F}});
  CHECK(argsort(device, std::tie(flags, names, pairs)).to_vector() == row_list{1, 2, 3, 0});
  CHECK_REFUSED(usage_error, argsort(device, std::vector<column>()), "0 columns");
  CHECK_REFUSED(usage_error, argsort(device, std::vector(17, flags)), "17", "16");
  CHECK_REFUSED(usage_error, argsort(device, std::tuple(flags, flags.slice(0, 1))), "4", "1");
}

}  // namespace
}  // namespace copse::test::draws
