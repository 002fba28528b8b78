function(wick_configure_test target)
  wick_configure(${target})
  wick_use_header(${target} doctest/doctest.h doctest-dev)
  target_include_directories(${target} PRIVATE
    . "${PROJECT_SOURCE_DIR}/tensor/include" "${PROJECT_SOURCE_DIR}/nn/include" "${WICK_GENERATED_INCLUDE_DIR}")
  target_compile_definitions(${target} PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS WICK_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  # The time goes into compiling the tests, not into running them.
  target_compile_options(${target} PRIVATE -O0)
endfunction()

add_library(wick_test_support OBJECT support/main.cpp support/support.cpp)
wick_configure_test(wick_test_support)
wick_use_header(wick_test_support hwy/targets.h libhwy-dev)
set_source_files_properties(support/support.cpp PROPERTIES COMPILE_OPTIONS -O1)

# The sweeps see the kernels' constants, and spend their time in plain loops.
file(GLOB sweeps CONFIGURE_DEPENDS tensor/cpu/*_sweep.cpp)
add_library(wick_sweeps OBJECT support/sweep.cpp ${sweeps})
wick_configure(wick_sweeps)
wick_use_header(wick_sweeps hwy/targets.h libhwy-dev)
target_include_directories(wick_sweeps PUBLIC . "${PROJECT_SOURCE_DIR}/tensor/include" "${WICK_GENERATED_INCLUDE_DIR}")
target_include_directories(wick_sweeps PRIVATE "${PROJECT_SOURCE_DIR}/tensor/src")
target_compile_options(wick_sweeps PRIVATE -O2 -ftree-vectorize)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS tensor/*.cpp nn/*.cpp)
list(REMOVE_ITEM sources ${sweeps})
add_library(wick_test_cases OBJECT ${sources})
target_sources(wick_test_cases INTERFACE $<TARGET_OBJECTS:wick_sweeps>)
wick_configure_test(wick_test_cases)
wick_use_header(wick_test_cases armadillo libarmadillo-dev)
wick_use_header(wick_test_cases zlib.h zlib1g-dev)
target_compile_definitions(wick_test_cases PRIVATE ${WICK_ARMADILLO_DEFINITIONS})

# Checking the cases' own arithmetic would take minutes to compile.
target_compile_options(wick_test_cases PRIVATE -fno-sanitize=undefined)

add_executable(wick-tests)
target_link_libraries(wick-tests PRIVATE wick_test_cases wick_test_support wick::wick ${WICK_LIBRARIES})

add_executable(wick-steady-state-tests steady_state_test.cpp stack_test.cpp nn/model/catalogue.cpp nn/optim/optimizer_cases.cpp)
wick_configure_test(wick-steady-state-tests)
target_link_libraries(wick-steady-state-tests PRIVATE wick_test_support wick::wick ${WICK_LIBRARIES})

add_executable(wick-real-time-tests real_time_test.cpp nn/model/catalogue.cpp)
wick_configure_test(wick-real-time-tests)
target_link_libraries(wick-real-time-tests PRIVATE wick_test_support wick::wick ${WICK_LIBRARIES} ${CMAKE_DL_LIBS})
if(WICK_ONNX)
  target_link_libraries(wick-real-time-tests PRIVATE wick::onnx)
  target_compile_definitions(wick-real-time-tests PRIVATE WICK_ONNX=1)
endif()

# A sanitizer has its own malloc, and cannot follow a fork that goes on to start threads. It runs a sample of
# each sweep.
set(not_on_cpu gpu,pretrained)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set(not_on_cpu gpu,pretrained,fork,learning)
  set_target_properties(wick-steady-state-tests wick-real-time-tests PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  add_test(NAME steady-state COMMAND wick-steady-state-tests)
  add_test(NAME real-time COMMAND wick-real-time-tests)
  add_test(NAME pretrained COMMAND wick-tests --test-suite=pretrained)
  set_tests_properties(pretrained PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME sweeps COMMAND wick-tests --test-suite=sweeps)
  set_tests_properties(sweeps PROPERTIES ENVIRONMENT WICK_TEST_SWEEPS=full)
endif()

# These repeat one pass thousands of times, or unpack huge files on one thread. They show no further race or fault in a
# kernel, so ThreadSanitizer, the guarded fake GPU, and the fake GPU under any sanitizer leave them out.
set(repetitive "*Jacobian checker*,*central differences*,mutated *,an .npz *,a tape of 100*,* for 50 steps")
string(APPEND repetitive ",with shared data: *,products of any size *,a module whose description gives *")
set(left_out "")
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  set(left_out ",${repetitive}")
endif()

# The tests that read WICK_TEST_DATA run apart, so that CTest reports them as skipped without it.
set(with_shared_data "with shared data: *")
add_test(NAME cpu COMMAND wick-tests --test-suite-exclude=${not_on_cpu} "--test-case-exclude=${with_shared_data}${left_out}")
add_test(NAME shared-data COMMAND wick-tests --test-suite-exclude=${not_on_cpu} "--test-case=${with_shared_data}")
set_tests_properties(shared-data PROPERTIES SKIP_RETURN_CODE 77)
foreach(vectors avx2 portable)
  add_test(NAME cpu-${vectors} COMMAND wick-tests --test-suite=tensor,windows,nn)
  set_tests_properties(cpu-${vectors} PROPERTIES ENVIRONMENT WICK_TEST_VECTORS=${vectors} SKIP_RETURN_CODE 77)
endforeach()

file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(wick-fuzz-${name} EXCLUDE_FROM_ALL ${source})
  wick_configure(wick-fuzz-${name})
  target_link_libraries(wick-fuzz-${name} PRIVATE wick::wick)
  target_link_options(wick-fuzz-${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(wick-fuzz-kernels PRIVATE wick_sweeps ${WICK_LIBRARIES})

if(WICK_CUDA OR WICK_FAKE_GPU)
  add_subdirectory(cuda)
endif()

if(WICK_MPI)
  add_subdirectory(mpi)
endif()
if(WICK_ONNX)
  add_subdirectory(onnx)
endif()
add_subdirectory(released)
if(WICK_BUILD_COMMAND)
  add_subdirectory(command)
endif()

if(WICK_BUILD_EXAMPLES)
  file(GLOB scripts CONFIGURE_DEPENDS examples/*_test.sh)
  foreach(script ${scripts})
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME example-${name} COMMAND ${script} "${PROJECT_BINARY_DIR}/examples")
  endforeach()
endif()
