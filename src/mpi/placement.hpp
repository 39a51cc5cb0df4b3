#pragma once

#include <cstddef>
#include <vector>

#include <copse/device.hpp>

namespace copse::detail {

/// The device for the rank at `place` on its node: of `all`, those like `model` take turns.
/// The same card under a second driver is another platform's, so it is not handed out twice.
inline device_info device_in_turn(const std::vector<device_info>& all, const device_info& model,
                                  std::size_t place) {
  std::vector<device_info> alike;
  for (const device_info& device : all) {
    if (device.why_unusable.empty() && device.platform == model.platform &&
        device.name == model.name) {
      alike.push_back(device);
    }
  }
  return alike.empty() ? model : alike[place % alike.size()];
}

}  // namespace copse::detail
