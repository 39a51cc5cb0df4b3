// What an Array computes and selects.

#include <variant>

#include <nanobind/stl/variant.h>
#include <copse/arithmetic.hpp>
#include <copse/reduce.hpp>

#include "algorithms/column_rows.hpp"
#include "algorithms/filter.hpp"
#include "column/moves.hpp"
#include "columns.hpp"
#include "types/constants.hpp"

namespace copse::python {
namespace {

using namespace detail;
using given_operand = std::variant<const guarded_column*, const constant*>;

operand operand_from(const given_operand& given) {
  const auto* const* values = std::get_if<const guarded_column*>(&given);
  return values != nullptr ? operand((*values)->inner) : operand(*std::get<const constant*>(given));
}

/// Whether nothing else can see its memory, and it is all of that memory.
bool is_sole_holder(const column& values) {
  const shared_column& elements = state_of(values).on_device.values;
  return internals::of(values).use_count() == 1 && elements.owner.use_count() == 1 &&
         elements.size == elements.device->size();
}

void bind_constants(nb::module_& core) {
  nb::class_<constant>(core, "Constant")
      .def_static("of_float", [](double number) { return constant(number); })
      .def_static("of_bool", [](bool flag) { return constant(flag); })
      .def_static("of_integer",
                  [](std::int64_t high, std::uint64_t low) {
                    const int128 number = joined_halves({high, low});
                    constant made({high, low}, number < INT64_MIN || number > UINT64_MAX
                                                   ? data_type::decimal(most_digits, 0)
                                               : number > INT64_MAX ? type_id::uint64
                                                                    : type_id::int64);
                    internals::of(made).weak = true;
                    return made;
                  })
      .def_static("of_row", [](const guarded_column& one_row, bool weak) {
        constant made = call(*one_row.owner, [&] { return constant(one_row.inner); });
        internals::of(made).weak = weak;
        return made;
      });
}

template <class Wanted>
guarded_column operated(const owner_pointer& owner, Wanted wanted, const given_operand& left,
                        const given_operand& right) {
  return guarded_call(owner,
                      [&] { return operate(wanted, operand_from(left), operand_from(right)); });
}

/// As a function of Python's that gives a column.
auto of_one_column(column (*function)(const column&)) {
  return [=](const guarded_column& values) {
    return guarded_call(values.owner, [&] { return function(values.inner); });
  };
}

auto with_operand(column (*function)(const column&, const operand&)) {
  return [=](const guarded_column& values, const given_operand& other) {
    return guarded_call(values.owner, [&] { return function(values.inner, operand_from(other)); });
  };
}

void bind_arithmetic(nb::module_& core) {
  nb::enum_<binary_operator>(core, "Operator")
      .value("add", binary_operator::add)
      .value("subtract", binary_operator::subtract)
      .value("multiply", binary_operator::multiply)
      .value("divide", binary_operator::divide)
      .value("floor_divide", binary_operator::floor_divide)
      .value("remainder", binary_operator::remainder)
      .value("bitwise_and", binary_operator::bit_and)
      .value("bitwise_or", binary_operator::bit_or)
      .value("bitwise_xor", binary_operator::bit_xor);
  nb::enum_<relation>(core, "Relation")
      .value("less", relation::less)
      .value("less_equal", relation::less_equal)
      .value("equal", relation::equal)
      .value("not_equal", relation::not_equal)
      .value("greater_equal", relation::greater_equal)
      .value("greater", relation::greater);
  core.def("operate", operated<binary_operator>);
  core.def("operate", operated<relation>);
  core.def("negative", of_one_column([](const column& values) { return -values; }));
  core.def("invert", of_one_column([](const column& values) { return ~values; }));
  core.def("absolute", of_one_column(absolute));
  core.def("is_null", of_one_column([](const column& values) { return values.is_null(); }));
  core.def("running_sums", of_one_column(running_sums));
  core.def("fill_null", with_operand(fill_null));
  core.def("starts_with", with_operand(starts_with));
  core.def("cast", [](const guarded_column& values, std::string_view name) {
    const data_type type = type_named(name);
    return guarded_call(values.owner, [&] { return cast(values.inner, type); });
  });
  core.def("floor_to", [](const guarded_column& times, const constant& duration) {
    return guarded_call(times.owner, [&] { return floor_to(times.inner, duration); });
  });
  core.def("if_else",
           [](const guarded_column& mask, const given_operand& chosen, const given_operand& other) {
             return guarded_call(mask.owner, [&] {
               return if_else(mask.inner, operand_from(chosen), operand_from(other));
             });
           });
  core.def("zeros", [](const owner_pointer& owner, std::size_t count, std::string_view name) {
    const data_type type = type_named(name);
    return guarded_call(owner, [&] { return zeros(owner->device, count, type); });
  });
  core.def("arange", [](const owner_pointer& owner, std::size_t count, std::int64_t first,
                        std::int64_t step) {
    return guarded_call(owner, [&] { return arange(owner->device, count, first, step); });
  });
}

void bind_summaries(nb::module_& core) {
  core.def("reduce", [](const guarded_column& values, statistic wanted) {
    return guarded_call(values.owner, [&] {
      return to_host(decoded(reduce(values.owner->device, values.inner, wanted)));
    });
  });
  core.def("any_true", [](const guarded_column& values) {
    return call(*values.owner, [&] { return any_true(values.inner); });
  });
  core.def("all_true", [](const guarded_column& values) {
    return call(*values.owner, [&] { return all_true(values.inner); });
  });
}

void bind_selections(nb::module_& core) {
  core.def("select_rows", [](const column_list& columns, const guarded_column& chosen) {
    return guarded_all(chosen.owner, call(*chosen.owner, [&] {
                         return select_rows(columns_of(columns), chosen.inner);
                       }));
  });
  core.def("stride_rows", [](const owner_pointer& owner, const column_list& columns,
                             std::size_t first, std::size_t count, std::ptrdiff_t step) {
    return guarded_all(
        owner, call(*owner, [&] { return stride_rows(columns_of(columns), first, count, step); }));
  });
}

}  // namespace

void bind_arrays(nb::module_& core) {
  bind_constants(core);
  bind_arithmetic(core);
  bind_summaries(core);
  bind_selections(core);
  core.def("share", [](const guarded_column& values) { return values; });
  core.def("unshared", [](const guarded_column& values) {
    const std::optional<column> copy = call(*values.owner, [&]() -> std::optional<column> {
      if (values.inner.type().id() == type_id::category) {
        return decoded(values.inner);
      }
      return is_sole_holder(values.inner) ? std::nullopt
                                          : std::optional(concatenated({&values.inner, 1}));
    });
    return copy ? std::optional(guarded_column{values.owner, *copy}) : std::nullopt;
  });
}

}  // namespace copse::python
