#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <set>
#include <string>

#include <copse/kernel.hpp>

#include "harness/test_device.hpp"
#include "runtime/number_kernels.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

using std::to_string;
using sizes = std::array<std::uint32_t, 3>;

kernel sized(const char* name) {
  return {program(test_device(), R"(
      void report(global uint* shape) {
        if (get_global_id(0) + get_global_id(1) + get_global_id(2) != 0) return;
        for (uint axis = 0; axis < 3; ++axis) {
          shape[axis] = axis < get_work_dim() ? get_global_size(axis) : 1;
          shape[3 + axis] = axis < get_work_dim() ? get_local_size(axis) : 1;
        }
        shape[6] = get_work_dim();
      }
      kernel void visit(global uint* shape, global uint* visits, uint nx, uint ny, uint nz) {
        report(shape);
        const size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
        if (x < nx && y < ny && z < nz) atomic_inc(&visits[(z * ny + y) * nx + x]);
      }
      kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(global uint* shape) {
        report(shape);
      }
      // Each work-item fills its share of the tile, then sums that of the next one.
      kernel void share(global uint* sums, local uint* tile, uint each) {
        for (uint i = 0; i < each; ++i) tile[get_local_id(0) * each + i] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        uint sum = 0;
        const size_t next = (get_local_id(0) + 1) % get_local_size(0);
        for (uint i = 0; i < each; ++i) sum += tile[next * each + i];
        sums[get_global_id(0)] = sum;
      }
      kernel void hoard(global uint* out, local uchar* small, local uchar* large) {
        local uint own[256];
        own[get_local_id(0)] = small[0] = large[0] = out[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[0] = own[out[1]] + 1;
      })"),
          name};
}

struct launch_shape {
  sizes global;
  sizes local;
  std::uint32_t dimensions;
};

launch_shape shape_in(const number_array& reported) {
  const numbers all = reported.to_vector();
  return {{all[0], all[1], all[2]}, {all[3], all[4], all[5]}, all[6]};
}

/// Launches, and checks what holds for any range: each wanted work-item runs once, in groups that
/// the kernel allows and that the event reports, and no group is wholly surplus.
launch_shape visit(const ndrange& range, sizes wanted) {
  CAPTURE(wanted[0], wanted[1], wanted[2]);
  const kernel visitor = sized("visit");
  number_array reported(test_device(), 7);
  number_array visits(test_device(), wanted[0] * wanted[1] * wanted[2]);
  const event done = visitor(range, reported, visits, wanted[0], wanted[1], wanted[2]);
  CHECK(visits.to_vector() == numbers(visits.size(), 1));

  const launch_shape shape = shape_in(reported);
  CHECK(done.work_group_size() == std::size_t{shape.local[0]} * shape.local[1] * shape.local[2]);
  CHECK(done.work_group_size() <= visitor.max_work_group_size());
  for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
    CHECK(shape.global[axis] - wanted[axis] < shape.local[axis]);
  }
  return shape;
}

