#pragma once

#include <optional>

#include <copse/arithmetic.hpp>
#include <copse/constant.hpp>
#include <copse/key.hpp>

namespace copse::detail {

/// Whether it tells less from greater.
bool is_about_order(relation wanted);

/// If it is about order, an ordered category must have each of its categories once.
column compared(relation wanted, const operand& left, const operand& right);

/// Whether two columns of categories have the same ones in the same order, so that their codes mean
/// the same. It may block.
bool share_categories(const column& one, const column& other);

/// The first code of a column of categories that stands for the value. An ordered one must have
/// it, or it is a `usage_error`. Blocks.
std::optional<row> code_of_value(const column& values, const constant& value);

}  // namespace copse::detail
