#include <filesystem>
#include <fstream>
#include <iterator>

#include "column/draws.hpp"
#include "harness/catch.hpp"
#include "harness/scratch_folder.hpp"
#include "io/file_frame.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::draws {
namespace {

using places = dictionary<std::string, std::int32_t>;

const std::filesystem::path fixture_folder = COPSE_TEST_DATA "/fixtures";
const std::filesystem::path places_file = fixture_folder / "v2_string_i32.copse";

std::string content_at(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Why these bytes do not load. With `sealed`, they first get the right checksums.
std::string reason_against(const std::string& bytes, bool sealed = false) {
  const scratch_folder folder;
  if (sealed) {
    detail::file_header header;
    std::memcpy(static_cast<void*>(&header), bytes.data(),
                offsetof(detail::file_header, body_checksum));
    detail::write_file(folder / "file", header,
                       std::array{std::as_bytes(std::span(bytes)).subspan(sizeof(header))});
  } else {
    std::ofstream(folder / "file", std::ios::binary) << bytes;
  }
  return message_of<file_error>([&] { return places::load(test_device(), folder / "file"); });
}

TEST_CASE("files of version 2 load, and are saved again byte for byte") {
  const scratch_folder folder;
  const auto seen = places::load(test_device(), places_file);
  CHECK(seen.keys<0>().to_vector() == texts{"Oslo",
                                            "",
                                            {"\0\xFF"
                                             "ab",
                                             4}});
  CHECK(seen.keys<1>().to_vector() == std::vector{2024, -1, 2024});
  seen.save(folder / "places");
  CHECK(content_at(folder / "places") == content_at(places_file));

  using key = pair<std::uint32_t, double>;
  const auto pairs = dictionary<key>::load(test_device(), fixture_folder / "v2_u32_f64.copse");
  CHECK(pairs.keys().to_vector() == std::vector<key>{{7, -2.5}, {npos, HUGE_VAL}});
  pairs.save(folder / "pairs");
  CHECK(content_at(folder / "pairs") == content_at(fixture_folder / "v2_u32_f64.copse"));
}

TEST_CASE("files with notes on Python's types load as their elements") {
  const auto seconds = fixture_folder / "v2_seconds_with_rows.copse";
  const auto index = sorted_index<std::int64_t>::load(test_device(), seconds);
  CHECK(index.find({1717192800, -31539600, 0}) == row_list{0, 1, npos});
  CHECK_REFUSED(file_error, btree<double>::load(test_device(), seconds), "another key type");
  CHECK_REFUSED(file_error, places::load(test_device(), seconds), "another container", "index");

  const auto seen = places::load(test_device(), fixture_folder / "v2_str_int8.copse");
  CHECK(seen.keys<0>().to_vector() == texts{"Oslo", ""});
  CHECK(seen.keys<1>().to_vector() == std::vector{-3, 4});
}

TEST_CASE("a loaded dictionary has the same codes, and goes on numbering") {
  const scratch_folder folder;
  generator random(17);
  for (const std::size_t count : {0U, 1U, 5000U}) {
    const auto names = column_of<std::string>(count, count / 2, random);
    const auto years = column_of<std::int32_t>(count, 3, random);
    places seen(test_device());
    const row_list codes = seen.insert(names, years);
    seen.save(folder / "file");
    places loaded = places::load(test_device(), folder / "file");
    loaded.verify();
    CHECK((loaded.find(names, years) == codes));
    CHECK(loaded.insert({"new"}, {0}) == row_list{static_cast<row>(seen.size())});
  }
}

TEST_CASE("a dictionary's file that is cut, lengthened or changed in any byte is refused") {
  const std::string whole = content_at(places_file);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    CAPTURE(at);
    CHECK_THAT(reason_against(whole.substr(0, at)), ContainsSubstring("cut short"));
    std::string changed = whole;
    changed[at] ^= 1;
    CHECK_THAT(reason_against(changed),
               ContainsSubstring(at < 8 ? "not a Copse file" : "damaged") ||
                   ContainsSubstring("cut short"));
  }
  CHECK_THAT(reason_against(whole + '\0'), ContainsSubstring("damaged"));
}

TEST_CASE("a file with right checksums and impossible content is refused") {
  const auto with = [](std::size_t at, const std::string& bytes) {
    return reason_against(content_at(places_file).replace(at, bytes.size(), bytes), true);
  };
  constexpr std::size_t offsets_at = 64;
  CHECK_THAT(with(8, "\3"), ContainsSubstring("newer"));
  CHECK_THAT(with(12, "\x7F"), ContainsSubstring("another container"));
  CHECK_THAT(with(14, "\xFF\xFF"), ContainsSubstring("cut short"));
  CHECK_THAT(with(16, "\xFE\xFF\xFF\xFF"), ContainsSubstring("cut short"));
  CHECK_THAT(with(32, "\x63"), ContainsSubstring("impossible type"));
  CHECK_THAT(with(34, "\1"), ContainsSubstring("cut short"));
  CHECK_THAT(with(36, "\1"), ContainsSubstring("impossible"));
  CHECK_THAT(with(40, std::string(8, '\xFF')), ContainsSubstring("impossible"));
  CHECK_THAT(with(offsets_at, "\1"), ContainsSubstring("offsets"));
  CHECK_THAT(with(offsets_at + 8, "\5"), ContainsSubstring("offsets"));
  CHECK_THAT(with(offsets_at + 24, "\x09"), ContainsSubstring("offsets"));
  CHECK_THAT(with(offsets_at + 36, "Oslo"), ContainsSubstring("repeats"));
}

TEST_CASE("a file of another container or of other types is refused, with both named") {
  const context& device = test_device();
  CHECK_REFUSED(file_error, dictionary<std::string>::load(device, places_file), "another key type",
                "(string, i32)", "(string)");
  CHECK_REFUSED(file_error, dictionary<float>::load(device, fixture_folder / "v1_f32.copse"),
                "another container", "index");
  CHECK_REFUSED(file_error, hash_table<float>::load(device, places_file), "another container",
                "dictionary");
  CHECK_REFUSED(file_error, places::load(device, fixture_folder / "absent"), "absent");
}

}  // namespace
}  // namespace copse::test::draws
