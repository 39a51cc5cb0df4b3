#pragma once

// Shows parsed values to Copse as a column, without a copy. They must outlive it.

#include <cstddef>
#include <cstdint>
#include <span>

#include <copse/column.hpp>

#include "parallel/text_list.hpp"

namespace tools {

/// `nulls` lists the rows that have no value.
copse::column host_column(const copse::context& device, const buffer<std::int64_t>& numbers,
                          std::span<const std::size_t> nulls = {});
/// Of bytes, which need not be UTF-8.
copse::column host_column(const copse::context& device, const text_list& texts,
                          std::span<const std::size_t> nulls = {});

}  // namespace tools
