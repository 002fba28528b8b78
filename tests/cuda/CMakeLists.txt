function(wick_add_gpu_tests target)
  add_library(${target} OBJECT ${ARGN})
  wick_configure_test(${target})
  wick_see_cuda_sources(${target})
  target_include_directories(${target} PRIVATE ..)
endfunction()

wick_add_gpu_tests(wick_gpu_test_cases device_test.cpp)
target_link_libraries(wick-tests PRIVATE wick_gpu_test_cases)
set(on_gpu --test-suite-exclude=host,fork)

if(WICK_CUDA)
  add_test(NAME gpu COMMAND wick-tests ${on_gpu})
  set_tests_properties(gpu PROPERTIES ENVIRONMENT WICK_TEST_DEVICE=cuda SKIP_RETURN_CODE 77)
endif()

# The kernels' own source, compiled as C++ for Thrust's host system.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/cuda/src/*.cu")
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
wick_add_gpu_tests(wick_stand_in ${kernels} stand_in/cublas.cpp stand_in/kernels.cpp stand_in/runtime.cpp stand_in_test.cpp)
target_compile_definitions(wick_stand_in PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
target_compile_options(wick_stand_in PRIVATE -fwrapv)
set_source_files_properties(stand_in/cublas.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(wick-stand-in-tests)
target_link_libraries(wick-stand-in-tests PRIVATE
  wick_stand_in wick_gpu_test_cases wick_test_cases wick_test_support wick_cuda_host wick_nn wick_tensor ${WICK_LIBRARIES})

foreach(schedule ordered shuffled threads)
  add_test(NAME stand-in-${schedule} COMMAND wick-stand-in-tests ${on_gpu})
  set_tests_properties(stand-in-${schedule} PROPERTIES ENVIRONMENT "WICK_TEST_DEVICE=cuda;WICK_TEST_SCHEDULE=${schedule}")
endforeach()

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  add_test(NAME stand-in-finds-a-race COMMAND wick-stand-in-tests --no-skip "--test-case=a racy scatter-add")
  set_tests_properties(stand-in-finds-a-race PROPERTIES
    ENVIRONMENT "WICK_TEST_DEVICE=cuda;WICK_TEST_SCHEDULE=threads" PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
endif()
