#pragma once

#include <dlfcn.h>

#include <copse/detail/opencl.hpp>

/// The ICD loader's function of this name.
#define REAL(function)                                                                             \
  ([] {                                                                                            \
    static const auto next = reinterpret_cast<decltype(&::function)>(dlsym(RTLD_NEXT, #function)); \
    return next;                                                                                   \
  }())
