#include <list>
#include <ranges>
#include <string_view>

#include "column/draws.hpp"
#include "harness/catch.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::draws {
namespace {

TEST_CASE("strings hold any bytes, from anything that is a view of them") {
  const context& device = test_device();
  const texts twins = near_twins();
  CHECK(strings(device, twins).to_vector() == twins);
  CHECK(strings(device, std::list<std::string_view>(twins.begin(), twins.end())).to_vector() ==
        twins);
  CHECK(strings(device, {"ab", ""}).to_vector() == texts{"ab", ""});
  CHECK(strings(device, std::vector<const char*>{"c"}).to_vector() == texts{"c"});
  const std::vector numbers{7, 1000};
  struct spelled {
    spelled(int number) : text(40, static_cast<char>('0' + number % 10)) {}
    operator std::string_view() const { return text; }
    std::string text;
  };
  CHECK(strings(device, std::vector<spelled>(numbers.begin(), numbers.end())).to_vector() ==
        texts{std::string(40, '7'), std::string(40, '0')});

  const strings none(device, texts{});
  CHECK(none.empty());
  CHECK(none.offsets().to_vector() == std::vector<std::uint64_t>{0});
}

TEST_CASE("strings from Arrow's buffers may start and end inside their bytes") {
  const context& device = test_device();
  const std::string bytes = "..onetwo..";
  const std::vector<std::uint64_t> offsets{2, 5, 5, 8};
  const array<std::uint8_t> characters(device,
                                       std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
  for (const strings& made :
       {strings(device, bytes, offsets), strings(device, characters, uploaded(offsets))}) {
    CHECK(made.to_vector() == texts{"one", "", "two"});
    CHECK(sorted(device, made).to_vector() == texts{"", "one", "two"});
    dictionary<std::string, std::string> seen(device);
    seen.insert(made, made);
    CHECK(seen.keys<1>().to_vector() == made.to_vector());
  }
}

TEST_CASE("offsets that decrease or pass the bytes are refused, from the host and the device") {
  const auto refuses = [](const std::vector<std::uint64_t>& offsets, const char* where,
                          const char* why) {
    CHECK_REFUSED(usage_error, strings(test_device(), std::string("abcd"), offsets), where, why);
    CHECK_REFUSED(usage_error, strings(test_device(), std::string("abcd"), uploaded(offsets)),
                  where, why);
  };
  refuses({0, 3, 2, 1}, "offset 2", "less than the one before");
  refuses({0, 4, 5}, "offset 2", "passes their 4 bytes");
  refuses({~std::uint64_t{0}}, "offset 0", "passes");
  refuses({}, "one more offset", "none");
  // Several threads share so many, and the first fault is named wherever it lies.
  std::vector<std::uint64_t> many(std::size_t{1} << 20, 2);
  many.back() = 5;
  refuses(many, "offset 1048575 ", "passes");
  many[many.size() / 2] = 1;
  refuses(many, "offset 524288 ", "less than the one before");
  many[7] = 0;
  refuses(many, "offset 7 ", "less than the one before");
}

TEST_CASE("a kernel of your own takes the two arrays of strings") {
  const kernel last_bytes(program(test_device(), R"(
      kernel void last_bytes(global const uchar* characters, global const ulong* offsets, global uchar* out) {
        out[get_global_id(0)] = characters[offsets[get_global_id(0) + 1] - 1];
      })"),
                          "last_bytes");
  const strings words(test_device(), {"one", "two"});
  array<std::uint8_t> out(test_device(), 2);
  last_bytes(ndrange{2}, words.characters(), words.offsets(), out);
  CHECK(out.to_vector() == std::vector<std::uint8_t>{'e', 'o'});
}

TEST_CASE("gather takes strings, and its result follows the rows") {
  generator random(1);
  for (const std::size_t count : seams) {
    CAPTURE(count);
    texts values = column_of<std::string>(count / 3, count, random);
    // Runs of empty strings lie between the others.
    std::fill_n(values.begin(), values.size() / 2, "");
    const std::string fallback = any_text(random);
    row_list rows(count);
    texts expected;
    for (row& one : rows) {
      one = random() % 16 == 0 ? npos : static_cast<row>(random() % (values.size() + 1));
      expected.push_back(one < values.size() ? values[one] : fallback);
    }
    CHECK((gather(uploaded(values), uploaded(rows), fallback).to_vector() == expected));
    CHECK((gather(uploaded(values), rows, fallback) == expected));
    CHECK((gather(values, uploaded(rows), fallback).to_vector() == expected));
    CHECK((gather(values, rows, fallback) == expected));
    CHECK((gather(std::list(values.begin(), values.end()), rows, fallback) == expected));
  }
}

TEST_CASE("gather on a host range of views still gives those views") {
  const std::vector<std::string_view> views{"a", "b"};
  const std::vector<std::string_view> picked = gather(views, {1, npos}, "none");
  CHECK(picked[0].data() == views[1].data());
  CHECK(picked[1] == "none");
}

TEST_CASE("strings that have been moved from, or are another context's, are refused") {
  strings words(test_device(), {"a"});
  const context other(test_device().device());
  CHECK_REFUSED(usage_error, argsort(other, words), "another");
  const strings taken = std::move(words);
  CHECK(words.empty());  // NOLINT(bugprone-use-after-move)
  CHECK_REFUSED(usage_error, argsort(test_device(), words), "moved from");
}

}  // namespace
}  // namespace copse::test::draws
