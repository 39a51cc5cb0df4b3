#pragma once

// Python drops objects with the GIL held, and at any moment. A context waits for its work when it
// goes, which would stop every thread, and be deaf to Ctrl-C.

#include <copse/context.hpp>

namespace copse::python {

/// The same context. If it is working when the last copy of this handle goes, it is set aside.
context without_wait_at_end(context device);

/// Of those that were set aside. Every call does this, and the exit destroys the rest.
void destroy_idle_contexts();

void destroy_contexts_at_exit();

}  // namespace copse::python
