#pragma once

#include <concepts>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <copse/context.hpp>
#include <copse/detail/internals.hpp>

namespace copse {

namespace detail {
class built_program;
}

/// A file of OpenCL C held in memory. The CMake function `copse_embed` makes lists of these.
struct source_file {
  std::string name;
  std::string text;
};

struct program_options {
  /// Macros, by name. A value is one line of OpenCL C.
  std::map<std::string, std::string> defines{};
  /// Folders to search for `#include`, after that of the including file.
  std::vector<std::filesystem::path> include_paths{};
  /// Passed to the compiler as they are, such as "-cl-fast-relaxed-math".
  std::string compiler_options{};
  /// Whether to keep the binary under `$XDG_CACHE_HOME/copse`. `COPSE_CACHE=off` overrides it.
  bool disk_cache = true;
  /// A promise that no kernel lets the address of an `array` argument outlive its launch. Arrays
  /// can then stay in plain device memory, where that is cheaper than shared virtual memory.
  bool plain_arguments = false;
};

/// OpenCL C, compiled for a context's device. The same source and options are built once per
/// context. Throws `build_error` with the compiler's log, which has your file names and lines.
class program {
 public:
  /// From a string, which the log calls "source.cl".
  program(const context& device, std::string source, program_options options = {});

  /// From files in memory. Those named `*.h` are there to be included; the others are compiled as
  /// one unit, in order.
  [[nodiscard]] static program from_sources(const context& device, std::vector<source_file> files,
                                            program_options options = {});
  /// From files on disk, compiled as one unit, in order. Throws `file_error` if one is unreadable.
  [[nodiscard]] static program from_files(const context& device,
                                          const std::vector<std::filesystem::path>& files,
                                          program_options options = {});

  // Moving copies, so that no program is ever empty.
  program(const program&) = default;
  program& operator=(const program&) = default;
  ~program() = default;

  /// The compiled files' text as it was given, joined in order.
  [[nodiscard]] std::string source() const;
  [[nodiscard]] const program_options& options() const noexcept { return options_; }
  [[nodiscard]] std::vector<std::string> kernel_names() const;

  /// Builds again with new source, or with new options in place of the old. Kernels made before
  /// keep the old code. If the build fails, the program stays as it was.
  template <std::convertible_to<std::string> Source>  // So that braces always mean options.
  void rebuild(Source&& source) {
    rebuild_from(std::forward<Source>(source));
  }
  void rebuild(program_options options);

  /// Not retained for the caller.
  [[nodiscard]] cl_program native() const noexcept;

 private:
  friend detail::internals;
  friend class kernel;
  program(const context& device, std::vector<source_file> files, std::vector<source_file> headers,
          program_options options);

  void rebuild_from(std::string source);

  context device_;
  std::vector<source_file> files_;
  std::vector<source_file> headers_;
  program_options options_;
  std::shared_ptr<detail::built_program> inner_;
};

}  // namespace copse
