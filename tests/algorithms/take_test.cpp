#include "algorithms/take.hpp"

#include "harness/launch_count.hpp"
#include "interop/arrow_import.hpp"
#include "interop/samples.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::samples {
namespace {

using detail::take_rows;
using wanted_rows = std::vector<std::int64_t>;

/// As numbers of that type, with these nulls.
template <class T>
column rows_as(const wanted_rows& rows, std::vector<std::uint8_t> nulls = {}) {
  const auto memory = std::make_shared<std::pair<std::vector<T>, std::vector<std::uint8_t>>>(
      std::vector<T>(rows.begin(), rows.end()), std::move(nulls));
  return detail::make_host_column(
      test_device(), data_type::of<T>(),
      {detail::element_form::numbers, detail::key_type_of<T>(), sizeof(T), true},
      {{.size = rows.size(),
        .elements = reinterpret_cast<const std::byte*>(memory->first.data()),
        .stride = sizeof(T),
        .nulls = memory->second.empty() ? nullptr : memory->second.data(),
        .owner = memory}});
}

column take_one(const column& values, const column& rows) {
  return take_rows({&values, 1}, rows).at(0);
}

cells plain_take(const cells& values, const wanted_rows& rows) {
  cells taken;
  for (const std::int64_t one : rows) {
    taken.push_back(one == -1 ? cell() : values.at(static_cast<std::size_t>(one)));
  }
  return taken;
}

wanted_rows any_rows(std::size_t count, std::size_t size, bool with_gaps, generator& random) {
  wanted_rows rows(count);
  std::ranges::generate(rows, [&] {
    return size == 0 || (with_gaps && random() % 4 == 0)
               ? -1
               : static_cast<std::int64_t>(random() % size);
  });
  return rows;
}

/// Takes from all of them in one call.
void check_take(const std::vector<sample>& given, const wanted_rows& rows) {
  std::vector<column> columns;
  columns.reserve(given.size());
  for (const sample& one : given) {
    columns.push_back(one.values);
  }
  const std::vector<column> taken = take_rows(columns, rows_as<row>(rows));
  REQUIRE(taken.size() == given.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    CAPTURE(i, columns[i].type().name());
    const cells expected = plain_take(given[i].content, rows);
    CHECK(taken[i].type() == columns[i].type());
    CHECK(taken[i].on_device() == columns[i].on_device());
    CHECK(difference(cells_of(taken[i]), expected).empty());
    CHECK(std::cmp_equal(taken[i].null_count(), std::ranges::count(expected, cell())));
  }
}

const detail::host_data& host_of(const column& values) { return *detail::state_of(values).host; }

TEST_CASE("take fetches from every Arrow format, and keeps it") {
  const auto sizes =
      GENERATE(values<std::vector<std::size_t>>({{}, {200}, {0, 150, 1, 1, 1, 2, 1, 0, 9, 300}}));
  const bool with_nulls = GENERATE(false, true);
  const bool with_gaps = GENERATE(false, true);
  CAPTURE(sizes, with_nulls, with_gaps);
  generator random(sizes.size());
  std::deque<producer> sources = all_producers(random);
  std::vector<sample> given;
  for (producer& source : sources) {
    for (const std::size_t size : sizes) {
      source.add(size, with_nulls && size != 9);
    }
    // Every other one is a slice.
    const std::size_t skipped = sizes.empty() ? 0 : given.size() / 2 % 2 * 13;
    given.push_back(
        {source.imported().slice(skipped, source.content.size() - skipped),
         {source.content.begin() + static_cast<std::ptrdiff_t>(skipped), source.content.end()}});
  }
  const wanted_rows rows = any_rows(301, given.back().content.size(), with_gaps, random);
  check_take(given, rows);
  check_take(given, {});
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::string text = sources[i].schema.format;
    CAPTURE(i, text);
    const column taken = take_one(given[i].values, rows_as<row>(rows));
    const exported back(taken);
    CHECK(difference(back.content(), plain_take(given[i].content, rows)).empty());
    if (sources[i].schema.dictionary == nullptr || sizes.size() <= 1) {
      CHECK(back.format() == text);
    }
    if (text != "n") {
      CHECK(back.array.buffers[1] == host_of(taken).chunks().at(0).elements);
    }
  }
}

