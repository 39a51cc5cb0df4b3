#include <algorithm>
#include <cstdint>
#include <future>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <copse/arena.hpp>
#include <copse/array.hpp>
#include <copse/kernel.hpp>

#include "memory/sharing_levels.hpp"
#include "runtime/gate.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

struct list_node {
  list_node* next;
  std::uint64_t value;
};

constexpr const char* list_source = R"(
    typedef struct list_node { global struct list_node* next; ulong value; } list_node;
    kernel void sum(global const list_node* at, global ulong* total) {
      for (*total = 0; at; at = at->next) *total += at->value;
    }
    kernel void twice(global list_node* at) {
      for (; at; at = at->next) at->value *= 2;
    }
    kernel void first(global const ulong* values, global ulong* result) { *result = *values; })";

kernel list_kernel(const char* name) { return {program(test_device(), list_source), name}; }

/// Puts links with the values 1 to `count` in front of `head`.
list_node* prepend(arena& memory, std::uint64_t count, list_node* head = nullptr) {
  auto writing = memory.write();
  for (std::uint64_t value = 1; value <= count; ++value) {
    head = writing.make<list_node>(head, value);
  }
  return head;
}

constexpr std::uint64_t sum_up_to(std::uint64_t last) { return last * (last + 1) / 2; }

template <class Pointer>
std::uint64_t device_sum(const Pointer& head) {
  array<std::uint64_t> total(test_device(), 1);
  list_kernel("sum")(ndrange{1}, head, total);
  return total.read()[0];
}

std::uint64_t host_sum(const arena& memory, const list_node* at) {
  const auto reading = memory.read();
  std::uint64_t total = 0;
  for (; at != nullptr; at = at->next) {
    total += at->value;
  }
  return total;
}

TEST_CASE("a kernel follows and changes a list that spans many blocks of an arena") {
  for (const sharing level : all_levels()) {
    arena memory(test_device(), level);
    list_node* head = nullptr;
    std::set<std::size_t> sizes;
    for (int round = 0; round < 40; ++round) {
      head = prepend(memory, 2000, head);
      sizes.insert(memory.bytes());
    }
    CHECK(sizes.size() >= 8);
    CHECK(memory.bytes() <= std::size_t{2} * 40 * 2000 * sizeof(list_node));
    CHECK(device_sum(memory.pointer(head)) == 40 * sum_up_to(2000));

    const event doubled = list_kernel("twice")(ndrange{1}, memory.pointer(head));
    if (level == sharing::atomic) {
      doubled.wait();
    }
    CHECK(host_sum(memory, head) == 80 * sum_up_to(2000));
  }
}

