// The file of a point_index, as docs/file-format.md describes it.

#include "io/point_file.hpp"

#include <string_view>

#include <copse/error.hpp>

#include "runtime/key_type.hpp"
#include "saved_frame.hpp"

namespace {

bool loads_points(std::string_view file) {
  using namespace copse::detail;
  try {
    const saved_columns content = read_points_file(as_file(file));
    const copse::point_index_options options = saved_point_options(content, "input");
    const std::size_t axes = content.columns.size();
    expect(axes >= 1 && axes <= 16, "the points have 1 to 16 axes");
    expect(options.period.empty() || options.period.size() == axes, "each axis has a period");
    saved_columns again = content;
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const saved_column& one = content.columns[axis];
      expect(one.type == content.columns[0].type && is_floating(one.type.first),
             "the axes are floats of one type");
      expect(one.elements.size() == content.size * bytes_of(one.type), "each row has a number");
      again.columns[axis].note = axis_note(options, axis);
    }
    expect(saved_point_options(again, "input") == options, "saving keeps the options");
    return true;
  } catch (const copse::file_error&) {
    return false;
  }
}

}  // namespace

void fuzz(std::string_view input) { fuzz_saved(input, loads_points); }
