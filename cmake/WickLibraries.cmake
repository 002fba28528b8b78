# How the library and its components are named, exported and installed.
set(WICK_PACKAGE_DIR "${CMAKE_INSTALL_LIBDIR}/cmake/wick")

# Stops the build if WickDependencies.cmake, or a component's like file, has missed something.
function(wick_require_dependencies)
  if(WICK_MISSING)
    message(FATAL_ERROR "${WICK_MISSING}")
  endif()
endfunction()

# Writes and installs NAME.pc. Further arguments are what the library links to: imported targets, files or flags.
function(wick_install_pkg_config name description requires)
  set(dependencies "")
  foreach(library ${ARGN})
    if(TARGET ${library})
      get_target_property(library ${library} IMPORTED_LOCATION)
    endif()
    if(library MATCHES "^(.*)/lib([^/]+)\\.(a|so)$")
      set(library -l${CMAKE_MATCH_2})
      if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
        string(PREPEND library "-L${CMAKE_MATCH_1} ")
      endif()
    endif()
    if(library AND NOT BUILD_SHARED_LIBS)
      string(APPEND dependencies " ${library}")
    endif()
  endforeach()
  file(RELATIVE_PATH headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file("${PROJECT_SOURCE_DIR}/cmake/wick.pc.in" ${name}.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

# Installs `target` as libNAME, with NAMETargets.cmake. Further arguments are the folders of its headers.
function(wick_install_library target name)
  # With no symbol defined for a shared build, both kinds of library link the same objects.
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} DEFINE_SYMBOL "")
  foreach(folder ${ARGN})
    cmake_path(ABSOLUTE_PATH folder)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
    install(DIRECTORY ${folder}/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" PATTERN detail EXCLUDE)
  endforeach()
  # A sanitizer's symbols come from the program.
  if(BUILD_SHARED_LIBS AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_options(${target} PRIVATE LINKER:--no-undefined "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
  endif()

  install(TARGETS ${target} EXPORT ${name} INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT ${name} NAMESPACE wick:: FILE ${name}Targets.cmake DESTINATION "${WICK_PACKAGE_DIR}")
endfunction()

# Makes wick::NAME from the current folder's src/ and include/. Further arguments are as for wick_install_pkg_config.
function(wick_add_component name description)
  wick_require_dependencies()
  set(target wick_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(${target} ${sources})
  add_library(wick::${name} ALIAS ${target})
  wick_configure(${target})
  wick_hide_symbols(${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
  target_include_directories(${target} PRIVATE src "${PROJECT_SOURCE_DIR}/nn/src" "${PROJECT_SOURCE_DIR}/tensor/src")
  target_link_libraries(${target} PUBLIC wick::wick)

  wick_install_library(${target} wick-${name} include)
  wick_install_pkg_config(wick-${name} "${description}" "wick = ${PROJECT_VERSION}" ${ARGN})
  install(FILES wick-${name}Dependencies.cmake DESTINATION "${WICK_PACKAGE_DIR}")
endfunction()
