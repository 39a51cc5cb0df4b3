#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include <copse/array.hpp>

#include "harness/catch.hpp"
#include "harness/test_device.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

auto own_buffer(const context& device, cl_mem_flags flags, std::size_t bytes) {
  return std::unique_ptr<std::remove_pointer_t<cl_mem>, decltype(&clReleaseMemObject)>(
      clCreateBuffer(device.native(), flags, bytes, nullptr, nullptr), clReleaseMemObject);
}

TEST_CASE("an array is copied to a buffer of your own and back, whatever its flags") {
  const auto flags =
      static_cast<cl_mem_flags>(GENERATE(CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY));
  const context& device = test_device();
  const std::vector<std::uint16_t> values{1, 2, 3, 4, 5};
  const auto own = own_buffer(device, flags, 11);
  array<std::uint16_t>(device, values).copy_to(own.get());

  std::vector<std::uint16_t> seen(values.size());
  REQUIRE(clEnqueueReadBuffer(device.native_queue(), own.get(), CL_TRUE, 0, 10, seen.data(), 0,
                              nullptr, nullptr) == CL_SUCCESS);
  CHECK(seen == values);
  CHECK(array<std::uint16_t>::from_buffer(device, own.get(), 5).to_vector() == values);
  CHECK(array<std::uint16_t>::from_buffer(device, own.get(), 0).empty());
}

TEST_CASE("a buffer that is null, too small or another context's is refused") {
  const context& device = test_device();
  const context other(device.device());
  const auto own = own_buffer(device, CL_MEM_READ_WRITE, 11);
  array<std::uint32_t> values(device, 3);
  CHECK_REFUSED(usage_error, values.copy_to(own.get()), "12 bytes", "has 11");
  CHECK_REFUSED(usage_error, values.copy_to(nullptr), "null");
  CHECK_REFUSED(usage_error, array<std::uint32_t>::from_buffer(device, own.get(), 3), "has 11");
  CHECK_REFUSED(usage_error, array<std::uint32_t>::from_buffer(other, own.get(), 1),
                "this context");
  values.resize(2);
  const auto writing = values.write();
  CHECK_REFUSED(usage_error, values.copy_to(own.get()), "guard");
}

}  // namespace
}  // namespace copse::test
