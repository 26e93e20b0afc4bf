# Finds the libraries of halocart::app. Where some are missing, halocart_app_problem says so.

set(halocart_missing "")
foreach(halocart_name tomlplusplus CLI11 fmt muparser)
  find_package(${halocart_name} CONFIG QUIET)
  if(NOT ${halocart_name}_FOUND)
    string(TOLOWER " lib${halocart_name}-dev" halocart_name)
    string(APPEND halocart_missing "${halocart_name}")
  endif()
endforeach()

find_library(HALOCART_CSV_LIBRARY csv)
find_path(HALOCART_CSV_INCLUDE_DIR csv.h)
if(NOT HALOCART_CSV_LIBRARY OR NOT HALOCART_CSV_INCLUDE_DIR)
  string(APPEND halocart_missing " libcsv-dev")
elseif(NOT TARGET halocart::csv)
  add_library(halocart::csv UNKNOWN IMPORTED)
  set_target_properties(halocart::csv PROPERTIES IMPORTED_LOCATION ${HALOCART_CSV_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${HALOCART_CSV_INCLUDE_DIR})
endif()

set(halocart_app_problem "")
if(halocart_missing)
  string(CONCAT halocart_app_problem
         "halocart::app lacks libraries. On Debian: apt-get install${halocart_missing}. "
         "Elsewhere, add their prefixes to CMAKE_PREFIX_PATH.")
endif()
