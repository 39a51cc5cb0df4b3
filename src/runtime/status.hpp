#pragma once

#include <string>

#include <copse/detail/opencl.hpp>

namespace copse::detail {

/// Such as "CL_INVALID_VALUE (-30)".
std::string status_name(cl_int status);

/// Throws `out_of_memory` or `device_error`, naming `call`, unless `status` is success.
void check(cl_int status, const char* call);

}  // namespace copse::detail
