#pragma once

// A layer between a program and the real OpenCL driver, linked ahead of the ICD loader or loaded
// with LD_PRELOAD. PoCL forgives every mistake with SVM; this layer refuses them, as a GPU with
// memory of its own might. It reports these breaches:
//
//   - device use of an allocation under a write map, and a device write under any map
//   - a map that is empty or overlaps another, and an unmap of what is not mapped
//   - a free that is mapped, or has work that the host has not seen end
//   - a pointer that is not SVM, or a range that leaves its allocation
//   - work on two queues that conflicts on an allocation, with nothing to order it
//   - a host write outside a write map (on CPUs; other devices lose such writes by themselves)
//   - an allocation that a kernel can reach through pointers, but that was not declared
//   - any allocation or OpenCL object that is left at exit, or released too often
//
// A call in breach is not passed on. A breach that nobody takes fails the process at exit.
//
// If `$COPSE_TEST_SOURCES` names a folder, the source of every program is saved there.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <copse/detail/opencl.hpp>

namespace copse::test::strict {

/// The status of a process that leaves a breach or a leak behind.
constexpr int breach_exit_status = 70;

/// The breaches since the last call.
[[nodiscard]] std::vector<std::string> take_breaches();

/// What the process holds of the driver's.
struct holdings {
  std::size_t allocations = 0;  ///< Of SVM.
  std::size_t buffers = 0;      ///< Plain ones, on the device.
  std::size_t objects = 0;      ///< Contexts, queues, buffers, programs, kernels and events.
  std::uint64_t bytes = 0;      ///< In SVM, and in buffers on the device.

  friend bool operator==(const holdings&, const holdings&) = default;
};

[[nodiscard]] holdings held();

/// How often the process has launched kernels of this name.
[[nodiscard]] std::size_t launches_of(const std::string& kernel);

/// The most work-items that any launch has asked for in one dimension, granted or not, since the
/// last call.
[[nodiscard]] std::size_t take_longest_range();

/// How often the process has mapped SVM, and how many of those maps are open.
struct map_counts {
  std::size_t made = 0;
  std::size_t open = 0;
};

[[nodiscard]] map_counts svm_maps();

/// Whether host writes outside a map are seen on the device of this context.
[[nodiscard]] bool sees_host_writes(cl_context context);

/// How much less than the real one each device claims to be. The limits are enforced too.
struct pose {
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  /// A GPU with coarse-grained SVM only, which does not share the host's memory.
  bool discrete = false;
  bool no_svm = false;
  /// From NVIDIA, whose SVM is so dear that memory starts in plain buffers.
  bool nvidia = false;
  /// From AMD, whose driver refuses a map that starts inside an allocation. `nvidia` overrides it.
  bool amd = false;
  /// Without 64-bit atomics and `double`: a program that uses either does not build.
  bool few_features = false;
  /// Named as Mesa's device for CPUs.
  bool llvmpipe = false;
  std::size_t memory = unlimited;  ///< For each context.
  std::size_t max_allocation = unlimited;
  std::size_t work_group_size = unlimited;
  std::size_t local_memory = unlimited;
  std::size_t global_size = unlimited;  ///< In each dimension.
};

/// From names joined by commas: "discrete", "little-memory", "small-groups", "nvidia", "amd",
/// "few-features" and "no-svm". "amd" brings work-groups of 256, and a limit on the global size
/// that is small enough for tests to reach.
[[nodiscard]] pose pose_named(std::string_view names);

/// At first, the pose that `$COPSE_TEST_POSE` names.
[[nodiscard]] pose current_pose();

/// Takes a pose until the end of the scope. A context reads its device's limits once, so make a
/// new one inside the scope.
class scoped_pose {
 public:
  explicit scoped_pose(const pose& lesser);
  scoped_pose(const scoped_pose&) = delete;
  scoped_pose& operator=(const scoped_pose&) = delete;
  ~scoped_pose();

 private:
  pose saved_;
};

enum class fault {
  allocation,  ///< Of SVM or of a buffer.
  map,
  build,
  enqueue,  ///< Of anything but a map.
  flush,
  /// The launch is accepted, but the kernel does not run and its event reports failure. Later
  /// kernels of its context would work on garbage, so they do not run either, but report success.
  kernel,
};

/// Fails the `nth` call of a kind from now, counting from 1 over all threads, and with `lasting`
/// all later ones in the scope too. One may live at a time.
class scoped_fault {
 public:
  scoped_fault(fault kind, std::size_t nth, bool lasting = false);
  scoped_fault(const scoped_fault&) = delete;
  scoped_fault& operator=(const scoped_fault&) = delete;
  ~scoped_fault();

  /// Whether there has been an `nth` call.
  [[nodiscard]] bool struck() const;
  /// Fails no more calls. After a failed kernel, its context's kernels still do not run.
  void disarm();
};

/// Inside all such scopes, a source is compiled once for each `cl_context`, with its first options.
/// A test can then afford a new `copse::context` around the same one for every fault.
class scoped_program_reuse {
 public:
  scoped_program_reuse();
  scoped_program_reuse(const scoped_program_reuse&) = delete;
  scoped_program_reuse& operator=(const scoped_program_reuse&) = delete;
  ~scoped_program_reuse();
};

}  // namespace copse::test::strict
