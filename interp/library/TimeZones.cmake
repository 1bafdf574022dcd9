# Lays the system's time-zone data out as the `tzdata` package, where `zoneinfo` looks when it finds
# no files. Sets zones_folder and zones_files.

set(STOCKADE_TIME_ZONES /usr/share/zoneinfo CACHE PATH "The compiled time-zone database")
set(zones_index ${STOCKADE_TIME_ZONES}/tzdata.zi)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${zones_index})

# A zone is "Z name ..." and a link is "L target name".
file(STRINGS ${zones_index} zones REGEX "^[ZL] ")
list(TRANSFORM zones REPLACE "^(Z|L [^ ]+) ([^ ]+).*" "\\2")
list(SORT zones)

set(zones_folder ${CMAKE_CURRENT_BINARY_DIR}/zones)
set(zones_files tzdata/__init__.py tzdata/zones)
set(zones_kept "")
foreach(zone IN LISTS zones)
  if(EXISTS ${STOCKADE_TIME_ZONES}/${zone})  # some systems package the old names apart
    cmake_path(GET zone PARENT_PATH region)
    cmake_path(APPEND region __init__.py)
    list(APPEND zones_files tzdata/zoneinfo/${zone} tzdata/zoneinfo/${region})
    string(APPEND zones_kept "${zone}\n")
    configure_file(${STOCKADE_TIME_ZONES}/${zone} ${zones_folder}/tzdata/zoneinfo/${zone} COPYONLY)
  endif()
endforeach()
list(REMOVE_DUPLICATES zones_files)

file(CONFIGURE OUTPUT ${zones_folder}/tzdata/zones CONTENT "${zones_kept}")
foreach(file IN LISTS zones_files)
  if(file MATCHES "\\.py$")
    file(CONFIGURE OUTPUT ${zones_folder}/${file} CONTENT "")
  endif()
endforeach()
