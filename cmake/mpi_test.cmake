# Open MPI's settings for tests: ranks may be root and outnumber the cores, and keep to this machine.
set(copse_mpi_test_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none)

# copse_add_mpi_test(<name> <ranks> <target> [<argument>...])
function(copse_add_mpi_test name ranks target)
  if(NOT COPSE_BUILD_TESTS)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
    ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS} ${ARGN})
  # A rank that is left waiting shows as a timeout.
  set_tests_properties(${name} PROPERTIES LABELS mpi PROCESSORS ${ranks} TIMEOUT 600)
  # Open MPI leaks from plug-ins that it unloads before exit, so no suppression can name them.
  set_property(TEST ${name} PROPERTY ENVIRONMENT ${copse_mpi_test_environment}
    "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache" COPSE_CACHE=off ASAN_OPTIONS=detect_leaks=0)
endfunction()
