copse_find_package(libcli11-dev CLI11)

# The command line of the tools, which the samples borrow.
add_library(copse-cli STATIC command_line.cpp)
target_include_directories(copse-cli PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(copse-cli PUBLIC copse::copse fmt::fmt PRIVATE CLI11::CLI11)
# Optimising CLI11 would double its compile time, to speed up what runs once.
target_compile_options(copse-cli PRIVATE -O0)
