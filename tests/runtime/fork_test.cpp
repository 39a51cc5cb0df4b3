#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>

#include <copse/copse.hpp>

#include "harness/child_test.hpp"
#include "harness/forked_child.hpp"
#include "harness/test_device.hpp"
#include "runtime/context_state.hpp"
#include "runtime/gate.hpp"
#include "runtime/number_kernels.hpp"
#include "runtime/refusal.hpp"
#include "runtime/worker_pool.hpp"

namespace copse::test {
namespace {

using Catch::Matchers::Equals;

/// One of everything, on a context that nothing else keeps alive.
struct belongings {
  belongings() {
    detail::state_of(device).part<detail::worker_pool>().run(2, [] {});
    tree.insert(4, 3);
  }

  context device{test_device().device()};
  number_array values{device, counting(3)};
  number_array shared{device, 3, device.device().svm_atomics ? sharing::atomic : sharing::coarse};
  guard<std::uint32_t> writing = number_array(device, 3).write();
  arena nodes{device};
  bst<std::uint32_t> tree{device};
  hash_table<std::uint32_t> table{device};
  map<std::uint32_t, std::uint32_t> lookup{device};
  program built{device, "kernel void set(global uint* values) { *values = 7; }"};
  kernel set{built, "set"};
  event launched = set(ndrange{1}, values);
};

/// A line for each of the calls that is not refused in a child.
std::string unrefused_in_child(const std::map<std::string, std::function<void()>>& calls) {
  return in_forked_child([&] {
    std::string flaws;
    for (const auto& [name, call] : calls) {
      const std::string flaw = flaw_in_refusal<usage_error>(call, {"fork", "spawn"});
      if (!flaw.empty()) {
        flaws.append(name).append(": ").append(flaw).append("\n");
      }
    }
    return flaws;
  });
}

std::string destroyed_in_child(std::unique_ptr<belongings>& own) {
  return in_forked_child([&] {
    own.reset();
    return "destroyed";
  });
}

TEST_CASE("a forked child can open no context, and is told to spawn") {
  const context& device = test_device();
  CHECK_THAT(
      unrefused_in_child({
          {"devices", [] { static_cast<void>(devices()); }},
          {"select_device", [] { static_cast<void>(select_device()); }},
          {"default", [] { const context opened; }},
          {"on a device", [&] { const context opened(device.device()); }},
          {"wrapping", [&] { const context opened(device.native(), device.native_queue()); }},
      }),
      Equals(""));
}

TEST_CASE("a forked child can use nothing of its parent's, which works on") {
  belongings own;
  const std::map<std::string, std::function<void()>> calls{
      {"context wait", [&] { own.device.wait(); }},
      {"event wait", [&] { own.launched.wait(); }},
      {"event done", [&] { static_cast<void>(own.launched.done()); }},
      {"event duration", [&] { static_cast<void>(own.launched.duration()); }},
      {"own event", [&] { const event wrapped(own.launched.native()); }},
      {"new array", [&] { const number_array made(own.device, 1); }},
      {"read", [&] { static_cast<void>(own.values.read()); }},
      {"write", [&] { static_cast<void>(own.values.write()); }},
      {"resize", [&] { own.values.resize(1000); }},
      {"new index", [&] { const btree<std::uint32_t> made(own.device, counting(3)); }},
      {"batch query", [&] { static_cast<void>(own.table.find(counting(3))); }},
      {"batch edit", [&] { own.table.insert(counting(3), counting(3)); }},
      {"map edit", [&] { own.lookup.insert(1, 2); }},
      {"new program", [&] { const program made(own.device, ""); }},
      {"rebuild", [&] { own.built.rebuild(""); }},
      {"launch", [&] { own.set(ndrange{1}, own.values); }},
  };
  CHECK_THAT(unrefused_in_child(calls), Equals(""));
  CHECK(own.values.to_vector() == numbers{7, 1, 2});
}

TEST_CASE("a forked child can destroy all that it has, with work in flight and a thread inside") {
  auto own = std::make_unique<belongings>();
  gate held(own->device);
  own->launched = own->set(ndrange{1}.after(held.opened()), own->values);

  // The thread stays where the context's lock is held.
  std::promise<void> inside;
  std::promise<void> leave;
  auto busy = std::async(std::launch::async, [&, &state = detail::state_of(own->device)] {
    state.submit("clEnqueueMarkerWithWaitList", [&](cl_command_queue queue, cl_event* done) {
      inside.set_value();
      leave.get_future().wait();
      return clEnqueueMarkerWithWaitList(queue, 0, nullptr, done);
    });
  });
  inside.get_future().wait();
  CHECK(destroyed_in_child(own) == "destroyed");
  CHECK_THAT(in_forked_child([]() -> std::string {
               // This skips the strict driver's search for leaks.
               std::atexit([] { _exit(0); });
               std::exit(1);
             }),
             Equals(""));
  leave.set_value();
  busy.get();
  held.open();
  CHECK(own->values.to_vector() == numbers{7, 1, 2});
}

TEST_CASE("a forked child can destroy the last copy of a context") {
  auto own = std::make_unique<belongings>();
  CHECK(destroyed_in_child(own) == "destroyed");
}

TEST_CASE("child that forks and then opens a context on both sides", "[.child]") {
  const auto last_of_three = [] {
    return std::to_string(number_array(context(), counting(3)).to_vector().back());
  };
  CHECK(in_forked_child(last_of_three) == "2");
  CHECK(last_of_three() == "2");
}

TEST_CASE("a child that is forked before the first use of OpenCL works") {
  const child_test::outcome ended =
      child_test("child that forks and then opens a context on both sides").wait();
  INFO(ended.output);
  CHECK(ended.status == 0);
  CHECK_THAT(ended.output, ContainsSubstring("All tests passed"));
}

}  // namespace
}  // namespace copse::test
