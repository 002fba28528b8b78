add_executable(wick-onnx-tests cases.cpp export_test.cpp ../nn/model/catalogue.cpp)
wick_configure_test(wick-onnx-tests)
target_include_directories(wick-onnx-tests PRIVATE ..)
target_link_libraries(wick-onnx-tests PRIVATE wick_test_support wick::onnx ${WICK_LIBRARIES})

add_test(NAME onnx COMMAND wick-onnx-tests --test-suite=onnx)

set(python "${PROJECT_SOURCE_DIR}/tests/command/python.sh")
add_test(NAME onnx-modules COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/modules.py" $<TARGET_FILE:wick-onnx-tests>)
set_tests_properties(onnx-modules PROPERTIES SKIP_RETURN_CODE 77)

if(WICK_BUILD_COMMAND AND WICK_BUILD_EXAMPLES)
  set(finetune "")
  if(TARGET finetune)
    set(finetune $<TARGET_FILE:finetune>)
  endif()
  add_test(NAME onnx-examples COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/examples.py"
    $<TARGET_FILE:wick_command> "${PROJECT_BINARY_DIR}/examples" ${finetune})
  set_tests_properties(onnx-examples PROPERTIES
    SKIP_RETURN_CODE 77 ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/command")
endif()

add_subdirectory(import)
