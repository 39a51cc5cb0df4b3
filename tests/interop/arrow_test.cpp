#include <map>
#include <thread>

#include "interop/arrow_import.hpp"
#include "interop/samples.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::samples {
namespace {

/// On the host and from the device, by the library's parts and through Arrow.
void check_every_way(const column& values, const cells& expected) {
  CHECK(values.size() == expected.size());
  CHECK(difference(exported(values).content(), expected).empty());
  CHECK(difference(cells_of(values), expected).empty());
  CHECK(std::cmp_equal(values.null_count(), std::ranges::count(expected, cell())));
  const column moved = values.to_device();
  CHECK(difference(cells_of(moved), expected).empty());
  exported back(moved);
  CHECK(difference(back.content(), expected).empty());
  const data_type type = column::from_arrow(test_device(), &back.schema, &back.array).type();
  CHECK(type == (values.type() == type_id::padded_bytes ? type_id::bytes : values.type()));
}

void check_with_a_slice(const column& values, const cells& expected, generator& random) {
  check_every_way(values, expected);
  const std::size_t first = random() % (values.size() + 1);
  const std::size_t count = random() % (values.size() - first + 1);
  CAPTURE(first, count);
  const std::span part = std::span(expected).subspan(first, count);
  const cells sliced(part.begin(), part.end());
  CHECK(difference(exported(values.slice(first, count)).content(), sliced).empty());
  CHECK(difference(cells_of(values.slice(first, count).to_device()), sliced).empty());
  CHECK(difference(cells_of(values.to_device().slice(first, count)), sliced).empty());
}

column time_column(const data_type& type, const std::vector<std::int64_t>& times) {
  return detail::make_host_column(
      test_device(), type, {detail::element_form::numbers, {detail::scalar::i64}, 8, true, true},
      {{.size = times.size(),
        .elements = reinterpret_cast<const std::byte*>(times.data()),
        .stride = 8}});
}

std::string extension(const std::string& name, const std::string& details) {
  std::string metadata = bytes_from(3);
  for (const std::string& text : std::vector<std::string>{
           "ARROW:extension:metadata", details, "other", "key", "ARROW:extension:name", name}) {
    metadata += bytes_from(static_cast<std::int32_t>(text.size())) + text;
  }
  return metadata;
}

/// Overwrites part of the array's fifth row, or of a later one.
template <class T>
void overwrite(ArrowArray& array, std::size_t width, std::size_t skipped, T value) {
  char* const elements = static_cast<char*>(const_cast<void*>(array.buffers[1]));
  std::memcpy(elements + static_cast<std::size_t>(array.offset + 4) * width + skipped, &value,
              sizeof(value));
}

TEST_CASE("every Arrow format keeps its values through the host, the device and an export") {
  const auto sizes =
      GENERATE(values<std::vector<std::size_t>>({{}, {0}, {1}, {300}, {0, 70, 0, 1, 513, 9, 0}}));
  const bool with_nulls = GENERATE(false, true);
  generator random(sizes.size() + (with_nulls ? 100 : 0));
  for (producer& source : all_producers(random)) {
    const std::string categories = source.schema.dictionary ? source.dictionary_schema.format : "";
    CAPTURE(source.schema.format, categories, sizes, with_nulls);
    for (const std::size_t size : sizes) {
      source.add(size, with_nulls && size != 9);
    }
    check_with_a_slice(source.imported(), source.content, random);
    CHECK(source.releases == sizes.size() + 2);
  }
}

TEST_CASE("NumPy's layouts keep their values through the host, the device and an export") {
  const std::size_t size = GENERATE(0U, 1U, 700U);
  generator random(size);
  for (const auto& [values, content] : strided_samples(size, GENERATE(false, true), random)) {
    CAPTURE(values.type().name(), size);
    check_with_a_slice(values, content, random);
  }
}

TEST_CASE("long columns keep their values across threads' shares and pieces of an upload") {
  const scoped_tuning tuned;
  tuned->staging_bytes = std::size_t{192} << 10;
  generator random(3);
  for (const std::string text : {"b", "tdD", "d:38,10,256", "u", "vz", "w:5"}) {
    CAPTURE(text);
    producer source(random, text);
    source.add(50'001, true);
    source.add(3, false);
    // So many strings cross the bus with narrow offsets, or with none.
    source.add(text == "u" || text == "w:5" ? 220'000 : 20'000, true);
    check_every_way(source.imported(), source.content);
  }
  const auto [values, content] = strided_sample(
      type_id::string, {detail::element_form::padded_utf32, {}, 20}, 40'000, -1, 0, true, random);
  check_every_way(values, content);
}

TEST_CASE("many strings keep their bounds if all have one length, or all but two") {
  static constexpr std::size_t size = 270'000;
  // The two have as many bytes in all as any others.
  const std::size_t odd = GENERATE(as<std::size_t>(), size, 0U, size - 2);
  generator random(4);
  const std::string characters = noise(3 * size, random);
  std::vector<std::int32_t> offsets(size + 1);
  cells expected;
  for (std::size_t i = 0; i < size; ++i) {
    offsets[i + 1] = static_cast<std::int32_t>(3 * i + (i == odd ? 2 : 3));
    expected.emplace_back(
        std::string(characters.begin() + offsets[i], characters.begin() + offsets[i + 1]));
  }
  const column values = detail::make_host_column(
      test_device(), type_id::bytes, {detail::element_form::offsets, {detail::scalar::i32}, 4},
      {{.size = size,
        .elements = reinterpret_cast<const std::byte*>(offsets.data()),
        .stride = 4,
        .characters = {std::as_bytes(std::span(characters))}}});
  CHECK(difference(cells_of(values.to_device()), expected).empty());
  expected.erase(expected.begin());
  CHECK(difference(cells_of(values.slice(1, size - 1).to_device()), expected).empty());
}

TEST_CASE(
    "views that share their strings reach the device, from chunks with the same or other buffers") {
  generator random(5);
  const std::array<std::string, 3> buffers{noise(500'001, random), "", noise(600'003, random)};
  std::vector<detail::string_view_16> views;
  std::vector<std::uint8_t> nulls;
  cells expected;
  constexpr std::size_t chunk_rows = 90'000;
  for (std::size_t i = 0; i < 3 * chunk_rows; ++i) {
    const auto draw = [&](std::uint32_t end) { return static_cast<std::uint32_t>(random() % end); };
    detail::string_view_16 view{draw(40), 0, 2 * draw(2), draw(499'000)};
    // The second chunk lists its buffers the other way round.
    const std::string text = buffers.at(i / chunk_rows == 1 ? 2 - view.buffer : view.buffer)
                                 .substr(view.offset, view.length);
    text.copy(reinterpret_cast<char*>(&view) + 4, text.size() > 12 ? 4 : 12);
    nulls.push_back(i % 9 == 0 ? 1 : 0);
    views.push_back(i % 9 == 0 ? detail::string_view_16{~0U, 0, ~0U, ~0U} : view);
    expected.push_back(i % 9 == 0 ? cell() : text);
  }
  std::vector<detail::host_chunk> chunks;
  for (std::size_t first = 0; first < views.size(); first += chunk_rows) {
    detail::host_chunk& chunk = chunks.emplace_back(detail::host_chunk{
        chunk_rows, reinterpret_cast<const std::byte*>(&views[first]), 16, &nulls[first]});
    for (std::size_t i = 0; i < 3; ++i) {
      chunk.characters.push_back(
          std::as_bytes(std::span(buffers.at(first == chunk_rows ? 2 - i : i))));
    }
  }
  const column values = detail::make_host_column(
      test_device(), type_id::bytes, {detail::element_form::views, {}, 16, true}, chunks);
  expected.erase(expected.begin());
  CHECK(difference(cells_of(values.slice(1, views.size() - 1).to_device()), expected).empty());
}

TEST_CASE("short views reach the device whole, also if one that no sample sees is longer") {
  const scoped_tuning tuned;
  tuned->search_host_memory = false;
  tuned->narrowed_min_rows = 0;
  tuned->staging_bytes = 4000;
  const std::uint32_t longest = GENERATE(0U, 3U, 7U, 12U);
  const bool has_stray = GENERATE(false, true);
  CAPTURE(longest, has_stray);
  generator random(longest);
  const std::string buffer = noise(13, random);
  constexpr std::size_t size = 20'001;
  std::vector<detail::string_view_16> views;
  std::vector<std::uint8_t> nulls;
  cells expected;
  for (std::size_t i = 0; i < size; ++i) {
    const auto length =
        static_cast<std::uint32_t>(has_stray && i == 10 ? longest + 1 : random() % (longest + 1));
    detail::string_view_16 view{length, 0, 0, 0};
    const std::string text = length > 12 ? buffer : noise(length, random);
    text.copy(reinterpret_cast<char*>(&view) + 4, length > 12 ? 4 : 12);
    nulls.push_back(i % 9 == 0 ? 1 : 0);
    views.push_back(i % 9 == 0 ? detail::string_view_16{~0U, 0, ~0U, ~0U} : view);
    expected.push_back(i % 9 == 0 ? cell() : text);
  }
  const auto chunk = [&](std::size_t first, std::size_t count) {
    return detail::host_chunk{count, reinterpret_cast<const std::byte*>(&views[first]),
                              16,    &nulls[first],
                              0,     {std::as_bytes(std::span(buffer))}};
  };
  const column values = detail::make_host_column(test_device(), type_id::bytes,
                                                 {detail::element_form::views, {}, 16, true},
                                                 {chunk(0, 777), chunk(777, size - 777)});
  CHECK(difference(cells_of(values.to_device()), expected).empty());
  // The host now reads them by what that pass has measured.
  expected.erase(expected.begin(), expected.begin() + 300);
  CHECK(difference(cells_of(values.slice(300, size - 300)), expected).empty());
  CHECK(difference(cells_of(values.slice(300, size - 300).to_device()), expected).empty());
}

TEMPLATE_TEST_CASE("integers of a small range reach the device whole, with any outliers", "",
                   std::int32_t, std::uint32_t, std::int64_t, std::uint64_t) {
  const scoped_tuning tuned;
  tuned->search_host_memory = false;
  tuned->narrowed_min_rows = 0;
  tuned->staging_bytes = 4000;
  using limits = std::numeric_limits<TestType>;
  generator random(6);
  for (const std::uint32_t range : {1U, 200U, 50'000U, 2'000'000'000U}) {
    for (const TestType least :
         {limits::min(), TestType{5},
          static_cast<TestType>(limits::max() - static_cast<TestType>(range))}) {
      std::vector<TestType> numbers(20'001);
      std::ranges::generate(numbers,
                            [&] { return least + static_cast<TestType>(random() % range); });
      numbers[10] = limits::min();
      numbers[11] = limits::max();
      const column on_host = detail::to_host(column(test_device(), numbers));
      CHECK(on_host.to_device().values<TestType>().to_vector() == numbers);
    }
  }
  // The sample takes rows 0, 3, 4, 7 and so on, and so misses more outliers than have room.
  std::vector<TestType> numbers(2048);
  for (std::size_t i = 5; i < 2040; i += 4) {
    numbers[i] = limits::max() / 2;
  }
  const column on_host = detail::to_host(column(test_device(), numbers));
  CHECK(on_host.to_device().values<TestType>().to_vector() == numbers);
}

TEST_CASE("one Arrow array comes back in its own format and memory, and so does a slice of it") {
  generator random(4);
  for (producer& source : all_producers(random)) {
    const std::string text = source.schema.format;
    CAPTURE(text);
    ArrowArray& given = source.add(100, true);
    const exported back(column::from_arrow(test_device(), &source.schema, &given).slice(11, 80));
    CHECK(given.release == nullptr);
    CHECK(source.releases == 1);
    CHECK(back.format() == text);
    CHECK(back.array.null_count >= 0);
    REQUIRE(back.array.n_buffers == given.n_buffers);
    const auto width = static_cast<std::int64_t>(format_named(text).width);
    if (width != 0) {
      CHECK(static_cast<const char*>(back.array.buffers[1]) + back.array.offset * width ==
            static_cast<const char*>(given.buffers[1]) + (given.offset + 11) * width);
    }
    if (given.dictionary != nullptr) {
      CHECK(std::string(back.schema.dictionary->format) == source.dictionary_schema.format);
    }
  }
}

TEST_CASE("an export outlives its context, and its dictionary can be moved out of it") {
  generator random(5);
  producer source(random, "u", "s");
  ArrowArray& given = source.add(50, true);
  const cells categories = arrow_cells(source.dictionary_schema, *given.dictionary);
  source.schema.flags |= ARROW_FLAG_DICTIONARY_ORDERED;
  exported back(
      column::from_arrow(context(test_device().device()), &source.schema, &given).to_device());
  CHECK(source.releases == 2);
  CHECK((back.schema.flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0);
  CHECK(difference(back.content(), source.content).empty());

  ArrowArray moved = *back.array.dictionary;
  back.array.dictionary->release = nullptr;
  std::thread(back.array.release, &back.array).join();
  CHECK(back.array.release == nullptr);
  CHECK(difference(arrow_cells(*back.schema.dictionary, moved), categories).empty());
  moved.release(&moved);
}

TEST_CASE("a dictionary that chunks share is among the categories once") {
  generator random(6);
  producer source(random, GENERATE("u", "vu", "b"), "c");
  std::map<const void*, std::int64_t> lengths;
  for (int chunk = 0; chunk < 20; ++chunk) {
    const ArrowArray& dictionary = *source.add(5, false).dictionary;
    lengths[dictionary.buffers] = dictionary.length;
  }
  std::int64_t total = 0;
  for (const auto& entry : lengths) {
    total += entry.second;
  }
  CHECK(lengths.size() < 20);
  CHECK(std::cmp_equal(source.imported().categories().size(), total));
}

TEST_CASE("a copy of the dictionary before is not among the categories again") {
  const std::string text = GENERATE("u", "vu", "l");
  const bool differs = GENERATE(false, true);
  generator random(14);
  generator again = random;
  producer source(random, text, "c");
  producer twin(again, text, "c");
  const std::int64_t length = source.add(50, false).dictionary->length;
  const ArrowArray& dictionary = *source.arrays.emplace_back(twin.add(50, false)).dictionary;
  if (differs) {
    const std::size_t at = text == "l" ? 8 * static_cast<std::size_t>(dictionary.offset) : 2;
    ++static_cast<char*>(const_cast<void*>(dictionary.buffers[text == "l" ? 1 : 2]))[at];
  }
  const cells more = arrow_cells(twin.schema, twin.arrays[0]);
  source.content.insert(source.content.end(), more.begin(), more.end());
  const column values = source.imported();
  CHECK(std::cmp_equal(values.categories().size(), differs ? 2 * length : length));
  CHECK(difference(cells_of(values), source.content).empty());
}

TEST_CASE("empty arrays need no buffers, and nulls may have one") {
  generator random(7);
  for (producer& source : all_producers(random)) {
    ArrowArray& given = source.add(0, false);
    std::array<const void*, 6> none{};
    given.buffers = none.data();
    given.n_buffers = std::max<std::int64_t>(given.n_buffers, 1);
    CHECK(source.imported().empty());
  }
}

TEST_CASE("an extension type is its storage, but one over int64 keeps its name and metadata") {
  generator random(8);
  const auto type_of = [&](const std::string& storage, const std::string& details) {
    producer source(random, storage);
    const std::string metadata = extension("pandas.period", details);
    source.schema.metadata = metadata.data();
    source.add(20, true);
    const column values = source.imported();
    check_every_way(values, source.content);
    return values.type();
  };
  CHECK(type_of("w:16", "") == data_type::fixed_bytes(16));
  CHECK(type_of("l", "") == data_type::tagged("pandas.period"));
  CHECK(type_of("l", R"({"freq": "D", "n": 1})") ==
        data_type::tagged(R"(pandas.period, {"freq": "D", "n": 1})"));
  CHECK(type_of("l", R"({"freq": "D"})") != type_of("l", R"({"freq": "M"})"));
}

TEST_CASE("times are exported in a unit of Arrow's that holds them exactly, or refused") {
  using enum time_unit;
  const std::vector<std::int64_t> times{-2, INT64_MIN, 5};
  const auto check = [&](const data_type& type, const std::string& text, wide factor) {
    const exported back(time_column(type, times));
    CHECK(back.format() == text);
    CHECK(back.content() == cells{bytes_from(-2 * factor), {}, bytes_from(5 * factor)});
  };
  check(data_type::instant(hour), "tss:", 3600);
  check(data_type::instant(week), "tss:", 604800);
  check(data_type::instant(day), "tdD", 1);
  check(data_type::duration(day), "tDs", 86400);
  check(data_type::duration(minute), "tDs", 60);
  check(data_type::time_of_day(millisecond), "ttm", 1);
  CHECK(exported(time_column(data_type::instant(day, "UTC"), times)).format() == "tss:UTC");

  CHECK_REFUSED(type_error, exported(time_column(data_type::duration(month), times)),
                "no type for timedelta64[M]");
  CHECK_REFUSED(type_error, exported(time_column(data_type::instant(picosecond), times)),
                "no type for datetime64[ps]");
  CHECK_REFUSED(overflow_error, exported(time_column(data_type::date(), {0, 1LL << 31})),
                "2147483648", "32 bits");
  CHECK_REFUSED(overflow_error,
                exported(time_column(data_type::duration(hour), {INT64_MAX / 3599})),
                "timedelta64[h]");
  CHECK_REFUSED(usage_error, time_column(data_type::date(), times).to_arrow(nullptr, nullptr),
                "both");
}

TEST_CASE("a type that no column has is refused by its name") {
  const auto [text, name] =
      GENERATE(Catch::Generators::table<const char*, const char*>({{"+l", "list"},
                                                                   {"+L", "large list"},
                                                                   {"+w:3", "fixed-size list"},
                                                                   {"+s", "struct"},
                                                                   {"+m", "map"},
                                                                   {"+ud:0,1", "union"},
                                                                   {"+r", "run-end"},
                                                                   {"tiM", "interval"},
                                                                   {"tsx:", "unknown"},
                                                                   {"", "unknown"},
                                                                   {"d:39,0,256", "39 digits"},
                                                                   {"d:5,-2", "scale -2"}}));
  generator random(9);
  producer source(random, "i");
  ArrowArray& given = source.add(3, false);
  source.schema.format = text;
  const std::string expected = name;
  CHECK_REFUSED(type_error, column::from_arrow(test_device(), &source.schema, &given), expected);
  CHECK(source.releases == 2);
}

struct damage {
  std::string values;
  std::string index;
  std::string message;
  void (*apply)(producer& source, ArrowArray& array);
};

std::vector<damage> all_damage() {
  using from = producer&;
  using to = ArrowArray&;
  static constexpr wide billion = 1'000'000'000;
  return {
      {"i", "", "negative", [](from, to a) { a.length = -1; }},
      {"i", "", "negative", [](from, to a) { a.offset = -1; }},
      {"i", "", "more than memory", [](from, to a) { a.length = INT64_MAX / 2; }},
      {"b", "", "more than memory", [](from, to a) { a.offset = INT64_MAX; }},
      {"i", "", "count of nulls", [](from, to a) { a.null_count = -2; }},
      {"i", "", "count of nulls", [](from, to a) { a.null_count = 11; }},
      {"i", "", "validity buffer", [](from, to a) { a.null_count = 1; }},
      {"i", "", "number of buffers", [](from, to a) { a.n_buffers = 1; }},
      {"u", "", "number of buffers", [](from, to a) { a.n_buffers = 2; }},
      {"vu", "", "number of buffers", [](from, to a) { a.n_buffers = 2; }},
      {"n", "", "number of buffers", [](from, to a) { a.n_buffers = 2; }},
      {"i", "", "children", [](from, to a) { a.n_children = 1; }},
      {"i", "", "children", [](from p, to) { p.schema.n_children = 1; }},
      {"i", "", "buffers are missing", [](from, to a) { a.buffers = nullptr; }},
      {"i", "", "elements is missing", [](from, to a) { a.buffers[1] = nullptr; }},
      {"u", "", "strings is missing", [](from, to a) { a.buffers[2] = nullptr; }},
      {"i", "", "no format", [](from p, to) { p.schema.format = nullptr; }},
      {"i", "", "parameters", [](from p, to) { p.schema.format = "d:5"; }},
      {"i", "", "parameters", [](from p, to) { p.schema.format = "d:5,2,"; }},
      {"i", "", "parameters", [](from p, to) { p.schema.format = "w:"; }},
      {"i", "", "parameters", [](from p, to) { p.schema.format = "w:99999999999"; }},
      {"i", "", "width is negative", [](from p, to) { p.schema.format = "w:-4"; }},
      {"i", "", "no decimal", [](from p, to) { p.schema.format = "d:10,2,32"; }},
      {"i", "", "no decimal", [](from p, to) { p.schema.format = "d:3,2,16"; }},
      {"l", "", "metadata", [](from p, to) { p.schema.metadata = "\1\0\0\0\xFF\xFF\xFF\xFF"; }},
      {"u", "i", "only one", [](from, to a) { a.dictionary = nullptr; }},
      {"u", "i", "only one", [](from p, to) { p.schema.dictionary = nullptr; }},
      {"u", "i", "not integers", [](from p, to) { p.schema.format = "f"; }},
      {"i", "i", "of dictionaries", [](from p, to) { p.dictionary_schema.dictionary = &p.schema; }},
      {"u", "i", "released", [](from, to a) { a.dictionary->release = nullptr; }},
      {"u", "i", "released", [](from p, to) { p.dictionary_schema.release = nullptr; }},
      {"u", "i", "negative", [](from, to a) { a.dictionary->length = -1; }},
      {"n", "i", "at most", [](from, to a) { a.dictionary->length = 1LL << 31; }},
      {"vu", "", "sizes", [](from, to a) { a.buffers[5] = nullptr; }},
      {"vu", "", "negative size",
       [](from p, to a) { a.buffers[5] = p.keep(std::string(24, '\xFF')); }},
      {"u", "", "negative size", [](from, to a) { overwrite(a, 4, 24, -1); }},
      {"u", "", "offsets", [](from, to a) { overwrite(a, 4, 0, -1); }},
      {"Z", "", "offsets", [](from, to a) { overwrite(a, 8, 0, 1LL << 40); }},
      {"vu", "", "row 4 has a view",
       [](from, to a) {
         overwrite(a, 16, 0, std::array{13, 0, 3, 0});
       }},
      {"vz", "", "row 4 has a view",
       [](from, to a) {
         overwrite(a, 16, 0, std::array{13, 0, 0, -5});
       }},
      {"vz", "", "row 4 has a view",
       [](from, to a) {
         overwrite(a, 16, 0, std::array{-1, 0, 0, 0});
       }},
      {"u", "c", "row 4 has a code", [](from, to a) { overwrite(a, 1, 0, std::int8_t{-1}); }},
      {"u", "L", "row 4 has a code", [](from, to a) { overwrite(a, 8, 0, a.dictionary->length); }},
      {"u", "l", "row 4 has a code", [](from, to a) { overwrite(a, 8, 0, 1LL << 32); }},
      {"d:9,2,32", "", "row 4 has more digits",
       [](from, to a) { overwrite(a, 4, 0, -1000000000); }},
      {"d:9,2", "", "row 4 has more digits", [](from, to a) { overwrite(a, 16, 0, billion); }},
      {"d:38,10,256", "", "row 4 has more digits", [](from, to a) { overwrite(a, 32, 24, 1); }},
      {"d:9,2", "i", "more digits", [](from p, to) { p.dictionary_schema.format = "d:1,0"; }},
  };
}

TEST_CASE("malformed Arrow input is refused, and released once") {
  const bool streamed = GENERATE(false, true);
  generator random(10);
  for (const damage& one : all_damage()) {
    CAPTURE(one.values, one.index, one.message);
    producer source(random, one.values, one.index);
    ArrowArray& given = source.add(10, false);
    one.apply(source, given);
    CHECK_REFUSED(
        usage_error,
        streamed ? source.imported() : column::from_arrow(test_device(), &source.schema, &given),
        one.message);
    CHECK(source.releases == 2 + source.given);
  }
}

TEST_CASE("missing and released structs are refused, and the others are released") {
  const context& device = test_device();
  generator random(11);
  producer source(random, "i");
  ArrowArray& given = source.add(3, false);
  CHECK_REFUSED(usage_error, column::from_arrow(device, &source.schema, nullptr), "array");
  CHECK(source.releases == 1);
  CHECK_REFUSED(usage_error, column::from_arrow(device, &source.schema, &given), "released");
  CHECK(source.releases == 2);
  ArrowArrayStream stream = source.stream();
  stream.get_schema = nullptr;
  CHECK_REFUSED(usage_error, column::from_arrow(device, &stream), "lacks a function");
  CHECK_REFUSED(usage_error, column::from_arrow(device, &stream), "released");
  CHECK_REFUSED(usage_error, column::from_arrow(device, nullptr), "missing");
  CHECK(source.releases == 3);
}

TEST_CASE("a stream that fails or has too many rows is refused, and its chunks are released") {
  generator random(12);
  producer failing(random, "u");
  failing.add(3, false);
  failing.fails_at = 1;
  CHECK_REFUSED(usage_error, failing.imported(), "the disk is gone");
  CHECK(failing.releases == 3);

  producer endless(random, "n");
  endless.add(0, false).length = INT64_MAX - 100;
  endless.add(0, false).length = INT64_MAX - 100;
  CHECK_REFUSED(usage_error, endless.imported(), "more rows");
  CHECK(endless.releases == 4);
}

TEST_CASE("rows that an import has not read are checked before they reach the device") {
  generator random(13);
  producer source(random, "vu");
  ArrowArray& given = source.add(10, false);
  overwrite(given, 16, 0, std::array{13, 0, 3, 0});
  const column values = detail::import_arrow(test_device(), &source.schema, &given);
  CHECK_REFUSED(usage_error, values.to_device(), "row 4 has a view");
  CHECK_REFUSED(usage_error, detail::host_parts(values), "row 4 has a view");
}

}  // namespace
}  // namespace copse::test::samples
