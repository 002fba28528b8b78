find_package(CUDAToolkit 12 REQUIRED)
find_path(WICK_INCLUDE_thrust thrust/for_each.h HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl NO_DEFAULT_PATH REQUIRED)
set(include_dirs ${WICK_INCLUDE_thrust} ${CUDAToolkit_INCLUDE_DIRS})

# Only cuDNN's headers are needed. The library is opened at run time, and looked for here if the loader does not find it.
option(WICK_CUDNN "Use cuDNN, if its headers are found" ON)
find_path(WICK_INCLUDE_cudnn cudnn.h HINTS ${CUDNN_ROOT} ENV CUDNN_ROOT ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include)
if(WICK_CUDNN AND WICK_INCLUDE_cudnn)
  list(APPEND include_dirs ${WICK_INCLUDE_cudnn})
  find_path(WICK_LIBRARY_DIR_cudnn libcudnn.so.9 HINTS "${WICK_INCLUDE_cudnn}/.." PATH_SUFFIXES lib64 lib NO_DEFAULT_PATH)
endif()
set(WICK_CUDA_INCLUDE_DIRS ${include_dirs} CACHE INTERNAL "")

function(wick_see_cuda_sources target)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/cuda/src" "${PROJECT_SOURCE_DIR}/tensor/src")
  target_include_directories(${target} SYSTEM PRIVATE ${WICK_CUDA_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE CCCL_DISABLE_NVTX $<$<NOT:$<BOOL:${WICK_CUDNN}>>:WICK_WITHOUT_CUDNN>)
endfunction()

# The tests link this part, and the kernels' source, to a fake runtime and fake libraries.
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER host_sources EXCLUDE REGEX "_loader.cpp$")
wick_add_part(wick_cuda_host ${host_sources})
wick_see_cuda_sources(wick_cuda_host)
if(WICK_LIBRARY_DIR_cudnn)
  target_compile_definitions(wick_cuda_host PRIVATE WICK_CUDNN_LIBRARY_DIR="${WICK_LIBRARY_DIR_cudnn}")
endif()

wick_add_part(wick_cuda_loader src/libraries/cublas_loader.cpp src/libraries/cudnn_loader.cpp)
wick_see_cuda_sources(wick_cuda_loader)
target_compile_definitions(wick_cuda_loader PRIVATE WICK_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")

if(NOT WICK_CUDA)
  return()
endif()

# Machine code for Turing, Ampere and Hopper, and PTX from which the driver builds it for later GPUs.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "GPU architectures")
endif()
enable_language(CUDA)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS src/*.cu)
wick_add_part(wick_cuda_kernels ${kernels})
wick_see_cuda_sources(wick_cuda_kernels)
# CMake 3.25.1 does not know nvcc's flag for C++20.
set_target_properties(wick_cuda_kernels PROPERTIES COMPILE_FEATURES "" CUDA_RUNTIME_LIBRARY None UNITY_BUILD OFF)
target_compile_options(wick_cuda_kernels PRIVATE -std=c++20 -Xfatbin=-compress-all -Xcompiler=-Wall,-Wextra
  "$<$<BOOL:${WICK_WERROR}>:--Werror=all-warnings;-Xcompiler=-Werror>")

if(WICK_DEMO_ON STREQUAL "cuda")
  set_target_properties(wick_cuda_kernels PROPERTIES CUDA_ARCHITECTURES native)
endif()

# As plain objects they ask nothing of the projects that link wick, which need not enable CUDA.
target_sources(wick PRIVATE
  $<TARGET_OBJECTS:wick_cuda_host> $<TARGET_OBJECTS:wick_cuda_loader> $<TARGET_OBJECTS:wick_cuda_kernels>)

set_target_properties(wick PROPERTIES LINKER_LANGUAGE CXX CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")

# The static runtime looks for the driver only when it is first used, so programs start without one.
wick_find_library(cudart cudart_static "the CUDA toolkit" "${CUDAToolkit_LIBRARY_DIR}")
wick_require_dependencies()
set(CUDAToolkit_LIBRARY_DIR "${CUDAToolkit_LIBRARY_DIR}" PARENT_SCOPE)
