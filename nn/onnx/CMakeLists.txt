include(wick-onnxDependencies.cmake)

wick_add_component(onnx "The import of networks from ONNX, and their export to it" wick::onnx_proto wick::protobuf)
set_target_properties(wick_onnx PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(wick_onnx PRIVATE wick::onnx_proto wick::protobuf)
wick_use_header(wick_onnx onnx/onnx_pb.h libonnx-dev)
wick_use_header(wick_onnx google/protobuf/message.h libprotobuf-dev)
# The rules and the importer only handle operators, so they need not be fast, and they are slow to optimise.
target_compile_options(wick_onnx PRIVATE -O0)
set_source_files_properties(src/file.cpp src/import/reader.cpp PROPERTIES
  COMPILE_DEFINITIONS "ONNX_ML;ONNX_NAMESPACE=onnx;WICK_VERSION=\"${PROJECT_VERSION}\"")
