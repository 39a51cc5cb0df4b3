include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/copse)
get_target_property(library_type copse TYPE)
string(COMPARE EQUAL ${library_type} STATIC_LIBRARY static)

# Everything finds the rest by relative paths, so that an installed tree can be moved.
set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_include ${pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

function(copse_install_library target pc_description pc_requires)
  install(TARGETS ${target} EXPORT ${target}-targets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${target}-targets NAMESPACE copse:: DESTINATION ${package_dir})
  configure_file(cmake/library.pc.in ${target}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${target}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

if(static)
  copse_install_library(copse "${PROJECT_DESCRIPTION}" "OpenCL, fmt, zlib")
else()
  copse_install_library(copse "${PROJECT_DESCRIPTION}" OpenCL)
endif()
install(DIRECTORY include/copse kernels/copse DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
  PATTERN mpi EXCLUDE)

if(TARGET copse-mpi)
  if(NOT static)
    set_property(TARGET copse-mpi APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  endif()
  copse_install_library(copse-mpi "Copse across MPI ranks; compile with mpicxx" copse)
  install(DIRECTORY include/copse/mpi DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/copse)
endif()

foreach(tool IN ITEMS copse-devices copse-lookup)
  if(TARGET ${tool})
    if(NOT static)
      set_property(TARGET ${tool} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
    endif()
    install(TARGETS ${tool})
  endif()
endforeach()

configure_file(cmake/copse-config.cmake.in copse-config.cmake @ONLY)
write_basic_package_version_file(copse-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/copse-config.cmake ${PROJECT_BINARY_DIR}/copse-config-version.cmake
  cmake/embed.cmake cmake/packages.cmake cmake/write_embedded.cmake
  DESTINATION ${package_dir})
