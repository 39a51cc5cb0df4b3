// CUDA's tensors, which come and go through DLPack.

#include <copse/error.hpp>

#include "algorithms/transfer.hpp"
#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "columns.hpp"
#include "memory/cuda_buffer.hpp"
#include "memory/cuda_exchange.hpp"
#include "runtime/key_type.hpp"

namespace copse::python {
namespace {

using namespace detail;

/// The producer's memory is valid while this lives.
struct borrowed_tensor {
  nb::ndarray<nb::ro> array;
};

/// The size and the stride of each. CuPy 14 divides a negative stride as an unsigned number, which
/// is right again in bytes.
auto axes_of(const borrowed_tensor& self) {
  const auto& array = self.array;
  const std::size_t width = std::max<std::size_t>(array.itemsize(), 1);
  std::vector<std::pair<std::size_t, std::int64_t>> axes;
  for (std::size_t i = 0; i < array.ndim(); ++i) {
    const auto bytes = static_cast<std::int64_t>(static_cast<std::size_t>(array.stride(i)) * width);
    axes.emplace_back(array.shape(i), bytes / static_cast<std::int64_t>(width));
  }
  return axes;
}

/// The places are in bytes, from the tensor's first element.
shared_column copy_runs(const borrowed_tensor& self, locked_context& owner, scalar type,
                        std::int64_t first, std::size_t run_bytes, std::size_t count,
                        std::size_t pitch) {
  const cuda::runs source{
      self.array.device_id(),
      reinterpret_cast<cuda::address>(self.array.data()) + static_cast<cuda::address>(first),
      run_bytes, count, pitch};
  return call(owner, [&] {
    return shared_column(copy_from_cuda(owner.device, source, bytes_of(type)), {type});
  });
}

/// For 16-bit elements that NumPy has no type for.
auto host_bits(const borrowed_tensor& self) {
  const auto& array = self.array;
  if (array.itemsize() != sizeof(std::uint16_t) || array.device_type() == nb::device::cuda::value) {
    throw usage_error("this is no tensor of 16-bit elements on the host");
  }
  const std::vector<std::size_t> shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
  return nb::ndarray<nb::numpy, const std::uint16_t>(array.data(), shape.size(), shape.data(), {},
                                                     array.stride_ptr());
}

auto lend(locked_context& owner, const shared_column& numbers, int card,
          const std::vector<std::size_t>& shape, std::uint8_t type_code) {
  check_numbers(numbers.view, "elements");
  if (numbers.view.device == nullptr) {
    throw usage_error("only a column on the device can be lent to CUDA");
  }
  // Calls that read the column end first.
  cuda_loan loan =
      call<call_kind::writing_at_once>(owner, [&] { return lend_to_cuda(numbers.view, card); });
  using share = std::shared_ptr<const void>;
  const nb::capsule holder(new share(std::move(loan.memory)),
                           [](void* held) noexcept { delete static_cast<share*>(held); });
  const nb::dlpack::dtype type{type_code,
                               static_cast<std::uint8_t>(8 * bytes_of(numbers.view.type)), 1};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return nb::ndarray<nb::array_api>(reinterpret_cast<void*>(loan.start), shape.size(), shape.data(),
                                    holder, nullptr, type, nb::device::cuda::value, card);
}

/// A capsule from before version 1 has no flags.
nb::capsule marked_as_copy(nb::capsule tensor) {
  struct versioned_start {
    std::uint32_t major, minor;
    void* manager;
    void (*deleter)(void*);
    std::uint64_t flags;
  };
  constexpr std::uint64_t is_copied = 2;
  if (std::string_view(tensor.name()) == "dltensor_versioned") {
    static_cast<versioned_start*>(tensor.data())->flags |= is_copied;
  }
  return tensor;
}

shared_column strided(locked_context& owner, const shared_column& numbers, std::size_t first,
                      const std::vector<std::pair<std::size_t, std::int64_t>>& axes) {
  return call(owner, [&] {
    check_numbers(numbers.view, "elements");
    std::vector<axis> layout;
    layout.reserve(axes.size());
    for (const auto& [size, stride] : axes) {
      layout.push_back({size, stride});
    }
    return shared_column(gather_strided(on_device(owner.device, numbers.view).elements,
                                        bytes_of(numbers.view.type), first, layout),
                         numbers.view.type);
  });
}

/// It may wait for a driver to load.
template <class Question>
auto asked_without_gil(Question question) {
  decltype(question()) answer{};
  without_gil([&] { answer = question(); });
  return answer;
}

}  // namespace

void bind_tensors(nb::module_& core) {
  using held = const borrowed_tensor&;
  nb::class_<borrowed_tensor>(core, "Tensor")
      .def_static("of_capsule",
                  [](nb::ndarray<nb::ro> array) { return borrowed_tensor{std::move(array)}; })
      .def_prop_ro("type",
                   [](held self) {
                     const nb::dlpack::dtype type = self.array.dtype();
                     return std::tuple(type.code, type.bits, type.lanes);
                   })
      .def_prop_ro("axes", axes_of)
      .def("copy_runs", copy_runs)
      .def("host_bits", host_bits, nb::rv_policy::reference_internal);
  core.def("lend_to_cuda", lend);
  core.def("marked_as_copy", marked_as_copy);
  core.def("own_stream",
           [](int card) { return asked_without_gil([&] { return cuda::own_stream(card); }); });
  core.def("wait_for_card", [](int card) { without_gil([&] { cuda::wait(card); }); });
  core.def("strided", strided);
  core.def("why_no_cuda", [] { return asked_without_gil(cuda::why_unusable); });
  core.def("device_number_of",
           [](int card) { return asked_without_gil([&] { return device_number_of(card); }); });
  core.def("card_of", [](locked_context& owner) {
    return call(owner, [&] { return card_of(owner.device.device().native); });
  });
  core.def("why_unshared", [](locked_context& owner, int card) {
    return call(owner, [&] { return why_unshared(owner.device, card); });
  });
}

}  // namespace copse::python
