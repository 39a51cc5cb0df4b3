add_library(copse-sample-support STATIC command_line.cpp)
target_include_directories(copse-sample-support PUBLIC ${PROJECT_SOURCE_DIR}/samples)
target_link_libraries(copse-sample-support PUBLIC copse::copse fmt::fmt PRIVATE CLI11::CLI11)
# Optimising CLI11 would double its compile time, to speed up what runs once.
target_compile_options(copse-sample-support PRIVATE -O0)
