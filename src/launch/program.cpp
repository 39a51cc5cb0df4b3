#include <copse/program.hpp>

#include <copse/error.hpp>

#include "launch/builds.hpp"
#include "launch/source_text.hpp"

namespace copse {
namespace {

std::vector<source_file> unnamed(std::string source) { return {{"source.cl", std::move(source)}}; }

}  // namespace

program::program(const context& device, std::vector<source_file> files,
                 std::vector<source_file> headers, program_options options)
    : device_(device),
      files_(std::move(files)),
      headers_(std::move(headers)),
      options_(std::move(options)) {
  if (files_.empty()) {
    throw usage_error("a program needs at least one source file that is not a header");
  }
  inner_ = detail::build_program(device_, detail::expand(files_, headers_, options_), options_);
}

program::program(const context& device, std::string source, program_options options)
    : program(device, unnamed(std::move(source)), {}, std::move(options)) {}

program program::from_sources(const context& device, std::vector<source_file> files,
                              program_options options) {
  std::vector<source_file> compiled;
  std::vector<source_file> headers;
  for (source_file& file : files) {
    (file.name.ends_with(".h") ? headers : compiled).push_back(std::move(file));
  }
  return {device, std::move(compiled), std::move(headers), std::move(options)};
}

program program::from_files(const context& device, const std::vector<std::filesystem::path>& files,
                            program_options options) {
  std::vector<source_file> compiled;
  compiled.reserve(files.size());
  for (const std::filesystem::path& path : files) {
    compiled.push_back(detail::read_source(path));
  }
  return {device, std::move(compiled), {}, std::move(options)};
}

std::string program::source() const {
  std::string text;
  for (const source_file& file : files_) {
    text += text.empty() || text.ends_with('\n') ? file.text : "\n" + file.text;
  }
  return text;
}

std::vector<std::string> program::kernel_names() const { return inner_->kernel_names(); }

void program::rebuild_from(std::string source) {
  *this = program(device_, unnamed(std::move(source)), headers_, options_);
}

void program::rebuild(program_options options) {
  *this = program(device_, files_, headers_, std::move(options));
}

cl_program program::native() const noexcept { return inner_->native(); }

}  // namespace copse
