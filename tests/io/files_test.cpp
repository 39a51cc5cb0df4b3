// save and load: round trips, bad files, failed saves, and files that earlier releases wrote.

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <limits>
#include <string>
#include <vector>

#include <copse/sorted_index.hpp>

#include "harness/catch.hpp"
#include "harness/scratch_folder.hpp"
#include "index/agreement.hpp"

namespace copse::test {
namespace {

namespace fs = std::filesystem;

std::string content_of(const fs::path& path) {
  std::string bytes(fs::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

void write_content(const fs::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

std::ptrdiff_t files_in(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
}

subject loaded(index_kind kind, key_type type, const fs::path& path) {
  return {kind, type, any_index::load(test_device(), descriptor_of(kind), type, path)};
}

constexpr key_type sample_type{scalar::u32};

subject sample_index(std::size_t size = 5) {
  random_bits random(71);
  return subject::build(index_kind::sorted_index,
                        {sample_type, distinct_keys(sample_type, size, random), random});
}

std::string sample_content() {
  const scratch_folder folder;
  sample_index().index.save(folder / "sample");
  return content_of(folder / "sample");
}

/// Why a file with these bytes is refused, less its path, which the message must hold.
std::string refusal_of(const std::string& bytes, key_type type = sample_type,
                       index_kind kind = index_kind::sorted_index) {
  const scratch_folder folder;
  const std::string path = folder / "bad.copse";
  write_content(path, bytes);
  std::string message = message_of<file_error>([&] { return loaded(kind, type, path); });
  REQUIRE_THAT(message, ContainsSubstring(path));
  return message.erase(message.find(path), path.size());
}

std::string little_endian(std::uint64_t value, std::size_t bytes) {
  std::string text;
  for (std::size_t i = 0; i < bytes; ++i) {
    text += static_cast<char>(value >> 8 * i);
  }
  return text;
}

std::string words_of(const std::vector<std::uint32_t>& values) {
  std::string text;
  for (const std::uint32_t value : values) {
    text += little_endian(value, 4);
  }
  return text;
}

/// Not zlib's, so that the format is checked by other code than wrote it.
std::string crc32_of(const std::string& bytes) {
  std::uint32_t sum = ~0U;
  for (const char byte : bytes) {
    sum ^= static_cast<std::uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) {
      sum = sum >> 1 ^ (sum & 1) * 0xedb88320;
    }
  }
  return little_endian(~sum, 4);
}

/// A file as another program would write it from docs/file-format.md.
struct handmade_file {
  std::uint32_t version = 1;
  std::uint8_t first = 1;
  std::uint8_t second = 0;
  std::uint16_t flags = 0;
  std::uint64_t count = 1;
  std::vector<std::uint32_t> body{7};

  [[nodiscard]] std::string bytes() const {
    const std::string header = "\211COPSE\r\n" + little_endian(version, 4) +
                               little_endian(first, 1) + little_endian(second, 1) +
                               little_endian(flags, 2) + little_endian(count, 8) +
                               crc32_of(words_of(body));
    return header + crc32_of(header) + words_of(body);
  }
};

template <class K>
entry_list<K> fixture_entries(const char* name) {
  return sorted_index<K>::load(test_device(), fs::path(COPSE_TEST_DATA) / "fixtures" / name)
      .entries();
}

/// Makes writes past `bytes` into any file fail, as on a full disk.
class scoped_file_size_limit {
 public:
  explicit scoped_file_size_limit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &saved_);
    const rlimit lowered{bytes, saved_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &lowered);
  }
  scoped_file_size_limit(const scoped_file_size_limit&) = delete;
  scoped_file_size_limit& operator=(const scoped_file_size_limit&) = delete;
  ~scoped_file_size_limit() {
    ::setrlimit(RLIMIT_FSIZE, &saved_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit saved_{};
};

}  // namespace

TEST_CASE("every index loads the file of every other, by its own rule for equal keys") {
  const scratch_folder folder;
  random_bits random(72);
  for (const key_type type : key_types) {
    const places keys = keys_shaped(shape::ends, type, 700, random);
    const std::vector<row> rows = random_rows(keys.size(), random);
    for (const index_kind writer : all_kinds) {
      INFO("saved by " << name_of(writer));
      subject::build(writer, {type, keys, random}, rows).index.save(folder / "saved");
      const oracle saved = oracle_for(writer, {keys, rows});
      for (const index_kind reader : all_kinds) {
        CHECK(compare(loaded(reader, type, folder / "saved"), oracle_for(reader, saved), random,
                      50) == same);
      }
    }
  }
  CHECK(files_in(folder.path()) == 1);
}

TEST_CASE("files of any size load, with rows or from sorted keys without") {
  const scratch_folder folder;
  random_bits random(73);
  for (const key_type type : {key_types[0], key_types[7]}) {
    for (const std::size_t size : {0U, 1U, 2U, 150001U}) {
      places keys = keys_shaped(shape::clustered, type, size, random);
      for (const char* order : {"shuffled", "sorted"}) {
        INFO(size << " " << order << " keys");
        subject::build(index_kind::compact_index, {type, keys, random}).index.save(folder / "f");
        const oracle saved(keys);
        for (const index_kind kind : all_kinds) {
          CHECK(compare(loaded(kind, type, folder / "f"), oracle_for(kind, saved), random) == same);
        }
        std::sort(keys.begin(), keys.end());
      }
    }
  }
}

TEST_CASE("an index is saved with its edits, and can be edited once loaded") {
  const scratch_folder folder;
  using keys = std::vector<std::uint32_t>;
  for (const index_kind kind : editable_kinds) {
    subject edited = subject::build(kind, key_column(keys{30, 10, 20}));
    edited.apply(edit::erase, key_column(keys{10}), {}, form::device);
    edited.apply(edit::insert, key_column(keys{5}), {7}, form::one_by_one);
    edited.index.save(folder / "edited");
    subject again = loaded(kind, sample_type, folder / "edited");
    CHECK(again.apply(edit::insert, key_column(keys{5, 6}), {1, 8}, form::host) == 1);
    CHECK(compare_content(again, {{{5, 0}, {6, 0}, {20, 0}, {30, 0}}, {7, 8, 2, 0}}) == same);
  }
}

TEST_CASE("a file depends on the entries alone, not on the index, padding or spelling of floats") {
  const scratch_folder folder;
  random_bits random(74);
  for (const key_type type : key_types) {
    places keys = keys_shaped(shape::ends, type, 200, random);
    keys = oracle(keys).distinct().entries().keys;
    const std::vector<row> rows = random_rows(keys.size(), random);
    std::vector<std::string> files;
    for (const index_kind kind : all_kinds) {
      subject::build(kind, {type, keys, random}, rows).index.save(folder / "saved");
      files.push_back(content_of(folder / "saved"));
    }
    INFO(detail::name_of(type));
    CHECK(std::count(files.begin(), files.end(), files[0]) == std::ssize(files));
  }
}

TEST_CASE("a saved file has the documented bytes") {
  const scratch_folder folder;
  const auto saved = [&](const key_column& keys) {
    subject::build(index_kind::sorted_index, keys).index.save(folder / "saved");
    return content_of(folder / "saved");
  };
  CHECK(crc32_of("123456789") == little_endian(0xcbf43926, 4));
  CHECK(saved(key_column(std::vector<std::uint32_t>{10, 20})) ==
        handmade_file{.count = 2, .body = {10, 20}}.bytes());
  CHECK(saved(key_column(std::vector<float>{-std::nanf("1"), -0.F})) ==
        handmade_file{.first = 3, .flags = 1, .count = 2, .body = {0, 0x7fc00000, 1, 0}}.bytes());
  CHECK(saved(key_column(std::vector<pair<std::int32_t, std::uint64_t>>{{-1, 2}})) ==
        handmade_file{.first = 2, .second = 4, .body = {0xffffffff, 2, 0}}.bytes());
}

TEST_CASE("a file from another program may have its keys in any order and any spelling") {
  const scratch_folder folder;
  constexpr key_type type{scalar::f32};
  const place zero{place_of_zero(type.first), 0};
  const places keys{last_place(type), zero, last_place(type), zero};
  handmade_file file{.first = 3, .count = 4, .body = {0xffc00001, 0x80000000, 0x7f800001, 0}};
  write_content(folder / "without rows", file.bytes());
  const std::vector<row> rows{9, 8, 7, 6};
  file.flags = 1;
  file.body.insert(file.body.end(), rows.begin(), rows.end());
  write_content(folder / "with rows", file.bytes());
  random_bits random(75);
  for (const index_kind kind : all_kinds) {
    CHECK(compare(loaded(kind, type, folder / "without rows"), oracle_for(kind, oracle(keys)),
                  random) == same);
    CHECK(compare(loaded(kind, type, folder / "with rows"), oracle_for(kind, {keys, rows}),
                  random) == same);
  }
}

TEST_CASE("the files of format version 1 still load, with their content") {
  const auto sorted = fixture_entries<std::uint32_t>("v1_u32_without_rows.copse");
  CHECK(sorted.keys == std::vector<std::uint32_t>{0, 10, 10, 0xffffffff});
  CHECK(sorted.rows == std::vector<row>{0, 1, 2, 3});

  using wide = std::numeric_limits<std::int64_t>;
  const auto signs = fixture_entries<std::int64_t>("v1_i64_with_rows.copse");
  CHECK(signs.keys == std::vector<std::int64_t>{wide::min(), -1, 5, 5, wide::max()});
  CHECK(signs.rows == std::vector<row>{7, npos - 1, 3, 0, 42});

  auto floats = fixture_entries<float>("v1_f32.copse");
  REQUIRE(floats.rows == std::vector<row>{4, 3, 2, 0, 1});
  CHECK(std::isnan(floats.keys.back()));
  floats.keys.pop_back();
  CHECK(floats.keys == std::vector{-std::numeric_limits<float>::infinity(), -2.5F, 0.F, 1.5F});

  using key = pair<std::uint32_t, double>;
  const auto pairs = fixture_entries<key>("v1_u32_f64.copse");
  CHECK((pairs.keys == std::vector<key>{{1, -0.25}, {1, 1e300}, {2, 0.5}}));
  CHECK(pairs.rows == std::vector<row>{2, 1, 0});
}

TEST_CASE("a newer file is refused as newer, whatever follows its version") {
  CHECK_THAT(refusal_of(handmade_file{.version = 3}.bytes()), ContainsSubstring("newer"));
  CHECK_THAT(refusal_of(handmade_file{.version = 70, .first = 9, .flags = 6, .count = 99}.bytes()),
             ContainsSubstring("newer") && ContainsSubstring("70"));
}

TEST_CASE("a huge count in a small file is refused without allocating for it") {
  const auto why = [](std::uint64_t count) {
    return refusal_of(
        handmade_file{.first = 4, .second = 4, .count = count, .body = {1, 2, 3, 4}}.bytes(),
        {scalar::u64, scalar::u64});
  };
  CHECK_THAT(why(npos - 1), ContainsSubstring("cut short"));
  // The size that the last two imply wraps round to the file's own.
  for (const std::uint64_t count : {1ULL * npos, ~0ULL, (1ULL << 60) + 1, (1ULL << 63) + 1}) {
    CHECK_THAT(why(count), ContainsSubstring("damaged"));
  }
}

TEST_CASE("a file with right checksums but impossible content is refused as damaged") {
  for (const handmade_file& file :
       {handmade_file{.version = 0}, handmade_file{.first = 0}, handmade_file{.first = 7},
        handmade_file{.second = 7}, handmade_file{.flags = 2}, handmade_file{.count = 0},
        handmade_file{.flags = 1, .body = {7, npos}}}) {
    CHECK_THAT(refusal_of(file.bytes()), ContainsSubstring("damaged"));
  }
}

TEST_CASE("a file cut at any length is refused as cut") {
  const std::string whole = sample_content();
  for (std::size_t length = 0; length < whole.size(); ++length) {
    CAPTURE(length);
    CHECK_THAT(refusal_of(whole.substr(0, length), sample_type, all_kinds[length % 5]),
               ContainsSubstring("cut short"));
  }
}

TEST_CASE("a file with any bit changed is refused") {
  const std::string whole = sample_content();
  for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    CAPTURE(bit);
    std::string bytes = whole;
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << bit % 8));
    const std::string why = refusal_of(bytes, sample_type, all_kinds[bit % 5]);
    CHECK_THAT(why, ContainsSubstring(bit < 64 ? "not a Copse file" : "damaged"));
  }
  CHECK_THAT(refusal_of(whole + '\0'), ContainsSubstring("damaged"));
}

