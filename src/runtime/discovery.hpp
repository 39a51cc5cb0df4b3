#pragma once

#include <string>
#include <vector>

#include <copse/device.hpp>

#include "runtime/driver_advice.hpp"

namespace copse::detail {

/// Has `devices()` look in these installations too, such as a Python environment. Opens nothing.
void search_for_drivers_under(std::vector<std::string> prefixes);

/// `all` is what `devices()` gave.
driver_survey survey_drivers(const std::vector<device_info>& all);

/// Everything but the device's number.
device_info describe_device(cl_device_id native);

/// The compiler option for the newest OpenCL C that the device reports, such as "-cl-std=CL3.0".
std::string language_option(cl_device_id native);

}  // namespace copse::detail
