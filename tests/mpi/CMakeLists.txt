include("${PROJECT_SOURCE_DIR}/nn/mpi/wick-mpiDependencies.cmake")

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(wick-mpi-tests ${sources})
wick_configure_test(wick-mpi-tests)
target_include_directories(wick-mpi-tests PRIVATE ..)
target_link_libraries(wick-mpi-tests PRIVATE wick_test_support wick::mpi MPI::MPI_CXX ${WICK_LIBRARIES})

# The fake GPU checks that gradients go through pinned memory.
if(TARGET wick_fake_gpu)
  add_executable(wick-mpi-fake-gpu-tests $<TARGET_OBJECTS:wick-mpi-tests> $<TARGET_OBJECTS:wick_mpi>)
  target_link_libraries(wick-mpi-fake-gpu-tests PRIVATE
    wick_fake_gpu wick_test_support wick_cuda_host wick_nn wick_tensor MPI::MPI_CXX ${WICK_LIBRARIES})
  add_test(NAME mpi-fake-gpu
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/ranks.sh" 2 $<TARGET_FILE:wick-mpi-fake-gpu-tests> "--source-file=*/mpi/*")
  set_tests_properties(mpi-fake-gpu PROPERTIES ENVIRONMENT WICK_TEST_DEVICE=cuda PROCESSORS 2 TIMEOUT 120)
endif()

add_executable(wick-mpi-faults faults.cpp)
wick_configure_test(wick-mpi-faults)
target_link_libraries(wick-mpi-faults PRIVATE wick::mpi)

foreach(ranks 2 3)
  add_test(NAME mpi-${ranks} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/ranks.sh" ${ranks} $<TARGET_FILE:wick-mpi-tests>)
  set_tests_properties(mpi-${ranks} PROPERTIES PROCESSORS 2 TIMEOUT 120)
endforeach()
add_test(NAME mpi-faults COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/faults_test.sh" "${CMAKE_CURRENT_BINARY_DIR}")
if(WICK_BUILD_EXAMPLES)
  add_test(NAME mpi-example COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/example_test.sh" "${PROJECT_BINARY_DIR}/examples")
endif()
