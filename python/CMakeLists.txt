# scikit-build-core asks for the stable ABI by naming its component.
copse_find_package(python3-dev Python 3.11
  COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
copse_find_package(libfmt-dev fmt)
if(NOT Python_FOUND)
  return()
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  copse_stop_if_packages_are_missing()
  message(FATAL_ERROR "Copse's Python package needs nanobind, which was not found. Run\n"
    "  ${Python_EXECUTABLE} -m pip install nanobind\n"
    "or name a Python that has it in Python_EXECUTABLE.")
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
if(SKBUILD_SABI_COMPONENT)
  set(abi STABLE_ABI)
endif()
nanobind_add_module(copse-python NB_SUPPRESS_WARNINGS NOMINSIZE ${abi} ${sources})
# The project's warnings are not for nanobind's own sources, whose target is named for the ABI.
get_target_property(nanobind copse-python LINK_LIBRARIES)
list(FILTER nanobind INCLUDE REGEX "^nanobind")
set_target_properties(${nanobind} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
target_compile_options(${nanobind} PRIVATE -w)
target_include_directories(copse-python PRIVATE
  ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/kernels)
target_include_directories(copse-python SYSTEM PRIVATE ${COPSE_CLHPP_INCLUDE_DIR})
target_link_libraries(copse-python PRIVATE copse::copse fmt::fmt)
target_link_options(copse-python PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map)
set(package ${CMAKE_CURRENT_BINARY_DIR}/copse)
set_target_properties(copse-python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  install(TARGETS copse-python LIBRARY DESTINATION copse)
  set(COPSE_NOTICES "" CACHE PATH "A folder with the licences of what the wheel bundles")
  if(COPSE_NOTICES)
    install(DIRECTORY ${COPSE_NOTICES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
  endif()
  return()
endif()

# With these links, this folder of the build can stand in PYTHONPATH.
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/copse copse/*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/copse/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(COPSE_BUILD_TESTS)
  set(pytest ${Python_EXECUTABLE} -B -m pytest -q -rfEs ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set(environment PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR} XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache
    COPSE_CACHE=off LD_PRELOAD=$<TARGET_FILE:copse-strict-driver>
    COPSE_TEST_CUDA=$<TARGET_FILE:copse-stand-in-cuda>)
  add_test(NAME python COMMAND ${pytest})
  set_tests_properties(python PROPERTIES LABELS python COST 1000 ENVIRONMENT "${environment}")
  # The other tests open devices in processes of their own, or repeat these on other kinds of input.
  add_test(NAME python-on-lesser-device COMMAND ${pytest} -m posed)
  set_tests_properties(python-on-lesser-device PROPERTIES LABELS "python;posed" ENVIRONMENT
    "${environment};COPSE_TEST_POSE=discrete,little-memory,small-groups,nvidia,few-features;COPSE_TEST_SOURCES=${PROJECT_BINARY_DIR}/tests/kernel-sources")
endif()
