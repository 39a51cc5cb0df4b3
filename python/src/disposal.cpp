#include "disposal.hpp"

#include <list>
#include <memory>
#include <mutex>

#include <nanobind/nanobind.h>

#include "runtime/context_state.hpp"
#include "runtime/fork_guard.hpp"

namespace copse::python {
namespace {

/// A list, so that handing one over needs no memory.
using state_list = std::list<std::shared_ptr<detail::context_state>>;

struct states_aside {
  std::mutex mutex;
  state_list states;
};

states_aside& aside() {
  static auto* const all = new states_aside;
  return *all;
}

state_list take_all_aside() {
  state_list taken;
  const std::lock_guard lock(aside().mutex);
  taken.swap(aside().states);
  return taken;
}

void destroy_or_set_aside(state_list states) {
  states.remove_if([](const auto& state) { return !detail::is_working(*state); });
  if (!states.empty()) {
    const std::lock_guard lock(aside().mutex);
    aside().states.splice(aside().states.end(), states);
  }
}

}  // namespace

context without_wait_at_end(context device) {
  auto& state = detail::internals::of(device);
  state = {state.get(), [kept = state_list{state}](detail::context_state* dropped) mutable {
             if (!detail::forked()) {
               dropped->queue().flush();
               destroy_or_set_aside(std::move(kept));
             }
           }};
  return device;
}

void destroy_idle_contexts() { destroy_or_set_aside(take_all_aside()); }

void destroy_contexts_at_exit() {
  Py_AtExit([] {
    if (!detail::forked()) {
      take_all_aside();
    }
  });
}

}  // namespace copse::python
