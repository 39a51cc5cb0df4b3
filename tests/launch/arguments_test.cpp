#include <array>
#include <cstdint>
#include <future>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <copse/kernel.hpp>

#include "harness/test_device.hpp"
#include "runtime/gate.hpp"
#include "runtime/number_kernels.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

template <class Argument>
constexpr bool can_pass = std::is_invocable_v<kernel, ndrange, Argument>;

static_assert(can_pass<int> && can_pass<number_array&> && can_pass<cl_mem>);
static_assert(!can_pass<int*> && !can_pass<const void*> && !can_pass<std::nullptr_t>);
static_assert(!can_pass<int (&)[4]> && !can_pass<numbers&> && !can_pass<std::span<int>>);
static_assert(!can_pass<std::string_view> && !can_pass<guard<int>&>);

kernel taking(const char* name) {
  return {program(test_device(), R"(
      #include <copse/device.h>
      typedef struct { uchar tag; ulong wide; float scale; } record;
      typedef uint amount;

      kernel void scalars(global long* out, char a, uchar b, short c, ushort d, int e,
                          unsigned int f, long g, const ulong h, float i) {
        out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e;
        out[5] = f; out[6] = g; out[7] = h; out[8] = (long)(i * 4);
      }
      kernel void vectors(global float4* out, global const int2* in, float4 a, float3 b, uchar16 c) {
        *out = a + (float4)(b, c.sf) + convert_float4((int4)(in[1], in[0]));
      }
      kernel void records(global record* out, record in, amount extra) {
        out[1] = in;
        out[1].wide += extra;
      }
      kernel void pairs(global copse_pair_u32_i64* out, copse_pair_u32_i64 in, copse_row row) {
        out[1].first = row == COPSE_NPOS ? in.first : 0;
        out[1].second = in.second;
      }
      kernel void qualified(global volatile uint* restrict out, constant uint* table,
                            const global uint* const fixed, global const void* raw) {
        *out = table[1] + fixed[1] + ((global const uint*)raw)[1];
      }
      kernel void scale(global const uint* input, global uint* output, uint factor) {
        output[get_global_id(0)] = input ? factor * input[get_global_id(0)] : factor;
      }
      kernel void reverse(global uint* values, local uint* tile) {
        tile[get_local_id(0)] = values[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        values[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
      })"),
          name};
}

struct record {
  std::uint8_t tag;
  std::uint64_t wide;
  float scale;
};

std::shared_ptr<_cl_mem> own_buffer(const context& device, numbers content) {
  cl_mem made = clCreateBuffer(device.native(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                               content.size() * sizeof(content[0]), content.data(), nullptr);
  REQUIRE(made != nullptr);
  return {made, clReleaseMemObject};
}

TEST_CASE("every scalar type reaches a kernel, under any of its names on the host") {
  enum class colour : std::uint16_t { last = 65535 };
  array<std::int64_t> out(test_device(), 9);
  taking("scalars")(ndrange{1}, out, std::int8_t{-128}, std::uint8_t{255}, std::int16_t{-3},
                    std::uint16_t{4}, -5, 4'000'000'000U, -(1L << 40), 1UL << 50, 2.25F);
  CHECK(out.to_vector() ==
        std::vector<std::int64_t>{-128, 255, -3, 4, -5, 4'000'000'000, -(1L << 40), 1L << 50, 9});

  const int constant = 5;
  taking("scalars")(ndrange{1}, out, 'a', true, cl_short{3}, colour::last, constant, npos, 7LL,
                    std::size_t{8}, cl_float{-1});
  CHECK(out.to_vector() == std::vector<std::int64_t>{'a', 1, 3, 65535, 5, npos, 7, 8, -4});
}

TEST_CASE("OpenCL vectors reach a kernel, as values and as elements") {
  array<cl_float4> out(test_device(), 1);
  const array<cl_int2> in(test_device(), {cl_int2{{300, 400}}, cl_int2{{100, 200}}});
  const cl_float4 four{{1, 2, 3, 4}};
  const cl_float3 three{{10, 20, 30, 0}};
  cl_uchar16 sixteen{};
  sixteen.s[15] = 40;
  const kernel vectors = taking("vectors");
  vectors(ndrange{1}, out, in, four, three, sixteen);
  const cl_float4 sum = out.read()[0];
  CHECK(std::vector(sum.s, sum.s + 4) == std::vector<float>{111, 222, 333, 444});

  CHECK_REFUSED(usage_error, vectors(ndrange{1}, out, in, cl_int4{}, three, sixteen), "'a'", "int4",
                "float4");
  CHECK_REFUSED(usage_error, vectors(ndrange{1}, out, in, four, cl_float2{}, sixteen), "'b'",
                "float2", "float3");
  CHECK_REFUSED(usage_error, vectors(ndrange{1}, out, out, four, three, sixteen), "'in'", "float4",
                "int2");
}

TEST_CASE("plain structs and typedefs reach a kernel, checked for their address space") {
  array<record> out(test_device(), 2);
  const kernel records = taking("records");
  records(ndrange{1}, out, record{7, 1UL << 40, 0.5F}, 2U);
  const record written = out.read()[1];
  CHECK(written.tag == 7);
  CHECK(written.wide == (1UL << 40) + 2);
  CHECK(written.scale == 0.5F);

  CHECK_REFUSED(usage_error, records(ndrange{1}, out, out, 2U), "'records'", "'in'", "array");
  CHECK_REFUSED(usage_error, records(ndrange{1}, record{}, record{}, 2U), "'out'", "value");
}

TEST_CASE("pairs and rows are checked as built-in types are") {
  using key = pair<std::uint32_t, std::int64_t>;
  array<key> out(test_device(), 2);
  const kernel pairs = taking("pairs");
  pairs(ndrange{1}, out, key{3, -4}, npos);
  CHECK((out.read()[1] == key{3, -4}));
  CHECK_REFUSED(usage_error, pairs(ndrange{1}, out, pair{3, 4L}, npos), "'in'",
                "copse_pair_i32_i64", "copse_pair_u32_i64");
  CHECK_REFUSED(usage_error, pairs(ndrange{1}, out, key{}, -1), "'row'", "of int");
}

TEST_CASE("qualifiers do not hide a type, and constant memory takes a read-only array") {
  number_array out(test_device(), 1);
  const number_array table(test_device(), {1, 20, 300});
  const array<float> floats(test_device(), 2);
  const kernel qualified = taking("qualified");
  qualified(ndrange{1}, out, table, table.slice(1, 2), floats);
  CHECK(out.to_vector() == numbers{320});
  CHECK_REFUSED(usage_error, qualified(ndrange{1}, out, floats, table, table), "'table'", "float");
  CHECK_REFUSED(usage_error, qualified(ndrange{1}, out, table, floats, table), "'fixed'", "float");
  CHECK_REFUSED(usage_error, qualified(ndrange{1}, table, table, table, table), "'out'",
                "read-only");
}

TEST_CASE("the user's cl_mem is an argument, beside arrays, and may be null") {
  const kernel scale = taking("scale");
  const auto buffer = own_buffer(test_device(), counting(4));
  number_array values(test_device(), 4);
  scale(ndrange{4}, buffer.get(), values, 2U);
  scale(ndrange{4}, values, buffer.get(), 3U);
  scale(ndrange{4}, buffer.get(), values, 1U);
  CHECK(values.to_vector() == numbers{0, 6, 12, 18});
  scale(ndrange{4}, cl_mem{}, values, 9U);
  CHECK(values.to_vector() == numbers(4, 9));

  const context other(test_device().device());
  CHECK_REFUSED(usage_error, scale(ndrange{4}, own_buffer(other, {1}).get(), values, 1U), "'input'",
                "cl_context");
  CHECK_REFUSED(usage_error, scale(ndrange{4}, values, values, buffer.get()), "'factor'", "cl_mem");
}

TEST_CASE("a work-group shares its local memory argument") {
  number_array values(test_device(), counting(8));
  taking("reverse")(ndrange{8}.local(4), values, local<std::uint32_t>(4));
  CHECK(values.to_vector() == numbers{3, 2, 1, 0, 7, 6, 5, 4});
  taking("reverse")(ndrange{8}.local(4), values, local_per_item<std::uint32_t>());
  CHECK(values.to_vector() == counting(8));
}

TEST_CASE("a wrong argument is refused with both sides named, and nothing runs") {
  const kernel scale = taking("scale");
  const kernel reverse = taking("reverse");
  const ndrange four{4};
  const number_array input(test_device(), counting(4));
  number_array output(test_device(), 4);
  array<std::int32_t> ints(test_device(), 4);
  array<record> structs(test_device(), 4);
  numbers heap(4);

  CHECK_REFUSED(usage_error, scale(four, input, output), "'scale'", "2", "3", "uint factor");
  CHECK_REFUSED(usage_error, scale(four, input, output, 1U, 1U), "'scale'", "4", "3");

  CHECK_REFUSED(usage_error, scale(four, input, output, 1), "'scale'", "argument 2", "'factor'",
                "of int", "uint");
  CHECK_REFUSED(usage_error, scale(four, input, output, 1.F), "'factor'", "float", "uint");
  CHECK_REFUSED(usage_error, scale(four, input, output, 1.), "'factor'", "double", "uint");
  CHECK_REFUSED(usage_error, scale(four, input, output, heap.size()), "'factor'", "ulong", "uint");
  CHECK_REFUSED(usage_error, scale(four, input, output, record{}), "'factor'", "struct", "uint");
  CHECK_REFUSED(usage_error, scale(four, ints, output, 1U), "'input'", "of int", "uint");
  CHECK_REFUSED(usage_error, scale(four, input, ints.slice(0, 4), 1U), "'output'", "of int");
  CHECK_REFUSED(usage_error, scale(four, structs, output, 1U), "'input'", "struct", "uint");
  CHECK_REFUSED(usage_error, reverse(four, output, local<float>(4)), "'tile'", "float", "uint");

  CHECK_REFUSED(usage_error, reverse(four, output, output), "'reverse'", "'tile'", "array",
                "local uint*");
  CHECK_REFUSED(usage_error, reverse(four, output, 4U), "'tile'", "value", "local uint*");
  CHECK_REFUSED(usage_error, scale(four, local<std::uint32_t>(4), output, 1U), "'input'",
                "local memory", "global const uint*");
  CHECK_REFUSED(usage_error, scale(four, input, output, output), "'factor'", "array");
  CHECK_REFUSED(usage_error, scale(four, heap.begin(), output, 1U), "'input'", "value");

  CHECK_REFUSED(usage_error, scale(four, input, std::as_const(output), 1U), "'scale'", "'output'",
                "read-only", "global uint*");
  CHECK_REFUSED(usage_error, scale(four, input, input.slice(0, 4), 1U), "'output'", "read-only");

  CHECK_REFUSED(usage_error, scale(ndrange{0}, input, output, 1), "'factor'");
  CHECK(output.to_vector() == numbers(4));
}

TEST_CASE("a writable array under a read guard may go to a const parameter") {
  number_array input(test_device(), counting(4));
  number_array output(test_device(), 4);
  const auto reading = input.read();
  taking("scale")(ndrange{4}, input, output, 2U);
  CHECK(output.to_vector() == numbers{0, 2, 4, 6});
}

TEST_CASE("a call has taken its arguments when it returns, even temporary ones") {
  const kernel scale = taking("scale");
  number_array output(test_device(), 8);
  number_array input(test_device(), counting(4));
  const gate slow(test_device(), gate::briefly);
  slow.hold_queue();
  std::uint32_t factor = 2;
  scale(ndrange{4}, input.clone(), output.slice(0, 4), factor);
  factor = 3;
  scale(ndrange{4}, input.clone(), output.slice(4, 4), factor);
  CHECK(output.to_vector() == numbers{0, 2, 4, 6, 0, 3, 6, 9});
}

TEST_CASE("many threads call one kernel, each with its own arguments") {
  const kernel scale = taking("scale");
  const number_array ones(test_device(), numbers(4, 1));
  const auto results_from = [&](std::uint32_t first) {
    number_array output(test_device(), 200);
    for (std::uint32_t i = 0; i < output.size(); ++i) {
      scale(ndrange{1}, ones, output.slice(i, 1), first + i);
    }
    return output.to_vector();
  };
  std::array<std::future<numbers>, 4> threads;
  for (std::uint32_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::async(std::launch::async, results_from, 1000 * i);
  }
  for (std::uint32_t i = 0; i < threads.size(); ++i) {
    CHECK(threads[i].get() == counting(200, 1000 * i));
  }
}

}  // namespace
}  // namespace copse::test
