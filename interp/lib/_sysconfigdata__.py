"""What `sysconfig` reports about this build, under the name that Debian's library looks for."""

build_time_vars: dict[str, str | int] = {
    "ABIFLAGS": "",
    "EXE": "",
    "EXT_SUFFIX": ".so",
    "LDVERSION": "3.11",
    "MACHDEP": "linux",
    "Py_DEBUG": 0,
    "SIZEOF_VOID_P": 8,
    "TZPATH": "/usr/share/zoneinfo",
    "VERSION": "3.11",
    "WITH_DOC_STRINGS": 0,
}
