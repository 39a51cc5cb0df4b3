#include "launch/disk_cache.hpp"

#include <chrono>
#include <filesystem>
#include <locale>
#include <optional>
#include <string>
#include <vector>

#include "harness/scoped_variable.hpp"
#include "harness/scratch_folder.hpp"
#include "launch/answers.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_under(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), {}};
}

/// An empty cache, and a program whose answer comes from a header on disk.
class cache_fixture {
 protected:
  cache_fixture() { set_value(1); }

  void set_value(int value) const {
    write_source(include_path / "value.h", "#define VALUE " + std::to_string(value));
  }

  program build(const context& on, program_options options = {}) const {
    options.include_paths = {include_path};
    return {on, "#include <value.h>\n" + answering("VALUE"), options};
  }

  /// As the next run of an application would, in a new context.
  std::uint32_t run(const program_options& options = {}) const {
    const context fresh(device);
    return answers_of(build(fresh, options), 1, fresh)[0];
  }

  [[nodiscard]] std::vector<fs::path> entries() const { return files_under(scratch / "copse"); }

  [[nodiscard]] fs::path only_entry() const {
    REQUIRE(entries().size() == 1);
    return entries()[0];
  }

  /// Compiling stores the entry again, which gives it a new time.
  [[nodiscard]] bool run_compiles(std::uint32_t expected = 1) const {
    const fs::path entry = only_entry();
    fs::last_write_time(entry, fs::last_write_time(entry) - std::chrono::hours(1));
    const auto before = fs::last_write_time(entry);
    CHECK(run() == expected);
    return fs::last_write_time(only_entry()) != before;
  }

  /// An entry holds its key from the second line to the first zero byte.
  static std::string key_in(const fs::path& entry) {
    const std::string bytes = bytes_in(entry);
    return bytes.c_str() + bytes.find('\n') + 1;
  }

  // First, so that the driver has chosen its own cache folder before the variable changes.
  device_info device = test_device().device();
  scratch_folder scratch;
  fs::path include_path = scratch / "include";
  scoped_variable home{"XDG_CACHE_HOME", scratch.path().string()};
  scoped_variable switched_on{"COPSE_CACHE", std::nullopt};
};

TEST_CASE_METHOD(cache_fixture, "a second run compiles nothing, and still checks arguments") {
  CHECK(run() == 1);
  CHECK_FALSE(run_compiles());

  const context fresh(device);
  const program cached = build(fresh);
  const kernel answers(cached, "answers");
  array<float> floats(fresh, 1);
  const number_array constant(fresh, 1);
  CHECK_REFUSED(usage_error, answers(ndrange{1}, floats), "'answers'", "'out'", "float", "uint");
  CHECK_REFUSED(usage_error, answers(ndrange{1}, constant), "'out'", "read-only");
  CHECK_REFUSED(usage_error, answers(ndrange{1}, local<std::uint32_t>(1)), "'out'", "local");
  CHECK_REFUSED(usage_error, answers(ndrange{1}), "global uint* out");
  CHECK_REFUSED(usage_error, kernel(cached, "other"), "'answers'");
}

TEST_CASE_METHOD(cache_fixture, "a changed include gets an entry of its own, whose binary runs") {
  CHECK(run() == 1);
  const fs::path first = only_entry();
  set_value(2);
  CHECK(run() == 2);
  const std::vector<fs::path> both = entries();
  REQUIRE(both.size() == 2);

  const auto old_binary = detail::load_binary(key_in(first));
  REQUIRE(old_binary.has_value());
  detail::store_binary(key_in(both[both[0] == first ? 1 : 0]), old_binary.value());
  CHECK(run() == 1);
}

TEST_CASE_METHOD(cache_fixture, "a changed define, option, device or driver is a new entry") {
  CHECK(run() == 1);
  CHECK(run({.defines = {{"UNUSED", "1"}}}) == 1);
  CHECK(entries().size() == 2);
  CHECK(run({.compiler_options = "-cl-mad-enable"}) == 1);
  CHECK(entries().size() == 3);
  device.driver += ".1";
  CHECK(run() == 1);
  CHECK(entries().size() == 4);
  device.name += " Ultra";
  CHECK(run() == 1);
  CHECK(entries().size() == 5);
}

TEST_CASE_METHOD(cache_fixture, "a cut, damaged or foreign entry is rebuilt from source") {
  CHECK(run() == 1);
  const fs::path entry = only_entry();
  const std::string whole = bytes_in(entry);
  const std::string key = key_in(entry);
  const auto flipped = [&](std::size_t position) {
    std::string bytes = whole;
    bytes[position] ^= 1;
    return bytes;
  };
  detail::cached_binary stored = detail::load_binary(key).value_or(detail::cached_binary{});

  for (const std::string& bytes :
       {std::string(), whole.substr(0, 10), whole.substr(0, whole.size() - 1), whole + "x",
        flipped(0), flipped(whole.find('\0') + 1), flipped(whole.size() - 9)}) {
    write_source(entry, bytes);
    CHECK(run_compiles());
  }
  stored.binary = "no driver knows this binary";
  detail::store_binary(key, stored);
  CHECK(run_compiles());
  CHECK_FALSE(run_compiles());
}

TEST_CASE_METHOD(cache_fixture, "an entry is read alike in every global locale") {
  struct spaced_thousands : std::numpunct<char> {
    [[nodiscard]] char do_thousands_sep() const override { return ' '; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  CHECK(run() == 1);
  const std::string key = key_in(only_entry());
  const detail::cached_binary plain = detail::load_binary(key).value_or(detail::cached_binary{});

  const std::locale before = std::locale::global({std::locale::classic(), new spaced_thousands});
  const detail::cached_binary spaced = detail::load_binary(key).value_or(detail::cached_binary{});
  std::locale::global(before);
  REQUIRE(spaced.signatures.size() == 1);
  CHECK(spaced.signatures[0].parameters.at(0).name == "out");
  CHECK((spaced.binary == plain.binary));
}

TEST_CASE_METHOD(cache_fixture, "an entry whose signatures cannot be read gives nothing") {
  detail::cached_binary entry{"binary", std::vector<detail::signature>(1)};
  entry.signatures[0].name = "two words";
  detail::store_binary("key", entry);
  CHECK(entries().size() == 1);
  CHECK_FALSE(detail::load_binary("key").has_value());
}

TEST_CASE_METHOD(cache_fixture, "the cache is switched off by an option or by COPSE_CACHE") {
  CHECK(run({.disk_cache = false}) == 1);
  const scoped_variable off("COPSE_CACHE", "off");
  CHECK(run() == 1);
  CHECK_FALSE(fs::exists(scratch / "copse"));
}

TEST_CASE_METHOD(cache_fixture, "without XDG_CACHE_HOME the cache is in the home folder") {
  const scoped_variable user("HOME", scratch.path().string());
  const scoped_variable unset("XDG_CACHE_HOME", std::nullopt);
  CHECK(run() == 1);
  CHECK(files_under(scratch / ".cache/copse").size() == 1);
}

TEST_CASE_METHOD(cache_fixture, "a cache that cannot be written stops nothing") {
  write_source(scratch / "copse", "a file where the folder should be");
  CHECK(run() == 1);
  CHECK(bytes_in(scratch / "copse") == "a file where the folder should be");
}

}  // namespace
}  // namespace copse::test
