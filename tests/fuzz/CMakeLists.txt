if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang OR NOT TARGET copse-tool-csv)
  message(FATAL_ERROR "COPSE_BUILD_FUZZERS needs clang (CMAKE_CXX_COMPILER=clang++) and libcsv")
endif()

add_compile_options(-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

# The parsers are compiled again here, so that only they are instrumented, and no driver is needed.
file(GLOB parsers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/formats/*.cpp
  ${PROJECT_SOURCE_DIR}/tools/input/*.cpp ${PROJECT_SOURCE_DIR}/tools/parallel/*.cpp)
add_library(copse-fuzz-parsers STATIC fuzz_input.cpp ${parsers}
  ${PROJECT_SOURCE_DIR}/tools/reporting/console.cpp)
target_include_directories(copse-fuzz-parsers PUBLIC
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/tools ${PROJECT_SOURCE_DIR}/src)
target_include_directories(copse-fuzz-parsers SYSTEM PRIVATE
  ${COPSE_CSV_INCLUDE_DIR} ${COPSE_DATE_INCLUDE_DIR})
target_link_libraries(copse-fuzz-parsers PUBLIC fmt::fmt ZLIB::ZLIB ${COPSE_CSV_LIBRARY})

foreach(target IN ITEMS bed column_file csv ip_table keys point_file saved_file sequences times words)
  add_executable(fuzz_${target} ${target}.cpp)
  target_link_libraries(fuzz_${target} PRIVATE copse-fuzz-parsers)
endforeach()
file(GLOB file_formats CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/io/*.cpp)
add_library(copse-fuzz-formats STATIC ${file_formats}
  ${PROJECT_SOURCE_DIR}/src/runtime/atomic_file.cpp ${PROJECT_SOURCE_DIR}/src/runtime/key_type.cpp)
target_link_libraries(copse-fuzz-formats PUBLIC copse-fuzz-parsers)
target_link_libraries(fuzz_column_file PRIVATE copse-fuzz-formats)
target_link_libraries(fuzz_point_file PRIVATE copse-fuzz-formats)
target_link_libraries(fuzz_saved_file PRIVATE copse-fuzz-formats)