TEST_CASE("an arena pointer reaches blocks that were added after it was made") {
  arena memory(test_device());
  list_node* head = prepend(memory, 1);
  const auto pointer = memory.pointer(head);
  CHECK(device_sum(pointer) == 1);
  list_node* rest = prepend(memory, 20'000);
  {
    const auto writing = memory.write();
    head->next = rest;
  }
  CHECK(device_sum(pointer) == 1 + sum_up_to(20'000));
}

TEST_CASE("a null pointer stands for an empty structure") {
  arena memory(test_device());
  list_node* const none = nullptr;
  CHECK(device_sum(memory.pointer(none)) == 0);
  CHECK(device_sum(memory.pointer(prepend(memory, 3))) == sum_up_to(3));
  CHECK(device_sum(memory.pointer(none)) == 0);
}

TEST_CASE("a launch of no items keeps a chain of events in order") {
  arena memory(test_device());
  const kernel twice = list_kernel("twice");
  const auto head = memory.pointer(prepend(memory, 1));
  gate closed(test_device());
  const event nothing = twice(ndrange{0}.after(closed.opened()), head);
  CHECK_FALSE(nothing.done());
  closed.open();
  nothing.wait();
  CHECK(nothing.done());
}

TEST_CASE("one kernel serves large and small arenas in turn, also after they are gone") {
  for (const std::uint64_t count : {30'000U, 1U, 10'000U, 2U}) {
    arena memory(test_device());
    CHECK(device_sum(memory.pointer(prepend(memory, count))) == sum_up_to(count));
  }
}

TEST_CASE("arena objects are aligned, distinct and zero, also in memory used before") {
  struct alignas(128) line {
    char first;
  };
  for (int life = 0; life < 2; ++life) {
    arena memory(test_device());
    auto writing = memory.write();
    CHECK(writing.make_array<char>(0) != writing.make_array<char>(0));
    for (const std::size_t count : {1U, 3U, 70'000U, 5U, 1'000'001U, 1U}) {
      char* bytes = writing.make_array<char>(count);
      CHECK(static_cast<std::size_t>(std::count(bytes, bytes + count, 0)) == count);
      std::fill_n(bytes, count, 'x');
      CHECK(reinterpret_cast<std::uintptr_t>(writing.make<line>()) % alignof(line) == 0);
    }
  }
}

TEST_CASE("an arena's guards keep the device out as an array's do") {
  for (const sharing level : checked_levels()) {
    arena memory(test_device(), level);
    list_node* head = prepend(memory, 10'000);
    {
      const auto writing = memory.write();
      CHECK_REFUSED(usage_error, device_sum(std::as_const(memory).pointer(head)), "'sum'", "'at'",
                    "write()");
    }
    const auto reading = memory.read();
    CHECK(device_sum(std::as_const(memory).pointer(head)) == sum_up_to(10'000));
    CHECK_REFUSED(usage_error, list_kernel("twice")(ndrange{1}, memory.pointer(head)), "read()");
  }
}

TEST_CASE("a read guard covers the blocks that an arena gains while it lives") {
  arena memory(test_device());
  const auto reading = memory.read();
  list_node* head = prepend(memory, 20'000);
  CHECK(head->value == 20'000);
  CHECK(device_sum(std::as_const(memory).pointer(head)) == sum_up_to(20'000));
  CHECK_REFUSED(usage_error, list_kernel("twice")(ndrange{1}, memory.pointer(head)), "read()");
}

TEST_CASE("an arena pointer is checked for its type, its constness and its context") {
  arena memory(test_device());
  list_node* head = prepend(memory, 3);
  array<std::uint64_t> result(test_device(), 1);
  list_kernel("first")(ndrange{1}, memory.pointer(&head->value), result);
  CHECK(result.read()[0] == 3);
  CHECK_REFUSED(usage_error, list_kernel("first")(ndrange{1}, memory.pointer(head), result),
                "'first'", "'values'", "ulong");
  CHECK_REFUSED(usage_error, list_kernel("twice")(ndrange{1}, std::as_const(memory).pointer(head)),
                "'twice'", "'at'", "read-only");

  arena foreign{context(test_device().device())};
  CHECK_REFUSED(usage_error, device_sum(foreign.pointer(prepend(foreign, 1))), "'at'", "context");
}

TEST_CASE("a pointer to the heap, the stack or another arena is no arena pointer") {
  arena memory(test_device());
  arena other(test_device());
  prepend(memory, 1);
  std::vector<list_node> heap(1);
  list_node stack{};
  for (list_node* stranger : {heap.data(), &stack, prepend(other, 1)}) {
    CHECK_REFUSED(usage_error, memory.pointer(stranger), "arena");
  }
}

TEST_CASE("too large an object is out of memory, and the arena works on") {
  const std::size_t limit = test_device().device().max_allocation;
  arena memory(test_device());
  list_node* head = prepend(memory, 2);
  {
    auto writing = memory.write();
    CHECK_REFUSED(out_of_memory, writing.make_array<char>(limit + 1), std::to_string(limit + 1),
                  std::to_string(limit));
    CHECK_REFUSED(out_of_memory,
                  writing.make_array<list_node>(std::numeric_limits<std::size_t>::max() / 2 + 2),
                  std::to_string(limit));
  }
  CHECK(device_sum(memory.pointer(prepend(memory, 3, head))) == 9);
}

TEST_CASE("guards, pointers and kernels in flight outlive their arena") {
  std::optional<arena> memory(std::in_place, test_device());
  const auto pointer = memory->pointer(prepend(*memory, 10'000));
  {
    auto writing = memory->write();
    memory.reset();
    CHECK(writing.make<list_node>(nullptr, 8U)->value == 8);
  }
  CHECK(device_sum(pointer) == sum_up_to(10'000));

  array<std::uint64_t> total(test_device(), 1);
  list_node* head = prepend(memory.emplace(test_device()), 10'000);
  const kernel sum = list_kernel("sum");
  const gate slow(test_device(), gate::briefly);
  sum(ndrange{1}.after(slow.opened()), memory->pointer(head), total);
  prepend(memory.emplace(test_device()), 9000);
  CHECK(total.read()[0] == sum_up_to(10'000));
}

TEST_CASE("moving an arena moves no object") {
  arena from(test_device());
  list_node* head = prepend(from, 4);
  arena to = std::move(from);
  CHECK(device_sum(to.pointer(head)) == 10);
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK(from.bytes() == 0);
  CHECK_REFUSED(usage_error, from.write(), "moved");
  CHECK_REFUSED(usage_error, from.pointer(head), "moved");
  // NOLINTEND(bugprone-use-after-move)
}

TEST_CASE("many threads add to one arena at once") {
  arena memory(test_device());
  std::array<std::future<list_node*>, 4> threads;
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] { return prepend(memory, 20'000); });
  }
  for (const auto& thread : threads) {
    thread.wait();
  }
  for (auto& thread : threads) {
    CHECK(device_sum(memory.pointer(thread.get())) == sum_up_to(20'000));
  }
}

TEST_CASE("an arena refuses a sharing level that the device lacks, before it allocates") {
  device_info lesser = test_device().device();
  lesser.fine_grained_svm = lesser.svm_atomics = false;
  const context device(lesser);
  CHECK_REFUSED(no_device, arena(device, sharing::fine), lesser.name, "fine-grained");
  CHECK_REFUSED(no_device, arena(device, sharing::atomic), lesser.name, "atomics");
}

}  // namespace
}  // namespace copse::test
