include(wick-mpiDependencies.cmake)
if(WICK_MISSING)
  message(FATAL_ERROR "${WICK_MISSING}")
endif()

wick_add_component(mpi "Training on several machines with wick" ${MPI_CXX_LIBRARIES})
target_link_libraries(wick_mpi PRIVATE MPI::MPI_CXX)

if(WICK_BUILD_BENCH)
  add_subdirectory("${PROJECT_SOURCE_DIR}/bench/mpi" "${PROJECT_BINARY_DIR}/bench/mpi")
endif()
