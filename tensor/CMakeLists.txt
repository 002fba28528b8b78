file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "no_cuda.cpp$")
wick_add_part(wick_tensor ${sources})
wick_add_part(wick_no_cuda src/core/no_cuda.cpp)

include(GenerateExportHeader)
generate_export_header(wick_tensor BASE_NAME wick EXPORT_FILE_NAME "${WICK_GENERATED_INCLUDE_DIR}/wick/export.h")

wick_use_header(wick_tensor armadillo libarmadillo-dev)
wick_use_header(wick_tensor cblas.h libopenblas-dev)
wick_use_header(wick_tensor hwy/highway.h libhwy-dev)
wick_use_header(wick_tensor minizip/unzip.h libminizip-dev)
wick_use_header(wick_tensor nlohmann/json.hpp nlohmann-json3-dev)
wick_use_header(wick_tensor zlib.h zlib1g-dev)

target_compile_definitions(wick_tensor PRIVATE ${WICK_ARMADILLO_DEFINITIONS})

# Kernels are built for AVX-512, AVX2 and NEON, and once in portable C++. Arrays of vectors rule out SVE and RVV.
# From Highway 1.0.4, HWY_NEON needs AES, and the baseline is the next bit, HWY_NEON_WITHOUT_AES. 1.0.3 lacks that name.
target_compile_definitions(wick_tensor PRIVATE "WICK_NEON_TARGETS=(HWY_NEON|(HWY_NEON*2))"
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|WICK_NEON_TARGETS|HWY_EMU128|HWY_SCALAR))")

# Highway includes each such file again for every instruction set, so it cannot share a translation unit.
foreach(source ${sources})
  file(STRINGS ${source} uses_highway REGEX "foreach_target.h")
  if(uses_highway)
    set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endforeach()
