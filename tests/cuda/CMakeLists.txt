function(wick_add_gpu_tests target)
  add_library(${target} OBJECT ${ARGN})
  wick_configure_test(${target})
  wick_see_cuda_sources(${target})
  target_include_directories(${target} PRIVATE ..)
endfunction()

wick_add_gpu_tests(wick_gpu_test_cases device_test.cpp columns_sweep.cpp libraries_test.cpp rows_sweep.cpp)
target_link_libraries(wick-tests PRIVATE wick_gpu_test_cases)
set(on_gpu --test-suite-exclude=host,fork,pretrained,learning)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  list(APPEND on_gpu "--test-case-exclude=${repetitive}")
endif()

if(WICK_CUDA)
  add_test(NAME gpu COMMAND wick-tests ${on_gpu})
  set_tests_properties(gpu PROPERTIES ENVIRONMENT WICK_TEST_DEVICE=cuda SKIP_RETURN_CODE 77)
endif()

# Only the fake GPU needs Boost, so a machine that has a real one may go without.
find_library(WICK_BOOST_CONTEXT_LIBRARY boost_context)
if(NOT WICK_BOOST_CONTEXT_LIBRARY)
  set(problem "The tests on the fake GPU need Boost.Context. On Debian, install libboost-context-dev.")
  if(WICK_FAKE_GPU)
    message(FATAL_ERROR "${problem}")
  endif()
  message(STATUS "${problem}")
  return()
endif()

# The kernels' own source, compiled as C++ for Thrust's host system.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/cuda/src/*.cu")
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
file(GLOB fakes CONFIGURE_DEPENDS fake_gpu/*.cpp)
wick_add_gpu_tests(wick_fake_gpu ${kernels} ${fakes} blocks_test.cpp fake_gpu_test.cpp fake_libraries_test.cpp graph_test.cpp)
wick_use_header(wick_fake_gpu boost/context/detail/fcontext.hpp libboost-context-dev)
target_link_libraries(wick_fake_gpu INTERFACE "${WICK_BOOST_CONTEXT_LIBRARY}")
set_source_files_properties(fake_gpu/fibres.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_compile_definitions(wick_fake_gpu PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
target_compile_options(wick_fake_gpu PRIVATE -fwrapv)
set_source_files_properties(fake_gpu/cublas.cpp fake_gpu/cudnn_graphs.cpp fake_gpu/cudnn_recurrence.cpp
  PROPERTIES COMPILE_OPTIONS -O1)

add_executable(wick-fake-gpu-tests)
target_link_libraries(wick-fake-gpu-tests PRIVATE
  wick_fake_gpu wick_gpu_test_cases wick_test_cases wick_test_support wick_cuda_host wick_nn wick_tensor ${WICK_LIBRARIES})

# The shuffled run has the experimental paths on. In the others, only their own tests and sweeps turn them on.
foreach(schedule ordered shuffled threads)
  string(COMPARE EQUAL ${schedule} shuffled experimental)
  set(filters ${on_gpu})
  if(schedule STREQUAL ordered)  # Guarding the memory makes every launch slow.
    list(APPEND filters "--test-case-exclude=${repetitive}")
  endif()
  add_test(NAME fake-gpu-${schedule} COMMAND wick-fake-gpu-tests ${filters})
  set_tests_properties(fake-gpu-${schedule} PROPERTIES
    ENVIRONMENT "WICK_TEST_DEVICE=cuda;WICK_TEST_SCHEDULE=${schedule};WICK_EXPERIMENTAL_GPU=${experimental}")
endforeach()

if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_test(NAME fake-gpu-sweeps COMMAND wick-fake-gpu-tests "--test-case=tuned kernels *" --subcase=gpu*)
  set_tests_properties(fake-gpu-sweeps PROPERTIES
    ENVIRONMENT "WICK_TEST_DEVICE=cuda;WICK_TEST_SCHEDULE=shuffled;WICK_TEST_SWEEPS=full")

  # The benchmark's networks at their full sizes, with the arithmetic skipped.
  set(bench_sources arithmetic.cpp networks.cpp workloads.cpp)
  list(TRANSFORM bench_sources PREPEND "${PROJECT_SOURCE_DIR}/bench/")
  wick_add_gpu_tests(wick_launch_test launches_test.cpp ${bench_sources})
  wick_use_header(wick_launch_test cblas.h libopenblas-dev)
  target_link_libraries(wick-fake-gpu-tests PRIVATE wick_launch_test)
  add_test(NAME fake-gpu-launches COMMAND wick-fake-gpu-tests --no-skip --test-suite=launches)
  set_tests_properties(fake-gpu-launches PROPERTIES ENVIRONMENT "WICK_TEST_DEVICE=cuda;WICK_TEST_SCHEDULE=shuffled")
endif()

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  add_test(NAME fake-gpu-finds-a-race COMMAND wick-fake-gpu-tests --no-skip "--test-case=a racy scatter-add")
  set_tests_properties(fake-gpu-finds-a-race PROPERTIES
    ENVIRONMENT "WICK_TEST_DEVICE=cuda;WICK_TEST_SCHEDULE=threads" PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
endif()
