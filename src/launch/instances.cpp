#include "launch/instances.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>
#include <vector>

#include <fmt/core.h>

#include <copse/point.hpp>

#include "launch/source_text.hpp"
#include "library_sources.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

/// The identifiers of a program that start with "copse_".
class mentions {
 public:
  explicit mentions(std::string_view code) {
    for (std::size_t at = 0; (at = code.find("copse_", at)) != std::string_view::npos;) {
      const std::size_t end = std::min(code.find_first_not_of(identifier_letters, at), code.size());
      const std::size_t next = std::min(code.find_first_not_of(" \t", end), code.size());
      const std::string_view name = code.substr(at, end - at);
      // A name that ends in '_' is on its way to a macro that pastes it.
      (name.ends_with('_') || code.substr(next).starts_with("##") ? pasted_ : whole_).insert(name);
      at = end;
    }
  }

  /// Whether the program uses `name` or one of its functions, or a macro could form it.
  [[nodiscard]] bool include(std::string_view name) const {
    const auto extends = [&](std::string_view found) { return found.starts_with(name); };
    return std::ranges::any_of(whole_, extends) || std::ranges::any_of(pasted_, extends) ||
           std::ranges::any_of(pasted_, [&](auto start) { return name.starts_with(start); });
  }

  /// What follows `start` in each identifier that has it.
  [[nodiscard]] std::vector<std::string_view> after(std::string_view start) const {
    std::vector<std::string_view> ends;
    for (const auto* names : {&whole_, &pasted_}) {
      for (const std::string_view name : *names) {
        if (name.starts_with(start)) {
          ends.push_back(name.substr(start.size()));
        }
      }
    }
    return ends;
  }

 private:
  std::set<std::string_view> whole_;
  std::set<std::string_view> pasted_;
};

std::vector<key_type> all_key_types() {
  std::vector<key_type> types;
  for (auto first = 1; first <= static_cast<int>(scalar::f64); ++first) {
    for (auto second = 0; second <= static_cast<int>(scalar::f64); ++second) {
      types.push_back({static_cast<scalar>(first), static_cast<scalar>(second)});
    }
  }
  return types;
}

std::vector<std::string> layouts_with_faces() {
  std::vector<std::string> names;
  for (const source_file& file : library_sources()) {
    std::string name = std::filesystem::path(file.name).stem();
    if (file.text.find(fmt::format("#define COPSE_FACE_{}(", name)) != std::string::npos) {
      names.push_back(std::move(name));
    }
  }
  return names;
}

/// A program may only seem to use such a type: its macros could paste the name, or it has the name
/// in a branch that is skipped.
std::string where_possible(key_type type, const std::string& declarations) {
  if (declarations.empty() || (type.first != scalar::f64 && type.second != scalar::f64)) {
    return declarations;
  }
  return fmt::format("#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)\n{}#endif\n",
                     declarations);
}

/// The `point_index` types have no key, but a type of coordinate and a number of axes.
std::string point_instances(const mentions& used) {
  std::string text;
  for (const scalar type : {scalar::f32, scalar::f64}) {
    for (std::size_t axes = 1; axes <= max_dimensions; ++axes) {
      const std::string name = fmt::format("copse_point_index_{}_{}", name_of({type}), axes);
      if (used.include(name)) {
        text += where_possible(
            {type}, fmt::format("#define COPSE_BITS {}\n#define COPSE_AXES {}\n"
                                "#define COPSE_POINTS {}\n#include <copse/point_face.h>\n"
                                "#undef COPSE_BITS\n#undef COPSE_AXES\n#undef COPSE_POINTS\n",
                                bytes_of(type) * 8, axes, name));
      }
    }
  }
  return text;
}

/// The types that a name such as "_i32_f64_find" starts with.
std::vector<key_type> types_in_name(std::string_view name) {
  std::vector<key_type> columns;
  for (std::size_t known = 0; known == columns.size(); ++known) {
    for (const key_type type : all_key_types()) {
      const std::string part = fmt::format("_{}", name_of(type));
      if (known == columns.size() && is_number(type) && name.starts_with(part)) {
        columns.push_back(type);
        name.remove_prefix(part.size());
      }
    }
  }
  return columns;
}

/// The `dictionary` types are too many to try, so each is read from its name.
std::string dictionary_instances(const mentions& used) {
  std::set<std::string> instances;
  for (const std::string_view rest : used.after("copse_dictionary")) {
    const std::vector<key_type> columns = types_in_name(rest);
    std::string name = "copse_dictionary";
    std::string parameters;
    std::string fields;
    key_type widest{};
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const key_type type = columns[i];
      const std::string_view comma = i == 0 ? "" : ", ";
      // A lone column of integers is its own record.
      const bool verbatim = columns.size() == 1 && !is_floating(type.first);
      name += fmt::format("_{}", name_of(type));
      parameters += fmt::format("{}{} copse_key{}", comma, opencl_name(type), i);
      fields += fmt::format("{}COPSE_FIELD_{}(copse_key{}, {}U)", comma, bytes_of(type) * 8, i,
                            verbatim ? 0 : number_of(type.first));
      widest.first = std::max(widest.first, type.first);
    }
    if (!columns.empty()) {
      instances.insert(where_possible(
          widest, fmt::format("#define COPSE_DICTIONARY {}\n#define COPSE_KEY_PARAMETERS {}\n"
                              "#define COPSE_KEY_FIELDS {}\n#include <copse/dictionary_face.h>\n"
                              "#undef COPSE_DICTIONARY\n#undef COPSE_KEY_PARAMETERS\n"
                              "#undef COPSE_KEY_FIELDS\n",
                              name, parameters, fields)));
    }
  }
  return std::accumulate(instances.begin(), instances.end(), std::string());
}

}  // namespace

std::string instances_for(std::string_view code) {
  static const std::vector<std::string> indexes = layouts_with_faces();
  const mentions used(code);
  std::set<std::string> layouts;
  std::string declarations;
  for (const key_type type : all_key_types()) {
    const std::string key = name_of(type);
    const std::size_t bits = bytes_of(type) * 8;
    std::string faces;
    for (const std::string& index : indexes) {
      if (used.include(fmt::format("copse_{}_{}", index, key))) {
        layouts.insert(fmt::format(
            "#define COPSE_BITS {}\n#include <copse/{}.h>\n#undef COPSE_BITS\n", bits, index));
        faces += fmt::format("COPSE_FACE_{0}(copse_{0}_{1}, {2}, {3}, COPSE_CODEC({4}, {5}))\n",
                             index, key, opencl_name(type), bits, static_cast<int>(type.first),
                             static_cast<int>(type.second));
      }
    }
    if (type.second != scalar::none && (!faces.empty() || used.include(opencl_name(type)))) {
      faces.insert(0, fmt::format("typedef struct {{ {} first; {} second; }} {};\n",
                                  opencl_name(key_type{type.first}),
                                  opencl_name(key_type{type.second}), opencl_name(type)));
    }
    declarations += where_possible(type, faces);
  }
  std::string text = layouts.empty() ? "" : "#include <copse/faces.h>\n";
  for (const std::string& layout : layouts) {
    text += layout;
  }
  return text + declarations + point_instances(used) + dictionary_instances(used);
}

}  // namespace copse::detail
