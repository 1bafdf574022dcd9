"""The interface to Expat: the native parser, and the names of its codes."""

import sys as _sys

from _expat import (  # type: ignore[import-not-found]  # noqa: F401
    ErrorString,
    ExpatError,
    ParserCreate,
    XMLParserType,
    features,
    version_info,
)

error = ExpatError
native_encoding = "UTF-8"
EXPAT_VERSION = "expat_{}.{}.{}".format(*version_info)

XML_PARAM_ENTITY_PARSING_NEVER = 0
XML_PARAM_ENTITY_PARSING_UNLESS_STANDALONE = 1
XML_PARAM_ENTITY_PARSING_ALWAYS = 2

# In the order of their codes, from 1.
_ERRORS = """
    NO_MEMORY SYNTAX NO_ELEMENTS INVALID_TOKEN UNCLOSED_TOKEN PARTIAL_CHAR TAG_MISMATCH
    DUPLICATE_ATTRIBUTE JUNK_AFTER_DOC_ELEMENT PARAM_ENTITY_REF UNDEFINED_ENTITY
    RECURSIVE_ENTITY_REF ASYNC_ENTITY BAD_CHAR_REF BINARY_ENTITY_REF
    ATTRIBUTE_EXTERNAL_ENTITY_REF MISPLACED_XML_PI UNKNOWN_ENCODING INCORRECT_ENCODING
    UNCLOSED_CDATA_SECTION EXTERNAL_ENTITY_HANDLING NOT_STANDALONE UNEXPECTED_STATE
    ENTITY_DECLARED_IN_PE FEATURE_REQUIRES_XML_DTD CANT_CHANGE_FEATURE_ONCE_PARSING
    UNBOUND_PREFIX UNDECLARING_PREFIX INCOMPLETE_PE XML_DECL TEXT_DECL PUBLICID SUSPENDED
    NOT_SUSPENDED ABORTED FINISHED SUSPEND_PE RESERVED_PREFIX_XML RESERVED_PREFIX_XMLNS
    RESERVED_NAMESPACE_URI INVALID_ARGUMENT NO_BUFFER AMPLIFICATION_LIMIT_BREACH
"""
_CONTENT_TYPES = "EMPTY ANY MIXED NAME CHOICE SEQ"
_QUANTIFIERS = "NONE OPT REP PLUS"


def _numbered(prefix: str, names: str, first: int) -> dict[str, int]:
    return {prefix + name: code for code, name in enumerate(names.split(), first)}


def _submodule(name: str, **variables: object) -> object:
    module = _sys.modules[f"{__name__}.{name}"] = type(_sys)(f"{__name__}.{name}")
    vars(module).update(variables)
    return module


_codes = _numbered("XML_ERROR_", _ERRORS, 1)
errors = _submodule(
    "errors",
    codes={ErrorString(code): code for code in _codes.values()},
    messages={code: ErrorString(code) for code in _codes.values()},
    **{name: ErrorString(code) for name, code in _codes.items()},
)
model = _submodule(
    "model",
    **_numbered("XML_CTYPE_", _CONTENT_TYPES, 1),
    **_numbered("XML_CQUANT_", _QUANTIFIERS, 0),
)