TEST_CASE("a foreign file is refused as foreign, however short") {
  for (const std::string& bytes :
       {std::string("1\n2\n"), std::string(4096, '\0'), std::string(100, 'x')}) {
    CHECK_THAT(refusal_of(bytes), ContainsSubstring("not a Copse file"));
  }
}

TEST_CASE("a file of another key type is refused, naming both types") {
  const scratch_folder folder;
  for (const key_type saved : key_types) {
    subject::build(index_kind::bst, key_column(saved, 1)).index.save(folder / "saved");
    for (const key_type asked : key_types) {
      if (!(asked == saved)) {
        CHECK_THAT(
            refusal_of(content_of(folder / "saved"), asked),
            ContainsSubstring(detail::name_of(saved)) && ContainsSubstring(detail::name_of(asked)));
      }
    }
  }
}

TEST_CASE("a missing file, or a folder, is a file_error that names it and the cause") {
  const scratch_folder folder;
  const auto refusal = [](const fs::path& path) {
    return message_of<file_error>([&] { return loaded(index_kind::btree, sample_type, path); });
  };
  CHECK_THAT(refusal(folder / "absent"),
             ContainsSubstring(folder / "absent") && ContainsSubstring("No such file"));
  CHECK_THAT(refusal(folder.path()),
             ContainsSubstring(folder.path()) && ContainsSubstring("directory"));
}

