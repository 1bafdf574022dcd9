# Finds CPython 3.11's pure-Python library. Sets cpython_folder, cpython_licence and cpython_files.

set(STOCKADE_PYTHON_LIBRARY /usr/lib/python3.11 CACHE PATH "CPython 3.11's pure-Python library")
set(STOCKADE_PYTHON_ARCHIVE https://www.python.org/ftp/python/3.11.9/Python-3.11.9.tar.xz
    CACHE STRING "The URL or path of CPython's source, for when that folder has no library")
set(STOCKADE_PYTHON_SHA256 9b1e896523fc510691126c864406d9360a3d1e986acbda59cda57b5abda45b87
    CACHE STRING "The checksum of that archive")

if(EXISTS ${STOCKADE_PYTHON_LIBRARY}/json/__init__.py)
  set(cpython_folder ${STOCKADE_PYTHON_LIBRARY})
else()
  message(STATUS "No library in ${STOCKADE_PYTHON_LIBRARY}: using ${STOCKADE_PYTHON_ARCHIVE}")
  include(FetchContent)
  # The source has no CMakeLists.txt, so this only unpacks it.
  FetchContent_Declare(cpython URL ${STOCKADE_PYTHON_ARCHIVE}
                       URL_HASH SHA256=${STOCKADE_PYTHON_SHA256})
  FetchContent_MakeAvailable(cpython)
  set(cpython_folder ${cpython_SOURCE_DIR}/Lib)
endif()

if(NOT EXISTS ${cpython_folder}/tomllib OR NOT EXISTS ${cpython_folder}/imp.py)
  message(FATAL_ERROR "${cpython_folder} is not the library of Python 3.11")
endif()
find_file(cpython_licence NAMES LICENSE.txt LICENSE PATHS ${cpython_folder} ${cpython_folder}/..
          NO_DEFAULT_PATH NO_CACHE REQUIRED)

# Tests, tools for a desktop or for installing, the host's own settings, and wrappers of C libraries.
set(left_out
    test unittest/test idlelib tkinter "turtle[a-z]*" lib2to3 ensurepip venv distutils pydoc_data
    site-packages dist-packages "config-[^/]*" lib-dynload sitecustomize _distutils_system_mod
    "_sysconfigdata[^/]*" antigravity ctypes curses sqlite3 msilib)
list(JOIN left_out "|" left_out)
file(GLOB_RECURSE cpython_files RELATIVE ${cpython_folder} ${cpython_folder}/*.py)
list(FILTER cpython_files EXCLUDE REGEX "^(${left_out})(/|\\.py$)")
