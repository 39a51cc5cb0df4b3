#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace bench {

/// `thrust::lower_bound` over sorted keys on a CUDA device. Every call blocks.
class thrust_search {
 public:
  virtual ~thrust_search() = default;

  virtual void upload(const void* queries) = 0;
  virtual void search() = 0;
  virtual void download(std::uint32_t* ranks) const = 0;
};

#ifdef COPSE_BENCH_THRUST

/// Selects the CUDA device of this name. False if there is none that can run the compiled code.
bool select_thrust_device(const std::string& name);

/// For batches of `queries` keys. A key is an unsigned integer of 4 or 8 bytes, or two of 8.
std::unique_ptr<thrust_search> make_thrust_search(const void* keys, std::size_t key_bytes,
                                                  std::size_t count, std::size_t queries);

#else

inline bool select_thrust_device(const std::string&) { return false; }

inline std::unique_ptr<thrust_search> make_thrust_search(const void*, std::size_t, std::size_t,
                                                         std::size_t) {
  return nullptr;
}

#endif

}  // namespace bench
