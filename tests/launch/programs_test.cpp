#include <array>
#include <future>
#include <sstream>
#include <string>
#include <vector>

#include <copse/program.hpp>

#include "embedded_sources.hpp"
#include "harness/scratch_folder.hpp"
#include "launch/answers.hpp"
#include "launch/expansion.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

namespace fs = std::filesystem;

const std::string byte_order_mark = "\xEF\xBB\xBF";

program answering_value(const std::string& value) {
  return {test_device(), answering("VALUE"), {.defines = {{"VALUE", value}}}};
}

/// The first line of the log that names `word`, or else the whole log with its colons removed.
std::string complaint_about(const std::string& word, std::string log) {
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(word) != std::string::npos) {
      return line;
    }
  }
  std::erase(log, ':');
  return log;
}

TEST_CASE("a program from a string takes defines and options, and gives them back") {
  const std::string source = "kernel void idle(void) {}\n" + answering("SUM, TEXT, EMPTY 4, FLAG");
  const program built(
      test_device(), source,
      {.defines = {{"SUM", "(1 + 2)"}, {"TEXT", R"(sizeof("a -D b\""))"}, {"EMPTY", ""}},
       .compiler_options = "-DFLAG=5 -cl-mad-enable"});
  CHECK(answers_of(built, 4) == numbers{3, 8, 4, 5});
  CHECK(built.source() == source);
  CHECK(built.options().defines.at("SUM") == "(1 + 2)");
  CHECK(built.kernel_names() == std::vector<std::string>{"answers", "idle"});
  CHECK(kernel(built, "idle").name() == "idle");
  CHECK(kernel(built, "idle")(ndrange{1}).work_group_size() == 1);
  CHECK_REFUSED(usage_error, kernel(built, "Answers"), "'Answers'", "'answers'", "'idle'");
}

TEST_CASE("a define cannot add lines to the program") {
  const auto define = [](const std::string& name, const std::string& value) {
    return program(test_device(), answering("1"), {.defines = {{name, value}}});
  };
  for (const std::string name : {"", "1ST", "TWO WORDS", "A\nB", "-Werror"}) {
    CHECK_REFUSED(usage_error, define(name, "1"), name, "identifier");
  }
  for (const std::string value : {"1\n#undef X", "1\r2", "1 \\", "1 \\ ", "1 /* open"}) {
    CAPTURE(value);
    CHECK_REFUSED(usage_error, define("VALUE", value), "VALUE");
  }
}

TEST_CASE("a program is built once per context, also from many threads") {
  std::array<std::future<program>, 4> threads;
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, answering_value, "1");
  }
  for (auto& thread : threads) {
    CHECK(thread.get().native() == answering_value("1").native());
  }
  CHECK(answering_value("2").native() != answering_value("1").native());
}

TEST_CASE("a rebuilt program has the new code, and its earlier kernels and copies the old") {
  program built = answering_value("1");
  const program copy = built;
  const kernel first(built, "answers");

  built.rebuild({.defines = {{"VALUE", "2"}}});
  const kernel second(built, "answers");
  built.rebuild(answering("10 * VALUE"));
  CHECK(built.source() == answering("10 * VALUE"));
  CHECK(answers_of(built) == numbers{20});
  CHECK(answers_of(second) == numbers{2});
  CHECK(answers_of(first) == numbers{1});
  CHECK(answers_of(copy) == numbers{1});
}

TEST_CASE("a failed rebuild names the string's own line, and leaves the program as it was") {
  program built = answering_value("1");
  const std::string message =
      message_of<build_error>([&] { built.rebuild("\n\n" + answering("undeclared")); });
  CHECK_THAT(complaint_about("undeclared", message), ContainsSubstring("source.cl:3:"));
  CHECK_REFUSED(build_error, built.rebuild(program_options{.compiler_options = "-no-such-option"}),
                "-no-such-option");
  CHECK(built.source() == answering("VALUE"));
  CHECK(built.options().compiler_options.empty());
  CHECK(answers_of(built) == numbers{1});
}

