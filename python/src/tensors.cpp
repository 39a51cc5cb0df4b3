// CUDA's tensors, which come and go through DLPack.

#include <array>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/transfer.hpp"
#include "columns.hpp"
#include "memory/cuda_buffer.hpp"
#include "memory/cuda_exchange.hpp"

namespace copse::python {
namespace {

using namespace detail;

/// The producer's memory is valid while this lives.
struct borrowed_tensor {
  nb::ndarray<nb::ro> array;
};

// CUDA's limit for a copy of runs.
constexpr std::size_t largest_pitch_bytes = INT32_MAX;

/// CuPy 14 divides a negative stride as an unsigned number, which is right again in bytes.
std::vector<axis> axes_of(const nb::ndarray<nb::ro>& array) {
  const std::size_t width = array.itemsize();
  std::vector<axis> axes;
  for (std::size_t i = 0; i < array.ndim(); ++i) {
    const auto bytes = static_cast<std::int64_t>(static_cast<std::size_t>(array.stride(i)) * width);
    axes.push_back({array.shape(i), bytes / static_cast<std::int64_t>(width)});
  }
  return axes;
}

/// The name of its elements' type, or "bfloat16"; or one that is none.
std::string type_name_of(nb::dlpack::dtype type) {
  constexpr std::array<std::string_view, 7> kinds{"int",    "uint", "float", "?",
                                                  "bfloat", "?",    "bool"};
  const std::string_view kind =
      type.lanes == 1 && type.code < kinds.size() ? kinds.at(type.code) : "?";
  return std::string(kind) + (kind == "bool" && type.bits == 8 ? "" : std::to_string(type.bits));
}

/// The `float32` that each 16 bits stand for.
column short_floats(const context& device, bool brain) {
  const auto bits = std::make_shared<std::array<std::uint32_t, 1U << 16>>();
  for (std::uint32_t i = 0; i < bits->size(); ++i) {
    bits->at(i) = brain ? i << 16 : i;
  }
  return make_host_column(device, type_id::float32,
                          brain ? host_layout{element_form::numbers, {scalar::f32}, sizeof(float)}
                                : host_layout{element_form::halves, {}, sizeof(std::uint16_t)},
                          {{.size = bits->size(),
                            .elements = reinterpret_cast<const std::byte*>(bits->data()),
                            .stride = sizeof(std::uint32_t),
                            .owner = bits}});
}

/// A copy on the device, in C order; or nothing, if the library has no such type.
std::optional<guarded_column> copy_tensor(const borrowed_tensor& self, const owner_pointer& owner) {
  const std::string name = type_name_of(self.array.dtype());
  const bool is_short = name == "float16" || name == "bfloat16";
  const std::optional<data_type> type = is_short ? type_id::uint16 : data_type::named(name);
  if (!type) {
    return std::nullopt;
  }
  const std::size_t width = self.array.itemsize();
  const tensor_runs runs(axes_of(self.array), largest_pitch_bytes / width);
  const cuda::runs source{self.array.device_id(),
                          reinterpret_cast<cuda::address>(self.array.data()) - runs.lead * width,
                          runs.length * width, runs.count, runs.pitch * width};
  return guarded_call(owner, [&] {
    const context& device = owner->device;
    buffer copy = copy_from_cuda(device, source, width);
    if (!runs.are_in_order()) {
      copy = gather_strided(region(copy.memory()), width, runs.first, runs.axes);
    }
    const shared_column elements(std::move(copy), stored(*type));
    const column values = make_column(
        device, *type, {name == "bool" ? flag_equal(device, elements, 0, false) : elements});
    return is_short ? gathered(short_floats(device, name[0] == 'b'),
                               convert(values, type_id::uint32).keys)
                    : values;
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

auto lend(const guarded_column& given, int card, const std::vector<std::size_t>& shape,
          std::uint8_t type_code) {
  const shared_column& numbers = state_of(given.inner).on_device.values;
  if (!is_number(numbers.type)) {
    throw usage_error("only numbers on the device can be lent to CUDA");
  }
  // Calls that read the column end first.
  cuda_loan loan =
      call<call_kind::writing_at_once>(*given.owner, [&] { return lend_to_cuda(numbers, card); });
  using share = std::shared_ptr<const void>;
  const nb::capsule holder(new share(std::move(loan.memory)),
                           [](void* held) noexcept { delete static_cast<share*>(held); });
  const nb::dlpack::dtype type{type_code, static_cast<std::uint8_t>(8 * bytes_of(numbers.type)), 1};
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
      .def_prop_ro("shape",
                   [](held self) {
                     return std::vector<std::int64_t>(self.array.shape_ptr(),
                                                      self.array.shape_ptr() + self.array.ndim());
                   })
      .def("copy", copy_tensor)
      .def("host_bits", host_bits, nb::rv_policy::reference_internal);
  core.def("lend_to_cuda", lend);
  core.def("marked_as_copy", marked_as_copy);
  core.def("own_stream",
           [](int card) { return asked_without_gil([&] { return cuda::own_stream(card); }); });
  core.def("wait_for_card", [](int card) { without_gil([&] { cuda::wait(card); }); });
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
