# Finds what wick::mpi links to. The build and the installed package both include this file.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 QUIET COMPONENTS CXX)
if(NOT TARGET MPI::MPI_CXX OR NOT MPI_CXX_FOUND)
  set(WICK_MISSING "wick::mpi needs MPI 3 or later. On Debian, install libopenmpi-dev and openmpi-bin.")
endif()
