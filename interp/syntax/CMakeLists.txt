find_library(UNISTRING_ARCHIVE libunistring.a REQUIRED)
stockade_library(syntax FOLDERS . USES ${UNISTRING_ARCHIVE})
