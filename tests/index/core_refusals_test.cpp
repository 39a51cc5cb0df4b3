// The untyped core refuses by itself what the typed faces do not compile.

#include <array>
#include <cstdint>
#include <vector>

#include <copse/copse.hpp>

#include "harness/catch.hpp"
#include "index/subject.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

template <class R>
detail::typed_column typed(const R& elements) {
  return detail::batch<detail::element_t<R>>(elements).get();
}

TEST_CASE("the core refuses a query or an edit that the container does not have") {
  const std::vector<row> keys{1, 2};
  std::vector<row> out(2);
  const std::array columns{typed(keys), typed(keys)};
  for (const index_kind kind : all_kinds) {
    INFO(name_of(kind));
    any_index index(test_device(), descriptor_of(kind), columns[0], {});
    const std::vector<query> offered = queries_of(kind);
    for (const query asked : queries_of(index_kind::sorted_index)) {
      if (std::ranges::count(offered, asked) == 0) {
        CHECK_REFUSED(usage_error, index.answer_one(asked, keys.data()), "cannot answer");
        CHECK_REFUSED(usage_error, index.answer(asked, columns, detail::output_of<row>(out)),
                      "cannot answer");
      }
    }
    if (kind == index_kind::hash_table) {
      CHECK_REFUSED(usage_error, index.range(columns[0], columns[1]), "hash_table", "in order");
    }
    if (keeps_equal_keys(kind)) {
      CHECK_REFUSED(usage_error, index.apply_one(edit::erase, keys.data(), 0), "cannot be edited");
      CHECK_REFUSED(usage_error, index.apply(edit::erase, typed(std::vector<row>()), {}),
                    "cannot be edited");
      CHECK_REFUSED(usage_error, index.reserve(9), "cannot be edited");
    }
  }
}

TEST_CASE("the core refuses columns of another type, number or place") {
  constexpr key_type narrow = detail::key_type_of<row>();
  const context& device = test_device();
  const std::vector<row> keys{1, 2};
  const std::vector<std::int64_t> longs{1, 2};
  const std::vector<std::int8_t> bytes{1, 2};
  const array<row> on_device(device, keys);
  std::vector<row> out(2);
  array<row> device_out(device, 2);
  const auto& tree = detail::btree_descriptor;
  any_index index(device, tree, typed(keys), {});
  const auto find = [&](std::vector<detail::typed_column> columns,
                        const detail::typed_output& into) {
    index.answer(query::find, columns, into);
  };
  const auto host_out = detail::output_of<row>(out);

  CHECK_REFUSED(usage_error, any_index(device, tree, typed(bytes), {}), "i8");
  CHECK_REFUSED(usage_error, any_index(device, tree, typed(keys), typed(longs)), "rows", "i64");
  CHECK_REFUSED(usage_error, find({typed(longs)}, host_out), "i64", "u32");
  CHECK_REFUSED(usage_error, find({}, host_out), "takes 1");
  CHECK_REFUSED(usage_error, find({typed(on_device)}, host_out), "both");
  CHECK_REFUSED(usage_error, find({typed(keys)}, detail::output_of<row>(device_out)), "both");
  CHECK_REFUSED(usage_error, find({{{nullptr, nullptr, 2}, narrow}}, host_out), "no memory");
  CHECK_REFUSED(usage_error, index.answer(query::contains, std::array{typed(keys)}, host_out),
                "u8");
  CHECK_REFUSED(usage_error, index.apply(edit::insert, typed(longs), typed(keys)), "i64");

  detail::any_dictionary seen(device, std::array{narrow});
  CHECK_REFUSED(usage_error, detail::any_dictionary(device, {}), "0 columns");
  CHECK_REFUSED(usage_error, detail::any_dictionary(device, std::array{typed(bytes).type}), "i8");
  CHECK_REFUSED(usage_error, seen.insert(std::array{typed(longs)}, host_out), "column 0", "i64");
  CHECK_REFUSED(usage_error, seen.find(std::array{typed(keys), typed(keys)}, host_out),
                "2 columns");
  CHECK_REFUSED(usage_error, seen.keys(1), "column 1");
  CHECK_REFUSED(usage_error, detail::flagged_rows(device, typed(std::vector<float>(1))),
                "integers");

  detail::packed_text text(std::vector<std::string>{"ab", "c"});
  CHECK_REFUSED(usage_error,
                detail::reduce_column(device, text.get(), detail::operation::sum, out.data()),
                "string");
  text.offsets[1] = 4;
  CHECK_REFUSED(usage_error, detail::sort_strings(device, text.get(), order::ascending),
                "offset 1");
}

}  // namespace
}  // namespace copse::test