TEST_CASE("take fetches from NumPy's layouts, and writes sentinels in place of a mask") {
  const bool masked = GENERATE(false, true);
  const bool with_gaps = GENERATE(false, true);
  generator random(1);
  const std::vector<sample> given = strided_samples(200, masked, random);
  const wanted_rows rows = any_rows(301, 200, with_gaps, random);
  check_take(given, rows);
  for (const sample& one : given) {
    const detail::host_layout& layout = host_of(one.values).layout();
    const column taken = take_one(one.values, rows_as<row>(rows));
    const detail::host_chunk& chunk = host_of(taken).chunks().at(0);
    CHECK(host_of(taken).layout().form == layout.form);
    CHECK(std::cmp_equal(chunk.stride, layout.width));
    CHECK((chunk.nulls != nullptr) == (masked || (with_gaps && !layout.sentinels)));
  }
}

TEST_CASE("take fetches from columns on the device, beside those on the host") {
  const std::size_t size = GENERATE(0U, 200U);
  const bool with_nulls = GENERATE(false, true);
  generator random(2);
  std::deque<producer> sources;
  std::vector<sample> given;
  for (const std::string text : {"n", "b", "s", "g", "d:38,10", "vu", "w:5"}) {
    producer& source = sources.emplace_back(random, text, text == "g" ? "c" : "");
    source.add(size, with_nulls);
    const column values = source.imported();
    given.push_back({values.to_device(), source.content});
    given.push_back({values, source.content});
  }
  for (const bool with_gaps : {false, true}) {
    const wanted_rows rows = any_rows(301, size, with_gaps, random);
    check_take(given, rows);
    for (const sample& one : given) {
      const exported back(take_one(one.values, rows_as<row>(rows).to_device()));
      CHECK(difference(back.content(), plain_take(one.content, rows)).empty());
    }
  }
  check_take(given, {});
}

