#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace copse::detail {

// glibc has gettid() only from 2.30.
inline bool on_main_thread() noexcept { return syscall(SYS_gettid) == getpid(); }

}  // namespace copse::detail
