stockade_test(library USES stockade::library)

add_test(NAME library_from_source_archive
         COMMAND ${CMAKE_COMMAND} -DPROJECT=${PROJECT_SOURCE_DIR}
                 -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/scratch
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/source_archive_test.cmake)
