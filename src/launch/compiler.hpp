#pragma once

#include <memory>
#include <string>

#include <copse/program.hpp>

#include "launch/built_program.hpp"
#include "runtime/context_state.hpp"

namespace copse::detail {

/// One build. It has its own share in all that it needs, so it may outlive its context.
class compilation {
 public:
  compilation(const context_state& state, expanded_source source, const program_options& options);

  /// Everything that the binary depends on.
  [[nodiscard]] const std::string& key() const noexcept { return key_; }

  /// From the disk cache, or else the compiler. Throws `build_error`.
  [[nodiscard]] std::shared_ptr<built_program> operator()() const;

 private:
  using signed_program = std::pair<cl::Program, std::vector<signature>>;

  [[nodiscard]] cl_int build_for_device(const cl::Program& native, const std::string& flags) const;
  [[nodiscard]] cl::Program compile(const expanded_source& source, const std::string& flags) const;
  [[nodiscard]] signed_program compile_with_signatures() const;
  [[nodiscard]] std::shared_ptr<built_program> from_cache() const;

  device_info info_;
  cl::Context context_;
  expanded_source source_;
  std::string flags_;
  std::string key_;
  bool on_disk_;
};

}  // namespace copse::detail
