# copse_embed(<target> NAME <function> [BASE_DIR <folder>] FILES <file>...)
#
# Compiles OpenCL C files into <target>, and gives it a header "<function>.hpp" that declares
#   std::vector<copse::source_file> <function>();
# for copse::program::from_sources. A file is named by its path below BASE_DIR, which defaults to
# the current source folder. <function> may be qualified; the header takes its last part.
function(copse_embed target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;BASE_DIR" "FILES")
  if(NOT arg_FILES OR arg_UNPARSED_ARGUMENTS
     OR NOT arg_NAME MATCHES "^(([A-Za-z_][A-Za-z0-9_:]*)::)?([A-Za-z_][A-Za-z0-9_]*)$")
    message(FATAL_ERROR
      "usage: copse_embed(<target> NAME <C++ function name> [BASE_DIR <folder>] FILES <file>...)")
  endif()
  set(declaration "std::vector<copse::source_file> ${CMAKE_MATCH_3}();")
  if(CMAKE_MATCH_2)
    set(declaration "namespace ${CMAKE_MATCH_2} {\n${declaration}\n}")
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded")
  set(stem "${folder}/${CMAKE_MATCH_3}")
  file(CONFIGURE OUTPUT "${stem}.hpp" @ONLY CONTENT
    "#pragma once\n#include <vector>\n#include <copse/program.hpp>\n@declaration@\n")

  get_filename_component(base "${arg_BASE_DIR}" ABSOLUTE)
  set(paths)
  foreach(file IN LISTS arg_FILES)
    get_filename_component(path "${file}" ABSOLUTE BASE_DIR "${base}")
    list(APPEND paths "${path}")
  endforeach()

  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/write_embedded.cmake")
  add_custom_command(OUTPUT "${stem}.cpp"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${arg_NAME}" "-DBASE=${base}" "-DPATHS=${paths}"
            "-DSTEM=${stem}" -P "${script}"
    DEPENDS ${paths} "${script}"
    COMMENT "Embedding the OpenCL sources of ${arg_NAME}"
    VERBATIM)
  target_sources(${target} PRIVATE "${stem}.cpp")
  # The file turns a warning off, which must not reach the sources of a unity build.
  set_source_files_properties("${stem}.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