TEST_CASE("saving where no file can be is a file_error that names the place, and leaves nothing") {
  const scratch_folder folder;
  write_content(folder / "file", "kept");
  fs::create_directory(folder / "folder");
  const subject tested = sample_index();
  for (const fs::path& path : {folder / "absent/x", folder / "file/x", folder / "folder"}) {
    CHECK_THAT(message_of<file_error>([&] { tested.index.save(path); }), ContainsSubstring(path));
  }
  CHECK(files_in(folder.path()) == 2);
  CHECK(files_in(folder / "folder") == 0);
  CHECK(content_of(folder / "file") == "kept");
}

TEST_CASE("a save that fails part of the way leaves the old file whole, and no other") {
  const scratch_folder folder;
  const subject large = sample_index(50000);
  large.index.save(folder / "saved");
  const rlim_t needed = fs::file_size(folder / "saved");
  sample_index().index.save(folder / "saved");
  const std::string old = content_of(folder / "saved");
  for (const rlim_t limit : {rlim_t{0}, rlim_t{10}, needed / 2, needed - 1}) {
    for (const char* name : {"saved", "new"}) {
      CAPTURE(limit, name);
      const std::string why = message_of<file_error>([&] {
        const scoped_file_size_limit full_disk(limit);
        large.index.save(folder / name);
      });
      CHECK_THAT(why, ContainsSubstring("too large"));
      CHECK(files_in(folder.path()) == 1);
      CHECK((content_of(folder / "saved") == old));
    }
  }
}

TEST_CASE("a save replaces the old file rather than writing into it") {
  const scratch_folder folder;
  write_content(folder / "saved", "old");
  std::ifstream reader(folder / "saved");
  sample_index().index.save(folder / "saved");
  std::string seen;
  reader >> seen;
  CHECK(seen == "old");
  CHECK(loaded(index_kind::bst, sample_type, folder / "saved").index.size() == 5);
}

}  // namespace copse::test
