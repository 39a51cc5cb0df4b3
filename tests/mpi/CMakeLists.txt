if(NOT TARGET copse::mpi)
  return()
endif()

add_executable(copse-tests-mpi answers_test.cpp failures_test.cpp host_fault.cpp placement_test.cpp)
target_link_libraries(copse-tests-mpi PRIVATE copse-test-harness copse::mpi)
# Inlined into a test, its operator delete looks mismatched to GCC.
set_source_files_properties(host_fault.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(ranks 1 2 4)
  copse_add_mpi_test(mpi.${ranks}-ranks ${ranks} copse-tests-mpi --order decl)
endforeach()
