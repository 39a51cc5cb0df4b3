#include "reliability/host_fault.hpp"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using address_ranges = std::vector<std::pair<std::uintptr_t, std::uintptr_t>>;

/// This program, Copse, and the libraries through which they allocate.
address_ranges find_own_code() {
  address_ranges found;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* ranges) {
        constexpr std::array own{"/libcopse.", "/libstdc++.", "/libc++.", "/libfmt."};
        const std::string_view name = object->dlpi_name;
        const auto names = [&](const char* one) {
          return name.find(one) != std::string_view::npos;
        };
        if (name.empty() || std::ranges::any_of(own, names)) {
          for (std::size_t i = 0; i < object->dlpi_phnum; ++i) {
            const std::uintptr_t first = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
            static_cast<address_ranges*>(ranges)->emplace_back(
                first, first + object->dlpi_phdr[i].p_memsz);
          }
        }
        return 0;
      },
      &found);
  return found;
}

struct armed_fault {
  std::size_t remaining = 0;
  bool* struck = nullptr;
  const address_ranges* own_code = nullptr;
  /// The frames above this address were there before the fault was armed.
  std::uintptr_t stack_top = 0;
};

thread_local armed_fault armed;

bool called_by_own_code() {
  bool own = false;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* verdict) {
        if (_Unwind_GetCFA(frame) > armed.stack_top) {
          *static_cast<bool*>(verdict) = true;
          return _URC_END_OF_STACK;
        }
        const std::uintptr_t code = _Unwind_GetIP(frame);
        const auto holds = [&](const auto& range) {
          return range.first <= code && code < range.second;
        };
        return std::ranges::any_of(*armed.own_code, holds) ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &own);
  return own;
}

void count_call() {
  if (armed.remaining != 0 && called_by_own_code() && --armed.remaining == 0) {
    *armed.struck = true;
    throw std::bad_alloc();
  }
}

}  // namespace

namespace copse::test {

scoped_new_fault::scoped_new_fault(std::size_t nth, bool& struck) {
  static const address_ranges own_code = find_own_code();
  armed = {nth, &struck, &own_code, reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa())};
}

scoped_new_fault::~scoped_new_fault() { armed = {}; }

}  // namespace copse::test

#ifdef COPSE_TEST_WRAPS_NEW

void* real_new(std::size_t bytes) asm("__real__Znwm");
void* wrapped_new(std::size_t bytes) asm("__wrap__Znwm");

void* wrapped_new(std::size_t bytes) {
  count_call();
  return real_new(bytes);
}

#else

static void* allocate(std::size_t bytes) { return std::malloc(std::max<std::size_t>(bytes, 1)); }

void* operator new(std::size_t bytes) {
  count_call();
  void* block = allocate(bytes);
  if (block == nullptr) {
    throw std::bad_alloc();
  }
  return block;
}

// A sanitizer has its own version of each form, which would not match the others.
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return allocate(bytes);
}
void* operator new[](std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return allocate(bytes);
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete[](void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
void operator delete[](void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
void operator delete(void* block, const std::nothrow_t& /*tag*/) noexcept { std::free(block); }
void operator delete[](void* block, const std::nothrow_t& /*tag*/) noexcept { std::free(block); }

#endif
