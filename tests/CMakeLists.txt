copse_find_package(catch2 Catch2)
copse_find_package(ocl-icd-opencl-dev OpenCL)
copse_find_package(libc6-dev Threads)

# Optimising assertions any harder takes longer than running them.
add_compile_options($<$<NOT:$<CONFIG:Debug>>:-O1>)

add_subdirectory(driver/cuda)
add_subdirectory(driver/icd)
add_subdirectory(driver/layer)

# Linking this gives a test program its main function, the shared context and the strict driver.
add_library(copse-test-harness OBJECT
  harness/child_test.cpp harness/forked_child.cpp harness/run_listener.cpp harness/test_device.cpp)
target_include_directories(copse-test-harness PUBLIC
  ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/kernels)
target_include_directories(copse-test-harness SYSTEM PUBLIC ${COPSE_CLHPP_INCLUDE_DIR})
target_compile_definitions(copse-test-harness
  PUBLIC COPSE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}"
  PRIVATE COPSE_TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")
target_link_libraries(copse-test-harness PUBLIC
  copse-strict-driver copse::copse Catch2::Catch2WithMain Threads::Threads)

# Inlined into a test, its operator delete looks mismatched to GCC.
set_source_files_properties(reliability/host_fault.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang AND CMAKE_CXX_FLAGS MATCHES -fsanitize=thread)
  # Its runtime has an operator new that cannot be replaced, so the linker diverts the calls.
  set_source_files_properties(reliability/host_fault.cpp PROPERTIES
    COMPILE_DEFINITIONS COPSE_TEST_WRAPS_NEW)
  set(wrapping_new LINKER:--wrap=_Znwm)
endif()

add_executable(copse-tests)
target_link_libraries(copse-tests PRIVATE copse-test-harness)

# For scripts/compile-kernels.
set(saving_sources COPSE_TEST_SOURCES=${CMAKE_CURRENT_BINARY_DIR}/kernel-sources)

set(COPSE_TEST_SKIPPED_FILES "" CACHE STRING "Test files to leave out, without _test.cpp: a|b")
mark_as_advanced(COPSE_TEST_SKIPPED_FILES)

# add_posed_test(<name> <poses> <step between faults> <filter>...)
function(add_posed_test name poses step)
  list(JOIN ARGN "," filter)
  add_test(NAME ${name} COMMAND copse-tests --filenames-as-tags ${filter})
  set_tests_properties(${name} PROPERTIES LABELS posed
    ENVIRONMENT "COPSE_TEST_POSE=discrete,little-memory,small-groups,${poses};COPSE_TEST_FAULT_STEP=${step};${saving_sources}")
endfunction()

foreach(folder runtime memory launch types column interop algorithms io index table reliability driver)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(${COPSE_TEST_SKIPPED_FILES})_test\\.cpp$")
  add_library(copse-${folder}-cases OBJECT ${sources})
  target_link_libraries(copse-${folder}-cases PRIVATE copse-test-harness)
  target_link_libraries(copse-tests PRIVATE copse-${folder}-cases)

  # For work on one layer, without compiling the tests of the others.
  add_executable(copse-tests-${folder} EXCLUDE_FROM_ALL)
  target_link_libraries(copse-tests-${folder} PRIVATE copse-${folder}-cases copse-test-harness)

  # Catch2 tags each test with its file's name. Naming a tag would bring in hidden tests too.
  list(TRANSFORM sources REPLACE "^.*/(.*)\\.cpp$" "[#\\1]~[.]~[large]~[soak]")
  list(JOIN sources "," filter)
  add_test(NAME ${folder} COMMAND copse-tests --filenames-as-tags ${filter})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT ${saving_sources})

  list(TRANSFORM sources APPEND "~[unposed]")
  add_posed_test(${folder}-on-lesser-device nvidia,few-features 11 ${sources})
  # AMD's rules concern the layers below these three, so a few of their files are enough.
  if(folder MATCHES "index|table|reliability")
    list(FILTER sources INCLUDE REGEX "#(faces|key_table|address_limit|key_faults|threads)_test")
  endif()
  add_posed_test(${folder}-on-amd-rules amd 13 ${sources})
  # Both have the same limits, so the second finds its kernels in PoCL's cache.
  set_tests_properties(${folder}-on-amd-rules PROPERTIES DEPENDS ${folder}-on-lesser-device)
endforeach()
# The longest start first, so that no core waits for them at the end.
set_tests_properties(index reliability index-on-lesser-device PROPERTIES COST 500)
# The kernels whose shape follows the work-group, in the shape that real GPUs get.
add_test(NAME algorithms-on-large-groups COMMAND copse-tests --filenames-as-tags
  "[#sort_and_scan_test]~[.],[#hash_builds_test]~[.]")
set_tests_properties(algorithms-on-large-groups PROPERTIES LABELS posed
  ENVIRONMENT "COPSE_TEST_POSE=discrete,amd;${saving_sources}")
target_link_options(copse-tests PRIVATE ${wrapping_new})
target_link_options(copse-tests-reliability PRIVATE ${wrapping_new})

foreach(folder launch package mpi docs)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
