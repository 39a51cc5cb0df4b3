// save and load: round trips, bad files, failed saves, and files that earlier releases wrote.

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <limits>
#include <string>
#include <vector>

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
  return {kind, type, any_index::load(test_device(), kind, type, path)};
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

TEST_CASE("a file cut at any length is refused as cut") {
  const std::string whole = sample_content();
  for (std::size_t length = 0; length < whole.size(); ++length) {
    CAPTURE(length);
    CHECK_THAT(refusal_of(whole.substr(0, length), sample_type, all_kinds[length % 5]),
               ContainsSubstring("cut"));
  }
}

TEST_CASE("a file with any bit changed is refused") {
  const std::string whole = sample_content();
  for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    CAPTURE(bit);
    std::string bytes = whole;
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << bit % 8));
    const std::string why = refusal_of(bytes, sample_type, all_kinds[bit % 5]);
    // The first bytes say whose file it is and of which version, so damage there passes for that.
    if (bit / 8 >= 12) {
      CHECK_THAT(why, ContainsSubstring("damaged"));
    }
  }
  CHECK_THAT(refusal_of(whole + '\0'), ContainsSubstring("damaged"));
}

TEST_CASE("a foreign file is refused as foreign, however short") {
  for (const std::string& bytes :
       {std::string("1\n2\n"), std::string(4096, '\0'), std::string(100, 'x')}) {
    CHECK_THAT(refusal_of(bytes), ContainsSubstring("not a Copse"));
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
