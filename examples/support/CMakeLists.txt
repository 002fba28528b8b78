add_library(wick_example_support STATIC command_line.cpp digits.cpp pendulum_task.cpp progress.cpp run.cpp svg.cpp text.cpp)
wick_configure(wick_example_support)
target_include_directories(wick_example_support PUBLIC ..)
target_link_libraries(wick_example_support PUBLIC wick::wick)
wick_use_header(wick_example_support CLI/CLI.hpp libcli11-dev)
# Parsing flags need not be fast, and CLI11 is slow to optimise.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
