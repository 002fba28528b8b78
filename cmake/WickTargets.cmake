# What every target of this project has in common.
function(wick_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-fno-semantic-interposition;$<$<BOOL:${WICK_WERROR}>:-Werror>>")
  if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC takes the sources of a unity build for headers.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
  endif()
endfunction()

# Holds <wick/export.h>, which tensor/CMakeLists.txt generates.
set(WICK_GENERATED_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")

# A shared library exports only what is marked WICK_EXPORT.
function(wick_hide_symbols target)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# A part of the library: objects that see the public headers and the part's own src/.
function(wick_add_part target)
  add_library(${target} OBJECT ${ARGN})
  wick_configure(${target})
  wick_hide_symbols(${target})
  target_include_directories(${target} PRIVATE src "${PROJECT_SOURCE_DIR}/tensor/include" "${WICK_GENERATED_INCLUDE_DIR}")
  # Integer tensors wrap around, as in NumPy.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fwrapv>)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    # GCC would clear each handle and small job with `rep stos`, which is slow to start.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-mstringop-strategy=libcall>)
  endif()
endfunction()

# Finds a header of another library, and lets `target` include it.
function(wick_use_header target header package)
  string(MAKE_C_IDENTIFIER "WICK_INCLUDE_${header}" variable)
  find_path(${variable} ${header} PATH_SUFFIXES openblas)
  if(NOT ${variable})
    message(FATAL_ERROR "wick needs <${header}>. On Debian, install ${package}.")
  endif()
  target_include_directories(${target} SYSTEM PRIVATE "${${variable}}")
endfunction()

# Armadillo calls OpenBLAS's LAPACK directly, and never prints.
set(WICK_ARMADILLO_DEFINITIONS
  ARMA_DONT_USE_WRAPPER ARMA_DONT_USE_ARPACK ARMA_DONT_USE_SUPERLU ARMA_DONT_USE_HDF5 ARMA_WARN_LEVEL=0)
