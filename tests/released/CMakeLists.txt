# A use of each declaration of version 0.1.0. The build fails if one no longer compiles or links.
add_executable(wick-released-program main.cpp own_names.cpp templates.cpp
  0.1.0/armadillo.cpp 0.1.0/nn.cpp 0.1.0/tensor.cpp)
wick_configure_test(wick-released-program)
wick_use_header(wick-released-program armadillo libarmadillo-dev)
target_compile_definitions(wick-released-program PRIVATE ${WICK_ARMADILLO_DEFINITIONS})
target_link_libraries(wick-released-program PRIVATE wick::wick ${WICK_LIBRARIES})
# Each file must compile with the headers that it includes itself.
set_target_properties(wick-released-program PROPERTIES UNITY_BUILD OFF)
foreach(part mpi onnx)
  if(TARGET wick::${part})
    target_sources(wick-released-program PRIVATE 0.1.0/${part}.cpp)
    target_link_libraries(wick-released-program PRIVATE wick::${part})
  endif()
endforeach()
add_test(NAME released-program COMMAND wick-released-program)

# own_names.cpp declares a class of its own for each that the catalogue has gained since.
set(catalogue "${PROJECT_SOURCE_DIR}/nn/src/model/catalogue.cpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${catalogue}")
file(READ "${catalogue}" text)
string(REGEX MATCHALL "addLater<[A-Za-z0-9]+>" later "${text}")
list(TRANSFORM later REPLACE "addLater<(.*)>" "OWN_CLASS(\\1)")
list(JOIN later "\n" later)
file(GENERATE OUTPUT later_names.h CONTENT "${later}\n")
target_include_directories(wick-released-program PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

# Apart from wick-tests, for it registers names that wick has too.
add_executable(wick-released-tests files_test.cpp ../nn/model/catalogue.cpp)
wick_configure_test(wick-released-tests)
target_include_directories(wick-released-tests PRIVATE ..)
target_link_libraries(wick-released-tests PRIVATE wick_test_support wick::wick ${WICK_LIBRARIES})
add_test(NAME released-files COMMAND wick-released-tests)
