# Compiles every ```cpp block of the manual as it stands, and runs those that are whole programs.

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
# A page may gain or lose a program, and so a target. Editing one configures the build again.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

include(examples.cmake)
set(library copse::copse)
if(TARGET copse::mpi)
  list(APPEND library copse::mpi)
  set(with_mpi WITH_MPI)
endif()
copse_extract_examples(${CMAKE_CURRENT_BINARY_DIR} programs ${with_mpi} PAGES ${pages})

# Examples leave results unused, for the reader to use, and are not worth optimising.
add_compile_options(-O0 -UNDEBUG -Wno-unused-variable -Wno-unused-but-set-variable)

add_library(copse-docs OBJECT ${CMAKE_CURRENT_BINARY_DIR}/declarations.cpp)
target_link_libraries(copse-docs PRIVATE ${library})

foreach(name IN LISTS programs)
  add_executable(docs-${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(docs-${name} PRIVATE copse-strict-driver ${library})
  set_target_properties(docs-${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME docs.${name} COMMAND docs-${name})
  set_tests_properties(docs.${name} PROPERTIES LABELS docs
    ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;COPSE_CACHE=off")
endforeach()
