# Tests that need a process of their own, or another build of a library.
add_executable(wick-cores-tests usable_cores_test.cpp)
wick_configure_test(wick-cores-tests)
target_include_directories(wick-cores-tests PRIVATE .. "${PROJECT_SOURCE_DIR}/tensor/src")
target_link_libraries(wick-cores-tests PRIVATE wick_test_support wick::wick ${WICK_LIBRARIES})
add_test(NAME cores COMMAND wick-cores-tests)

add_executable(wick-blas-tests blas_test.cpp)
wick_configure_test(wick-blas-tests)
wick_use_header(wick-blas-tests cblas.h libopenblas-dev)
target_include_directories(wick-blas-tests PRIVATE ..)
target_link_libraries(wick-blas-tests PRIVATE wick_test_support wick::wick ${WICK_LIBRARIES})

# A sanitizer needs terabytes of address space, and cannot see OpenBLAS's locks.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set_target_properties(wick-blas-tests PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()
foreach(build serial pthread openmp)
  add_test(NAME openblas-${build} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/with_openblas.sh"
    "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}" ${build} $<TARGET_FILE:wick-blas-tests>)
  set_tests_properties(openblas-${build} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()

add_executable(wick-growth growth.cpp)
wick_configure(wick-growth)
target_compile_options(wick-growth PRIVATE -O0)
target_link_libraries(wick-growth PRIVATE wick::wick)
add_test(NAME growth COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/growth.sh" $<TARGET_FILE:wick-growth>)
set_tests_properties(growth PROPERTIES SKIP_RETURN_CODE 77)

add_executable(wick-finetuning-tests finetuning_test.cpp)
wick_configure_test(wick-finetuning-tests)
target_include_directories(wick-finetuning-tests PRIVATE ..)
target_link_libraries(wick-finetuning-tests PRIVATE wick_test_support wick::wick ${WICK_LIBRARIES})
add_test(NAME finetuning-memory COMMAND wick-finetuning-tests)
