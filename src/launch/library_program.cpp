#include "launch/library_program.hpp"

#include <algorithm>

#include "launch/builds.hpp"
#include "launch/bundles.hpp"
#include "launch/work_group.hpp"
#include "library_sources.hpp"
#include "runtime/context_state.hpp"
#include "runtime/vendor.hpp"

namespace copse::detail {
namespace {

/// Finds a program by its short description, without expanding its source again.
struct library_programs {
  explicit library_programs(const context_state& /*state*/) {}

  std::mutex mutex;
  std::map<std::string, std::shared_ptr<built_program>> by_description;
};

/// Whether the kernel takes its place from the macros of portable.h alone. In a folded range, any
/// other would repeat the work of the first layer.
bool is_foldable(std::string_view source, const std::string& kernel) {
  const std::size_t start = std::min(source.find("kernel void " + kernel + "("),
                                     source.find("GROUP_KERNEL " + kernel + "("));
  if (start == std::string_view::npos) {
    return false;
  }
  const std::string_view body = source.substr(start, source.find("\n}", start) - start);
  const auto uses = [&](std::string_view word) {
    return body.find(word) != std::string_view::npos;
  };
  return (uses("COPSE_ITEM") || uses("COPSE_GROUP")) && !uses("get_group_id(0)") &&
         !uses("get_num_groups(0)") && !uses("get_global_id(0)") && !uses("get_global_size(0)");
}

}  // namespace

library_program::library_program(const context& device,
                                 std::initializer_list<std::string_view> files,
                                 const std::vector<number>& defines)
    : device_(device) {
  std::string description;
  for (const std::string_view name : files) {
    description.append(name).push_back(' ');
  }
  for (const number& define : defines) {
    description.append(define.name).append(std::to_string(define.value)).push_back(' ');
  }

  auto& known = state_of(device).part<library_programs>();
  std::unique_lock lock(known.mutex);
  built_ = known.by_description[description];
  lock.unlock();
  if (built_) {
    return;
  }

  const std::vector<source_file> all = library_sources();
  std::vector<std::string_view> names = files.size() == 1 && defines.empty()
                                            ? bundle_of(*files.begin(), device.device())
                                            : std::vector(files);
  names.insert(names.begin(), "launch/compiling.h");
  std::vector<source_file> chosen;
  chosen.reserve(names.size());
  for (const std::string_view name : names) {
    chosen.push_back(*std::ranges::find(all, name, &source_file::name));
  }
  program_options options;
  // PoCL keeps its own cache, and asking it for a binary compiles every kernel twice.
  options.disk_cache =
      device.device().kind != device_kind::cpu || device.device().platform != pocl_platform;
  options.defines["ITEMS"] = std::to_string(group_items(device.device()));
  for (const number& define : defines) {
    options.defines[std::string(define.name)] = std::to_string(define.value);
  }

  const expanded_source source = expand(chosen, all, options);
  built_ = build_program(device, source, options);
  for (const std::string& name : built_->kernel_names()) {
    const auto state = built_->kernel_named(name);
    state->of_library = true;
    state->foldable = is_foldable(source.text, name);
  }
  lock.lock();
  known.by_description[description] = built_;
}

kernel library_program::operator[](std::string_view name) const {
  return internals::make<kernel>(device_, built_->kernel_named(name), true);
}

}  // namespace copse::detail
