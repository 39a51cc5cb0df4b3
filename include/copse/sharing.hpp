#pragma once

namespace copse {

/// How host and device share an allocation. A device that lacks the level gives `no_device`.
enum class sharing {
  /// Host and device take turns. Every SVM device has this.
  coarse,
  /// Fine-grained buffers: guards still wait and are still checked, but never copy.
  fine,
  /// Fine-grained with SVM atomics: host and device may work on it at once. Guards neither wait
  /// nor block the device.
  atomic,
};

}  // namespace copse
