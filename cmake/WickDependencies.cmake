# Finds what the library links to, as WICK_LIBRARIES. The build and the installed package both include this file.
find_package(Threads REQUIRED)

# Further arguments are folders to look in first.
function(wick_find_library name library package)
  if(TARGET wick::${name})
    return()
  endif()
  string(TOUPPER "WICK_${name}_LIBRARY" variable)
  find_library(${variable} ${library} HINTS ${ARGN})
  if(NOT ${variable})
    message(FATAL_ERROR "wick needs lib${library}. On Debian, install ${package}.")
  endif()
  add_library(wick::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(wick::${name} PROPERTIES IMPORTED_LOCATION "${${variable}}")
endfunction()

wick_find_library(openblas openblas libopenblas-dev)
wick_find_library(highway hwy libhwy-dev)
wick_find_library(minizip minizip libminizip-dev)
wick_find_library(utf8proc utf8proc libutf8proc-dev)
wick_find_library(zlib z zlib1g-dev)

set(WICK_LIBRARIES wick::openblas wick::highway wick::minizip wick::utf8proc wick::zlib Threads::Threads)
