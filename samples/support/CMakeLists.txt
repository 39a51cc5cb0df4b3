add_library(copse-sample-support STATIC
  command_line.cpp console.cpp input_file.cpp ip_address.cpp ip_table.cpp key_file.cpp
  line_reader.cpp number.cpp phase_clock.cpp place.cpp sequence_reader.cpp time_parser.cpp)
target_include_directories(copse-sample-support PUBLIC ${PROJECT_SOURCE_DIR}/samples)
target_link_libraries(copse-sample-support
  PUBLIC copse::copse fmt::fmt PRIVATE CLI11::CLI11 ZLIB::ZLIB)
# Optimising CLI11 would double its compile time, to speed up what runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(COPSE_CSV_INCLUDE_DIR AND COPSE_CSV_LIBRARY)
  add_library(copse-sample-csv STATIC csv_reader.cpp join_output.cpp)
  target_include_directories(copse-sample-csv SYSTEM PRIVATE ${COPSE_CSV_INCLUDE_DIR})
  target_link_libraries(copse-sample-csv PUBLIC copse-sample-support PRIVATE ${COPSE_CSV_LIBRARY})
endif()
