# copse_add_program_test(<label> <name> <command> [<argument>...])
#
# A test "<label>.<name>" that passes if the command succeeds, and leaves the user's caches alone.
function(copse_add_program_test label name)
  if(COPSE_BUILD_TESTS)
    add_test(NAME ${label}.${name} COMMAND ${ARGN})
    set(variables XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache COPSE_CACHE=off
      PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/harness)
    set_tests_properties(${label}.${name} PROPERTIES LABELS ${label} ENVIRONMENT "${variables}")
  endif()
endfunction()

# copse_add_program_cases(<label> <program>...)
#
# Tests each program that is built with its test_<program>.py in the current folder.
function(copse_add_program_cases label)
  copse_find_package(python3 Python3 3.10 COMPONENTS Interpreter)
  foreach(program IN LISTS ARGN)
    if(TARGET ${program})
      string(MAKE_C_IDENTIFIER ${program} stem)
      copse_add_program_test(${label} ${program} Python3::Interpreter -B
        ${CMAKE_CURRENT_SOURCE_DIR}/test_${stem}.py
        $<TARGET_FILE:${program}> $<TARGET_FILE:copse-strict-driver>)
    endif()
  endforeach()
endfunction()
