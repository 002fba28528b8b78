# Finds what the library links to, as WICK_LIBRARIES. The build and the installed package both include this file.
# Nothing here may abort a find_package that is not REQUIRED, so what is missing is only described, in WICK_MISSING.
set(WICK_MISSING "")

if(CMAKE_CXX_COMPILER_LOADED OR CMAKE_C_COMPILER_LOADED)
  find_package(Threads QUIET)
endif()
if(NOT TARGET Threads::Threads)
  set(WICK_MISSING "wick needs threads, in a project that enables the language CXX. ")
endif()

# Further arguments are folders to look in first.
function(wick_find_library name library package)
  if(TARGET wick::${name})
    return()
  endif()
  string(TOUPPER "WICK_${name}_LIBRARY" variable)
  find_library(${variable} ${library} HINTS ${ARGN})
  if(NOT ${variable})
    set(WICK_MISSING "${WICK_MISSING}wick needs lib${library}. On Debian, install ${package}. " PARENT_SCOPE)
    return()
  endif()
  add_library(wick::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(wick::${name} PROPERTIES IMPORTED_LOCATION "${${variable}}")
endfunction()

wick_find_library(openblas openblas libopenblas-dev)
wick_find_library(highway hwy libhwy-dev)
wick_find_library(minizip minizip libminizip-dev)
wick_find_library(utf8proc utf8proc libutf8proc-dev)
wick_find_library(zlib z zlib1g-dev)

set(WICK_LIBRARIES wick::openblas wick::highway wick::minizip wick::utf8proc wick::zlib Threads::Threads -ldl)
