include(GNUInstallDirs)

function(copse_add_package_test name labels)
  add_test(NAME package.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${ARGN})
  set_property(TEST package.${name} PROPERTY LABELS package ${labels})
  set_property(TEST package.${name} PROPERTY ENVIRONMENT
    "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_FLAGS}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
    "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache" COPSE_CACHE=off ${copse_mpi_test_environment})
endfunction()

copse_add_package_test(from_source from-source ${PROJECT_SOURCE_DIR})
set_tests_properties(package.from_source PROPERTIES PROCESSORS 2)
copse_add_package_test(missing_packages "" ${PROJECT_SOURCE_DIR} ${Python_EXECUTABLE})

if(COPSE_INSTALL)
  if(TARGET copse::mpi)
    set(ranks ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS})
  endif()
  copse_add_package_test(installed "" ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR}
    ${PROJECT_VERSION} $<BOOL:${COPSE_BUILD_SAMPLES}> ${ranks})

  find_program(COPSE_DPKG_SHLIBDEPS dpkg-shlibdeps)
  if(COPSE_DPKG_SHLIBDEPS AND COPSE_BUILD_SAMPLES)
    copse_add_package_test(debian_package "" ${PROJECT_BINARY_DIR})
    # Both write the build's install manifest.
    set_tests_properties(package.installed package.debian_package PROPERTIES RESOURCE_LOCK install)
  endif()
endif()

# Never built: this puts the user's programs in the compilation database, for clang-tidy.
add_library(copse-consumer OBJECT EXCLUDE_FROM_ALL consumer/own_clhpp.cpp consumer/own_kernel.cpp)
copse_embed(copse-consumer NAME own_sources FILES consumer/own_kernel.cl)
set_target_properties(copse-consumer PROPERTIES UNITY_BUILD OFF)
target_link_libraries(copse-consumer PRIVATE copse::copse)
if(TARGET copse::mpi)
  target_sources(copse-consumer PRIVATE consumer/over_ranks.cpp)
  target_link_libraries(copse-consumer PRIVATE copse::mpi)
endif()