TEST_CASE("embedded files keep their names and bytes, and include each other") {
  const std::vector<source_file> files = embedded_sources();
  REQUIRE(files.size() == 3);
  CHECK(files[0].name == "parts/awkward text.h");
  CHECK_THAT(files[0].text, ContainsSubstring(R"x(: )" ; @NAME@ ${NAME} \x41 é)x"));
  CHECK(files[2].name == "answers.cl");
  const program built = program::from_sources(test_device(), files);
  CHECK(built.source() == files[1].text + files[2].text);
  CHECK(answers_of(built) == numbers{6});
}

TEST_CASE("files on disk are compiled in order, with includes found as a C compiler finds them") {
  const scratch_folder scratch;
  const fs::path sources = scratch / "my \"kernels\" é";
  const fs::path near = scratch / "first -I path";
  const fs::path far = scratch / "second path";

  write_source(sources / "shadowed.h", "#define BESIDE 1");
  write_source(near / "shadowed.h", "#define BRACKETS 2\n");
  write_source(near / "twin.h", "#define FIRST_PATH 3\n#include \"nested/inner.h\"\n");
  write_source(far / "twin.h", "#error the earlier path comes first\n");
  write_source(near / "nested/inner.h", "#include \"../sibling.h\" // relative to this file");
  write_source(near / "sibling.h", "#define NESTED 4\n");
  write_source(far / "windows.h", byte_order_mark +
                                      "#pragma once\r\n#include \\\r\n <once.h>\r\n"
                                      "enum { windows = 5 };\r\n");
  write_source(far / "once.h", "/* first */ # pragma once\nenum { once = 6 };\n");
  write_source(far / "late.h", "#pragma once\nenum { late = 7 };\n");
  write_source(far / "a.h", "#ifndef A\n#define A 8\n#include \"b.h\"\n#endif\n");
  write_source(far / "b.h", "#ifndef B\n#define B 9\n#include \"a.h\"\n#endif\n");
  write_source(far / "item.h", "+ 5\n");
  write_source(far / "poison.h", "#error a comment or a skipped branch includes nothing\n");
  fs::create_directory_symlink(far, near / "link");

  write_source(sources / "one.cl", R"(
      #include "shadowed.h"
      #include <shadowed.h>
      #  include"twin.h"
      #include <windows.h>
      #include <windows.h>
      #include "nested/../link/once.h"
      // #include "poison.h"
      /*
      #include "poison.h"
      */
      // continued \
      #include "poison.h"
      #if 0
      it's skipped
      #include "poison.h"
      #include "absent.h"
      #include "late.h"
      #endif
      #define COMMENT_IN_TEXT "/*"
      #include "late.h"
      #include "a.h"
      enum { repeated = 0
      #include "item.h"
      #include "item.h"
      }; // no line end)");
  write_source(sources / "two.cl",
               byte_order_mark + "#include <once.h>\r\n" +
                   answering("BESIDE, BRACKETS, FIRST_PATH, NESTED, windows, once, late, A, B, "
                             "repeated"));

  const program built = program::from_files(test_device(), {sources / "one.cl", sources / "two.cl"},
                                            {.include_paths = {scratch / "absent", near, far}});
  CHECK(answers_of(built, 10) == counting(10, 1));
  CHECK(built.source() == bytes_in(sources / "one.cl") + "\n" + bytes_in(sources / "two.cl"));
}

TEST_CASE("many guarded headers may all include each other") {
  constexpr int headers = 40;
  std::vector<source_file> files;
  std::string earlier;
  for (int i = 0; i < headers; ++i) {
    const std::string name = "layer" + std::to_string(i);
    std::ostringstream text;
    if (i % 2 == 0) {
      text << "#pragma once\n";
    } else {
      text << "// A classic guard.\n#ifndef H_" << name << "\n#define H_" << name << "\n";
    }
    text << earlier << "enum { " << name << " = " << i << " };\n" << (i % 2 == 0 ? "" : "#endif\n");
    files.push_back({name + ".h", text.str()});
    earlier += "#include \"" + name + ".h\"\n";
  }
  files.push_back({"main.cl", earlier + answering("layer0, layer39")});
  CHECK(answers_of(program::from_sources(test_device(), files), 2) == numbers{0, 39});
}

TEST_CASE("a program built again in one context sees the change to an included file") {
  const scratch_folder scratch;
  const fs::path header = scratch / "value.h";
  const std::string source = "#include \"" + header.string() + "\"\n" + answering("VALUE");
  for (const std::uint32_t value : {1U, 2U}) {
    write_source(header, "#define VALUE " + std::to_string(value));
    CHECK(answers_of(program(test_device(), source)) == numbers{value});
  }
}

TEST_CASE("the working folder does not hide a folder in the compiler options") {
  struct working_folder {
    fs::path before = fs::current_path();
    ~working_folder() { fs::current_path(before); }
  };
  const context& device = test_device();
  const scratch_folder scratch;
  const working_folder restored;
  fs::current_path(scratch.path());
  const std::string source = "#include \"value.h\"\n" + answering("VALUE");
  write_source(scratch / "value.h", "#define VALUE 1\n");
  write_source(scratch / "beside.cl", source);
  CHECK(answers_of(program(device, source, {.compiler_options = "-DLOW=-INFINITY"})) == numbers{1});
  for (const std::uint32_t value : {2U, 3U}) {
    write_source(scratch / "inc/value.h", "#define VALUE " + std::to_string(value) + "\n");
    CHECK(answers_of(program(device, source, {.compiler_options = "-I inc"})) == numbers{value});
  }
  write_source(scratch / "my inc/value.h", "#define VALUE 4\n");
  const std::vector<source_file> files{{"main.cl", source}};
  for (const std::string options : {"-w -Iabsent -I\"my inc\"", "-I  \"my inc\" -Iinc"}) {
    CHECK_THAT(detail::expand(files, {}, {.compiler_options = options}).text,
               ContainsSubstring("VALUE 4"));
  }
  CHECK(answers_of(program::from_files(device, {"beside.cl"}, {.compiler_options = "-Iinc"})) ==
        numbers{1});
}

TEST_CASE("a program whose options name a file to read is never taken from a cache") {
  const auto complete = [](const std::string& options) {
    const std::vector<source_file> files{{"main.cl", answering("1")}};
    return detail::expand(files, {}, {.compiler_options = options}).complete;
  };
  CHECK_FALSE(complete("-include value.h"));
  CHECK_FALSE(complete("-w -imacros value.h"));
  CHECK_FALSE(complete("--include=value.h"));
  CHECK_FALSE(complete("-Iinc"));
  CHECK(complete("-DNOTE=no-include"));
}

TEST_CASE("the log has the user's own file names and line numbers") {
  const std::vector<source_file> files{
      {"lib/inner.h", byte_order_mark + "#pragma once\r\n\r\nenum { a = in_header };\r\n"},
      {"lib/outer.h", "#ifndef OUTER\n#define OUTER\n#include \"inner.h\"\n#endif"},
      {"first file.cl",
       "enum { b = at_the_top };\n"
       "#include <copse/device.h>\n"
       "#include \"lib/outer.h\"\n"
       "#include \"lib/outer.h\"\n"
       "enum { c = after_includes };\n"
       "#if 0\n"
       "#include \"lib/inner.h\"\n"
       "#else\n"
       "enum { d = after_else };\n"
       "#endif\n"
       "#ifdef UNDEFINED\n"
       "#include \"lib/inner.h\"\n"
       "#endif\n"
       "enum { e = after_endif };\n"
       "#include /* two\n"
       "lines */ \\\n"
       "  \"lib/inner.h\"\n"
       "enum { f = after_continuation };"},
      {"second.cl", "\nenum { g = in_second };\n"}};
  try {
    static_cast<void>(
        program::from_sources(test_device(), files, {.defines = {{"ONE", "1"}, {"TWO", "2"}}}));
    FAIL("the program was built");
  } catch (const build_error& failure) {
    const std::string log = failure.log();
    CHECK_THAT(failure.what(), EndsWith(log));
    CHECK_THAT(failure.what(), ContainsSubstring(test_device().device().name));
    for (const auto& [word, place] : {std::pair{"in_header", "lib/inner.h:3:"},
                                      {"at_the_top", "first file.cl:1:"},
                                      {"after_includes", "first file.cl:5:"},
                                      {"after_else", "first file.cl:9:"},
                                      {"after_endif", "first file.cl:14:"},
                                      {"after_continuation", "first file.cl:18:"},
                                      {"in_second", "second.cl:2:"}}) {
      CHECK_THAT(complaint_about(word, log), ContainsSubstring(place));
    }
  }
}

TEST_CASE("the logs of drivers that ignore line marks get the user's files and lines") {
  const detail::expanded_source source{"", {{2, "first.cl", 1}, {10, "input.cl", 5}}};
  for (const std::string whole : {"<kernel>", "input.cl"}) {
    std::string log;
    for (const char* rest : {":3:7: error\n", ":12:1: note\n"}) {
      log.append(whole).append(rest);
    }
    CHECK(detail::with_origins(log, source) == "first.cl:2:7: error\ninput.cl:7:1: note\n");
  }
  const std::string heeded = "my_input.cl:3:7: error\n./input.cl:3:7: error\n";
  CHECK(detail::with_origins(heeded, source) == heeded);
}

TEST_CASE("a user's file may have the name that a driver gives the whole program") {
  const std::vector<source_file> files{{"first.cl", "\n\n\n"},
                                       {"input.cl", "\n\nconstant int a = mistake;\n"}};
  CHECK_REFUSED(build_error, program::from_sources(test_device(), files), "input.cl:3:");
}

TEST_CASE("a type name that is pasted, or in a skipped branch, does not need double") {
  const program built(test_device(), R"(
      #undef cl_khr_fp64
      #undef __opencl_c_fp64
      #define double this_device_has_no_double
      #include <copse/device.h>
      #define CAT(a, b) a##b
      kernel void pasted(global const CAT(copse_bst_, u32)* tree, global uint* out) {
        const CAT(copse_pair_, u32_i32) key = {1, 2};
        *out = CAT(copse_bst_u32_, find)(tree, key.first);
      }
      #ifdef cl_khr_fp64
      kernel void skipped(global const copse_btree_f64* tree) {}
      #endif)");
  CHECK(built.kernel_names() == std::vector<std::string>{"pasted"});
}

TEST_CASE("a missing include is a build error at its line") {
  CHECK_REFUSED(build_error, program(test_device(), "\n#include \"absent.h\"\n"),
                "source.cl:2:", "absent.h");
}

TEST_CASE("a missing file, a folder and a list without sources are refused") {
  const scratch_folder scratch;
  CHECK_REFUSED(file_error, program::from_files(test_device(), {scratch / "absent.cl"}),
                "absent.cl", "No such file");
  CHECK_REFUSED(file_error, program::from_files(test_device(), {scratch.path()}),
                scratch.path().string());
  CHECK_REFUSED(usage_error, program::from_files(test_device(), {}), "source");
  CHECK_REFUSED(usage_error, program::from_sources(test_device(), {{"only.h", ""}}), "header");
}

TEST_CASE("a program without kernels says so when asked for one") {
  const program empty(test_device(), "");
  CHECK(empty.kernel_names().empty());
  CHECK_REFUSED(usage_error, kernel(empty, "square"), "'square'", "none");
}

}  // namespace
}  // namespace copse::test
