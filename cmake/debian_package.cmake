# `cpack` in the build folder makes one .deb of everything that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Copse developers")
set(CPACK_PACKAGE_DESCRIPTION
  "A C++20 library of search trees, hash tables and arrays that host and GPU share.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)

# The libraries that the binaries load are found by dpkg-shlibdeps; these are for compiling.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ocl-icd-opencl-dev)
if(BUILD_SHARED_LIBS)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
else()
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libfmt-dev, zlib1g-dev")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
if(TARGET copse-mpi)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libopenmpi-dev, openmpi-bin")
endif()

include(CPack)
