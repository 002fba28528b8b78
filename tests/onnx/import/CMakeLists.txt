target_sources(wick-onnx-tests PRIVATE ../import_test.cpp)

add_executable(wick-onnx-import driver.cpp)
wick_configure(wick-onnx-import)
target_compile_options(wick-onnx-import PRIVATE -O0)
target_link_libraries(wick-onnx-import PRIVATE wick::onnx)

function(wick_add_import_test name program)
  add_test(NAME onnx-import-${name} COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/${name}.py" $<TARGET_FILE:${program}>)
  set_tests_properties(onnx-import-${name} PROPERTIES
    SKIP_RETURN_CODE 77 ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/command")
endfunction()

wick_add_import_test(graphs wick-onnx-import)
wick_add_import_test(published wick-onnx-import)
if(WICK_BUILD_COMMAND)
  wick_add_import_test(command wick_command)
endif()
if(TARGET finetune)
  wick_add_import_test(classifiers finetune)
endif()

target_link_libraries(wick-fuzz-onnx PRIVATE wick::onnx)
