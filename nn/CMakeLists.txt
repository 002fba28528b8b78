file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
set(rare_folders "/src/(data/csv|import|model|inspect)/")
set(rare ${sources})
list(FILTER sources EXCLUDE REGEX ${rare_folders})
list(FILTER rare INCLUDE REGEX ${rare_folders})

# The arithmetic is in tensor/, so less optimisation here costs no speed, and saves compile time and bytes. No training
# step runs the second part.
wick_add_part(wick_nn ${sources})
wick_add_part(wick_nn_rare ${rare})
target_compile_options(wick_nn PRIVATE $<$<CONFIG:Release>:-O2>)
target_compile_options(wick_nn_rare PRIVATE $<$<CONFIG:Release>:-O1>)
# GCC 12 takes a moved std::optional for uninitialised.
target_compile_options(wick_nn_rare PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
target_sources(wick_nn INTERFACE $<TARGET_OBJECTS:wick_nn_rare>)
foreach(part wick_nn wick_nn_rare)
  target_include_directories(${part} PRIVATE include)
  wick_use_header(${part} nlohmann/json.hpp nlohmann-json3-dev)
  wick_use_header(${part} utf8proc.h libutf8proc-dev)
endforeach()