TEST_CASE("take fetches many rising or scattered rows from many chunks") {
  generator random(3);
  std::deque<producer> sources;
  std::vector<sample> given;
  for (const std::string text : {"b", "d:9,2,256", "U", "vu", "i", "s", "w:70"}) {
    producer& source = sources.emplace_back(random, text, text == "i" ? "S" : "");
    for (std::size_t chunk = 0; chunk < 41; ++chunk) {
      source.add(chunk == 20 ? 66'000 : 100, text != "s" && chunk % 2 == 0);
    }
    given.push_back({source.imported(), source.content});
  }
  // So many that the sources are interleaved, and the results are written past the cache.
  wanted_rows rows = any_rows(140'003, 70'000, false, random);
  std::sort(rows.begin(), rows.begin() + 60'000);
  std::fill_n(rows.begin() + 100'000, 5000, -1);
  check_take(given, rows);
}

/// In two chunks with offsets. A seventh of them are null, and have bytes all the same.
template <class Offset>
sample strings_between(std::size_t shortest, std::size_t longest, std::size_t size,
                       generator& random) {
  struct memory {
    std::vector<char> characters{'x'};
    std::vector<Offset> offsets{1};
    std::vector<std::uint8_t> nulls;
  };
  const auto own = std::make_shared<memory>();
  cells content;
  for (std::size_t i = 0; i < size; ++i) {
    const std::string text = noise(shortest + random() % (longest - shortest + 1), random);
    own->characters.insert(own->characters.end(), text.begin(), text.end());
    own->offsets.push_back(static_cast<Offset>(own->characters.size()));
    own->nulls.push_back(i % 7 == 3 ? 1 : 0);
    content.push_back(i % 7 == 3 ? cell() : text);
  }
  own->characters.shrink_to_fit();
  const auto chunk = [&](std::size_t first, std::size_t end) {
    return detail::host_chunk{.size = end - first,
                              .elements = reinterpret_cast<const std::byte*>(&own->offsets[first]),
                              .stride = sizeof(Offset),
                              .nulls = &own->nulls[first],
                              .characters = {std::as_bytes(std::span(own->characters))},
                              .owner = own};
  };
  return {detail::make_host_column(
              test_device(), type_id::bytes,
              {detail::element_form::offsets, detail::key_type_of<Offset>(), sizeof(Offset), true},
              {chunk(0, size / 3), chunk(size / 3, size)}),
          content};
}

TEST_CASE("take fetches strings that are short, or all of one length") {
  generator random(5);
  std::vector<sample> given;
  for (const std::size_t length : {0U, 1U, 3U, 7U, 12U, 16U, 31U, 64U, 65U}) {
    given.push_back(strings_between<std::int32_t>(length, length, 300, random));
  }
  given.push_back(strings_between<std::int32_t>(0, 15, 300, random));
  given.push_back(strings_between<std::int64_t>(15, 16, 300, random));
  for (const std::size_t count : {100U, 5000U}) {
    check_take(given, any_rows(count, 300, count == 100, random));
    check_take(given, any_rows(count, 90, count != 100, random));
  }
  // These are interleaved.
  check_take({strings_between<std::int64_t>(0, 15, 40'000, random),
              strings_between<std::int64_t>(9, 9, 40'000, random)},
             any_rows(80'000, 40'000, true, random));
}

TEMPLATE_TEST_CASE("rows of any integer type are checked, wherever they lie", "", std::int8_t,
                   std::uint16_t, std::int32_t, row, std::int64_t, std::uint64_t) {
  const bool rows_moved = GENERATE(false, true);
  const bool values_moved = GENERATE(false, true);
  const auto take = [&](const wanted_rows& from, const wanted_rows& rows,
                        std::vector<std::uint8_t> nulls = {}) {
    const column values = rows_as<std::int32_t>(from);
    const column wanted = rows_as<TestType>(rows, std::move(nulls));
    return take_one(values_moved ? values.to_device() : values,
                    rows_moved ? wanted.to_device() : wanted);
  };
  const cell seven = bytes_from(wide{7});
  const cell nine = bytes_from(wide{9});
  const column whole = take({7, 8, 9}, {2, 0});
  CHECK(!detail::may_have_nulls(whole));
  CHECK(cells_of(whole) == cells{nine, seven});
  CHECK(cells_of(take({7, 8, 9}, {2, 100, 0}, {0, 1, 0})) == cells{nine, {}, seven});
  CHECK(cells_of(take({}, {0}, {1})) == cells(1));
  CHECK(take({}, {}).empty());
  CHECK_REFUSED(row_error, take({7, 8, 9}, {0, 3}), "row 3 ", "has 3");
  CHECK_REFUSED(row_error, take({7, 8, 9}, {0, 3}, {1, 0}), "row 3 ");
  CHECK_REFUSED(row_error, take({7, 8, 9}, {-2}), "has 3");
  CHECK_REFUSED(row_error, take({}, {0}), "row 0 ");
  CHECK_REFUSED(row_error, take({}, {0, 0}, {1, 0}), "row 0 ");
  if (std::is_signed_v<TestType> || std::same_as<TestType, row>) {
    CHECK(cells_of(take({7, 8, 9}, {-1, 2})) == cells{{}, nine});
  } else {
    CHECK_REFUSED(row_error, take({7, 8, 9}, {-1}), "has 3");
  }
  if (sizeof(TestType) == 8) {
    CHECK_REFUSED(row_error, take({7, 8, 9}, {1LL << 32}), "row 4294967296 ");
    CHECK_REFUSED(row_error, take({7, 8, 9}, {npos}), "row 4294967295 ");
  }
}

TEST_CASE("the host fetches by millions of rows from the device, once they are checked") {
  generator random(6);
  const std::vector<sample> given{strings_between<std::int64_t>(0, 9, 70'000, random),
                                  strings_between<std::int32_t>(2, 2, 70'000, random)};
  wanted_rows rows = any_rows(4'300'001, 70'000, true, random);
  const std::vector<column> taken = take_rows(std::array{given[0].values, given[1].values},
                                              rows_as<std::int64_t>(rows).to_device());
  for (std::size_t first = 0; first < rows.size(); first += 70'001) {
    const std::size_t count = std::min<std::size_t>(rows.size() - first, 3000);
    const std::span part = std::span(rows).subspan(rows.size() - first - count, count);
    for (std::size_t i = 0; i < given.size(); ++i) {
      CHECK(difference(cells_of(taken[i].slice(rows.size() - first - count, count)),
                       plain_take(given[i].content, {part.begin(), part.end()}))
                .empty());
    }
  }
  rows[5] = 70'000;
  CHECK_REFUSED(row_error, take_one(given[0].values, rows_as<std::int64_t>(rows).to_device()),
                "row 70000 ");
}

TEST_CASE("take refuses rows that are not integers, or that the shortest column lacks") {
  const std::vector columns{rows_as<row>({1, 2, 3}), rows_as<row>({1, 2})};
  CHECK_REFUSED(type_error, take_rows(columns, rows_as<float>({1})), "float32");
  CHECK_REFUSED(row_error, take_rows(columns, rows_as<row>({2})), "has 2");
  CHECK(take_rows(columns, rows_as<double>({})).at(1).empty());
  CHECK(cells_of(take_one(columns[0], detail::only_nulls(test_device(), {}, 2))) == cells(2));
  CHECK(take_rows({}, columns[0]).empty());
}

TEST_CASE(
    "rows of 32 bits on the device are not narrowed, and a host's column is not gathered there") {
  const column values = rows_as<row>({1, 2, 3});
  const launch_count narrowings("narrow_rows");
  const launch_count gathers("gather");
  take_one(values, rows_as<std::int64_t>({2, -1}).to_device());
  CHECK(gathers() == 0);
  take_one(values.to_device(), rows_as<row>({2, -1}).to_device());
  CHECK(gathers() == 1);
  CHECK(narrowings() == 0);
}

TEST_CASE("a malformed view stays malformed when it is taken from one of several chunks") {
  generator random(4);
  producer source(random, "vu");
  const ArrowArray& first = source.add(1, false);
  source.add(100, false);
  const std::array view{13, 0, 4, 0};
  std::memcpy(static_cast<char*>(const_cast<void*>(first.buffers[1])) + 16 * first.offset,
              view.data(), sizeof(view));
  ArrowArrayStream stream = source.stream();
  const column taken = take_one(detail::import_arrow(test_device(), &stream), rows_as<row>({5, 0}));
  CHECK_REFUSED(usage_error, taken.to_device(), "row 1 has a view");
}

/// One string of so many bytes, with offsets of 32 bits.
column one_long_string(std::int32_t bytes) {
  const auto memory =
      std::make_shared<std::pair<std::array<std::int32_t, 2>, std::vector<std::byte>>>(
          std::array{0, bytes}, std::vector(static_cast<std::size_t>(bytes), std::byte{'x'}));
  return detail::make_host_column(
      test_device(), type_id::string, {detail::element_form::offsets, {detail::scalar::i32}, 4},
      {{.size = 1,
        .elements = reinterpret_cast<const std::byte*>(memory->first.data()),
        .stride = 4,
        .characters = {memory->second},
        .owner = memory}});
}

TEST_CASE("take refuses strings that the host cannot hold") {
  CHECK_REFUSED(out_of_memory,
                take_one(one_long_string(10'000'000), rows_as<row>(wanted_rows(1'000'000))),
                "the result needs 10000.0 GB");
}

TEST_CASE("take widens offsets when the strings pass 2 GiB", "[.][large]") {
  const exported back(take_one(one_long_string(1 << 19), rows_as<row>(wanted_rows(4097))));
  CHECK(back.format() == "U");
  CHECK(element_at<std::int64_t>(back.array.buffers[1], 4096) == 1LL << 31);
  CHECK(element_at<std::int64_t>(back.array.buffers[1], 4097) == 4097LL << 19);
  CHECK(element_at<char>(back.array.buffers[2], (4097ULL << 19) - 1) == 'x');
}

}  // namespace
}  // namespace copse::test::samples
