copse_find_package(libfmt-dev fmt)

# copse_add_sample(<name> <source>... [TEST [<argument>...]])
#
# A program linked to Copse, fmt and tools/cli. With TEST, running it on the arguments is a test.
function(copse_add_sample name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "TEST")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE copse-cli)
  if("TEST" IN_LIST ARGN)
    copse_add_program_test(sample ${name} ${name} ${arg_TEST})
  endif()
endfunction()

copse_add_sample(bst_search bst_search.cpp)
copse_add_sample(point_search point_search.cpp)
copse_add_sample(sales_query sales_query.cpp TEST --customers 10000)

foreach(folder IN ITEMS kernels mpi)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(COPSE_BUILD_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/samples tests)
endif()