TEST_CASE("an exact range launches exactly its work-items, in one to three dimensions") {
  for (const std::uint32_t count : {1U, 255U, 257U, 4096U, 10'007U}) {
    CHECK(visit(ndrange{count}, {count, 1, 1}).global == sizes{count, 1, 1});
  }
  const launch_shape flat = visit(ndrange{30, 7}, {30, 7, 1});
  CHECK(flat.global == sizes{30, 7, 1});
  CHECK(flat.dimensions == 2);
  // GPUs allow fewer work-items in the third dimension than in a group.
  const launch_shape deep = visit(ndrange{1, 1, 512}, {1, 1, 512});
  CHECK(deep.global == sizes{1, 1, 512});
  CHECK(deep.dimensions == 3);
  CHECK(visit(ndrange{6, 5, 4}, {6, 5, 4}).global == sizes{6, 5, 4});
}

TEST_CASE("on a CPU, exact ranges of many sizes share a few sizes of group") {
  if (test_device().device().kind != device_kind::cpu) {
    SKIP("only drivers for CPUs compile a kernel for each size of group");
  }
  std::set<std::uint32_t> chosen;
  for (std::uint32_t count = 1000; count < 5000; count += 101) {
    chosen.insert(visit(ndrange{count}, {count, 1, 1}).local[0]);
  }
  CHECK(chosen.size() <= 4);
  // Alone in its group, each work-item of a long range would be slow.
  CHECK(visit(ndrange{1'048'585}, {1'048'585, 1, 1}).local[0] > 1);
}

TEST_CASE("at_least rounds up to whole work-groups of a size that suits the device") {
  const kernel visitor = sized("visit");
  const std::size_t multiple =
      std::min(visitor.preferred_multiple(), visitor.max_work_group_size());
  for (const std::uint32_t count : {1U, 255U, 256U, 257U, 10'007U}) {
    CHECK(visit(at_least(count), {count, 1, 1}).local[0] % multiple == 0);
  }
  CHECK(visit(at_least(101, 37), {101, 37, 1}).dimensions == 2);
  CHECK(visit(at_least(1, 1, 300), {1, 1, 300}).dimensions == 3);
  CHECK(visit(at_least(33, 3, 5), {33, 3, 5}).dimensions == 3);
}

TEST_CASE("an explicit local size is used as it is, up to the kernel's largest") {
  CHECK(visit(ndrange{12}.local(3), {12, 1, 1}).local == sizes{3, 1, 1});
  CHECK(visit(at_least(13).local(3), {13, 1, 1}).global == sizes{15, 1, 1});
  CHECK(visit(at_least(5, 3).local(2, 4), {5, 3, 1}).global == sizes{6, 4, 1});
  CHECK(visit(ndrange{4, 6, 2}.local(2, 3, 2), {4, 6, 2}).local == sizes{2, 3, 2});
  const std::size_t most =
      std::min(sized("visit").max_work_group_size(), test_device().device().max_work_item_sizes[0]);
  CHECK(visit(at_least(5).local(most), {5, 1, 1}).local[0] == most);
}

TEST_CASE("a range with a size of zero runs nothing") {
  number_array reported(test_device(), 7);
  for (const ndrange& range : {ndrange{0}, at_least(0), ndrange{4, 0}, at_least(0, 4),
                               at_least(2, 0, 2), ndrange{0}.local(4)}) {
    CHECK(sized("visit")(range, reported, reported, 0U, 0U, 0U).work_group_size() == 0);
  }
  CHECK(reported.to_vector() == numbers(7));
}

TEST_CASE("a local size that cannot work is refused with both values") {
  const kernel visitor = sized("visit");
  const std::size_t most = visitor.max_work_group_size();
  const std::size_t deepest = test_device().device().max_work_item_sizes[2];
  constexpr std::size_t huge = std::numeric_limits<std::size_t>::max();
  number_array reported(test_device(), 7);
  const auto launch = [&](const ndrange& range) { visitor(range, reported, reported, 0U, 0U, 0U); };

  CHECK_REFUSED(usage_error, launch(ndrange{100}.local(7)), "'visit'", "7", "100", "divide");
  CHECK_REFUSED(usage_error, launch(ndrange{8, 9}.local(4, 2)), "4 x 2", "8 x 9", "divide");
  CHECK_REFUSED(usage_error, launch(at_least(5).local(most + 1)), "'visit'", to_string(most + 1),
                to_string(most));
  CHECK_REFUSED(usage_error, launch(at_least(5, 5).local(most, 2)), to_string(most) + " x 2",
                "too large");
  CHECK_REFUSED(usage_error, launch(at_least(1, 1, 1).local(1, 1, deepest + 1)),
                to_string(deepest + 1), to_string(deepest));
  CHECK_REFUSED(usage_error, launch(at_least(1, 1).local(huge / 2 + 1, 2)), "too large");
  CHECK_REFUSED(usage_error, launch(ndrange{8}.local(0)), "'visit'", "0");
  CHECK_REFUSED(usage_error, launch(ndrange{8, 8}.local(4)), "'visit'", "dimensions");
  CHECK_REFUSED(usage_error, launch(ndrange{8}.local(4, 1)), "'visit'", "dimensions");
  CHECK_REFUSED(usage_error, launch(at_least(huge)), "'visit'");
  CHECK_REFUSED(usage_error, launch(ndrange{4, -3}), "-3");
  CHECK(reported.to_vector() == numbers(7));
}

TEST_CASE("a kernel's required work-group size is its automatic one, and no other will do") {
  const kernel fixed = sized("fixed");
  number_array reported(test_device(), 7);
  fixed(at_least(5, 3), reported);
  CHECK(shape_in(reported).local == sizes{4, 2, 1});
  CHECK(shape_in(reported).global == sizes{8, 4, 1});
  CHECK_REFUSED(usage_error, fixed(ndrange{8, 4}.local(2, 2), reported), "2 x 2", "4 x 2");
  CHECK_REFUSED(usage_error, fixed(ndrange{6, 4}, reported), "4 x 2", "6 x 4");
  CHECK_REFUSED(usage_error, fixed(ndrange{8}, reported), "4 x 2");
}

TEST_CASE("the automatic work-group shrinks until its local memory fits") {
  const std::size_t capacity = test_device().device().local_memory;
  for (const std::size_t items : {5U, 1U}) {
    const auto each = static_cast<std::uint32_t>((capacity - 64) / items / 4);
    number_array sums(test_device(), 16);
    const event done = sized("share")(ndrange{16}, sums, local_per_item<std::uint32_t>(each), each);
    CHECK(done.work_group_size() <= items);
    CHECK(done.work_group_size() > items / 2);
    CHECK(sums.to_vector() == numbers(16, each));
  }
}

TEST_CASE("local memory of any size up to the device's is granted") {
  const kernel share = sized("share");
  const std::size_t room = (test_device().device().local_memory - share.local_memory()) / 4;
  for (const std::size_t count : {room, std::size_t{0}}) {
    number_array sums(test_device(), {9});
    share(ndrange{1}, sums, local<std::uint32_t>(count), static_cast<std::uint32_t>(count));
    CHECK(sums.read()[0] == count);
  }
}

TEST_CASE("more local memory than the device has is refused with both sizes") {
  const kernel hoard = sized("hoard");
  const device_info& device = test_device().device();
  const std::size_t capacity = device.local_memory;
  number_array out(test_device(), 2);
  const auto bytes = [](std::size_t count) { return local<std::uint8_t>(count); };

  CHECK_REFUSED(usage_error, hoard(ndrange{1}, out, bytes(1), bytes(capacity + 1)), "'hoard'",
                "'large'", to_string(capacity + 1), to_string(capacity), device.name);
  CHECK_REFUSED(usage_error, hoard(ndrange{1}, out, bytes(capacity / 2), bytes(capacity / 2 + 1)),
                "'large'", to_string(capacity));
  CHECK_REFUSED(usage_error, hoard(ndrange{1}, out, bytes(1), bytes(capacity - 512)),
                to_string(capacity - 512), to_string(capacity));
  CHECK_REFUSED(usage_error,
                hoard(ndrange{4}.local(4), out, bytes(1), local_per_item<std::uint8_t>(capacity)),
                to_string(4 * capacity), to_string(capacity));
  CHECK_REFUSED(usage_error,
                hoard(at_least(4), out, bytes(1), local_per_item<std::uint8_t>(capacity + 1)),
                "'large'", to_string(capacity));
  // In bytes, this count wraps round to 4.
  CHECK_REFUSED(usage_error,
                sized("share")(ndrange{1}, out, local<std::uint32_t>((1UL << 62) + 1), 0U),
                "'tile'", to_string(capacity));

  hoard(ndrange{1}, out, bytes(1), bytes(capacity / 2));
  CHECK(out.read()[0] == 1);
}

TEST_CASE("a kernel's limits are its driver's, whatever arguments it has had") {
  const kernel hoard = sized("hoard");
  const auto driver_says = [&](cl_kernel_work_group_info what) {
    std::uint64_t value = 0;
    REQUIRE(clGetKernelWorkGroupInfo(hoard.native(), test_device().device().native, what,
                                     sizeof value, &value, nullptr) == CL_SUCCESS);
    return value;
  };
  CHECK(hoard.max_work_group_size() == driver_says(CL_KERNEL_WORK_GROUP_SIZE));
  CHECK(hoard.preferred_multiple() == driver_says(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE));
  CHECK(hoard.private_memory() == driver_says(CL_KERNEL_PRIVATE_MEM_SIZE));

  number_array out(test_device(), 2);
  hoard(ndrange{1}, out, local<std::uint8_t>(4096), local<std::uint8_t>(4096));
  CHECK(sized("hoard").local_memory() >= 1024);
  CHECK(sized("hoard").local_memory() < 2048);
}

}  // namespace
}  // namespace copse::test
