copse_find_package(libcli11-dev CLI11)
copse_find_package(libfmt-dev fmt)

# copse_add_sample_test(<name> <command> [<argument>...])
#
# A test "sample.<name>" that passes if the command succeeds, and leaves the user's caches alone.
function(copse_add_sample_test name)
  if(COPSE_BUILD_TESTS)
    add_test(NAME sample.${name} COMMAND ${ARGN})
    set_tests_properties(sample.${name} PROPERTIES LABELS sample
      ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;COPSE_CACHE=off")
  endif()
endfunction()

# copse_add_sample(<name> <source>... [TEST [<argument>...]])
#
# A program linked to Copse, fmt and support/. With TEST, running it on the arguments is a test.
function(copse_add_sample name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "TEST")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE copse-sample-support)
  if("TEST" IN_LIST ARGN)
    copse_add_sample_test(${name} ${name} ${arg_TEST})
  endif()
endfunction()

add_subdirectory(support)

copse_add_sample(bst_search bst_search.cpp)
copse_add_sample(point_search point_search.cpp)
copse_add_sample(copse-devices copse_devices.cpp)
copse_add_sample(sales_query sales_query.cpp TEST --customers 10000)

foreach(folder IN ITEMS kernels mpi)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
