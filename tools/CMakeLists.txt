copse_find_package(libfmt-dev fmt)
copse_find_package(libc6-dev Threads)
copse_find_package(zlib1g-dev ZLIB)
find_path(COPSE_CSV_INCLUDE_DIR csv.h)
find_path(COPSE_DATE_INCLUDE_DIR date/date.h)
find_library(COPSE_CSV_LIBRARY csv)

option(COPSE_BUILD_FUZZERS "Build the libFuzzer targets, which need clang" OFF)

add_subdirectory(cli)
add_executable(copse-devices copse_devices.cpp)
target_link_libraries(copse-devices PRIVATE copse-cli)

set(csv_sources device/csv_keys.cpp formats/csv_header.cpp formats/csv_reader.cpp formats/csv_splitter.cpp
  formats/join_output.cpp formats/spelled_date.cpp
  formats/time_parser.cpp formats/time_span.cpp)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  device/*.cpp formats/*.cpp input/*.cpp parallel/*.cpp reporting/*.cpp)
list(REMOVE_ITEM sources ${csv_sources})
add_library(copse-tool-support STATIC ${sources})
target_include_directories(copse-tool-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(copse-tool-support PUBLIC copse-cli Threads::Threads PRIVATE ZLIB::ZLIB)

foreach(tool IN ITEMS bed_overlap copse-lookup ip_country kmer_count kmer_match word_count)
  string(MAKE_C_IDENTIFIER ${tool} stem)
  add_executable(${tool} ${stem}.cpp)
  target_link_libraries(${tool} PRIVATE copse-tool-support)
endforeach()
copse_embed(kmer_match NAME kmer_match_sources FILES kmer_match.cl)

if(COPSE_CSV_INCLUDE_DIR AND COPSE_CSV_LIBRARY AND COPSE_DATE_INCLUDE_DIR)
  add_library(copse-tool-csv STATIC ${csv_sources})
  target_include_directories(copse-tool-csv SYSTEM PRIVATE
    ${COPSE_CSV_INCLUDE_DIR} ${COPSE_DATE_INCLUDE_DIR})
  target_link_libraries(copse-tool-csv PUBLIC copse-tool-support PRIVATE ${COPSE_CSV_LIBRARY})
  foreach(join IN ITEMS asof_join equi_join)
    add_executable(${join} ${join}.cpp)
    target_link_libraries(${join} PRIVATE copse-tool-csv)
  endforeach()
else()
  message(STATUS "Skipping asof_join and equi_join. For them: "
    "sudo apt install libcsv-dev libhowardhinnant-date-dev")
endif()

if(COPSE_BUILD_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/tools tests)
endif()
if(COPSE_BUILD_FUZZERS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/fuzz fuzz)
endif()
