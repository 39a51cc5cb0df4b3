# Gathers the packages that are missing, so that one message can say how to install them all.

# copse_require(<variable> <Debian package>)
#
# The package is missing unless the variable, which a find_ command has set, is true.
function(copse_require found package)
  if(NOT ${found})
    set_property(GLOBAL APPEND PROPERTY copse_missing_packages ${package})
  endif()
endfunction()

# copse_find_package(<Debian package> <name> [<argument of find_package>...])
macro(copse_find_package package name)
  find_package(${name} ${ARGN} QUIET)
  copse_require(${name}_FOUND ${package})
endmacro()

# Sets the variable to a message on the packages found missing since the last call, or to nothing.
function(copse_take_advice_on_packages advice)
  get_property(missing GLOBAL PROPERTY copse_missing_packages)
  set_property(GLOBAL PROPERTY copse_missing_packages)
  set(text "")
  if(missing)
    list(REMOVE_DUPLICATES missing)
    list(SORT missing)
    list(JOIN missing " " missing)
    # CMake does not wrap a line that is indented.
    string(CONCAT text "Copse needs packages that were not found. On Debian or Ubuntu, run\n"
      "  sudo apt install ${missing}\n"
      "Elsewhere, install their equivalents, and name their prefix in CMAKE_PREFIX_PATH if it is "
      "not a standard one. Copse's docs/install.md says which part needs which.")
  endif()
  set(${advice} "${text}" PARENT_SCOPE)
endfunction()

function(copse_stop_if_packages_are_missing)
  copse_take_advice_on_packages(advice)
  if(advice)
    message(FATAL_ERROR "${advice}")
  endif()
endfunction()
