"""Decimal fixed-point and floating-point arithmetic.

This is CPython's pure-Python version, made quicker and made to word errors as the C version does.
"""

from _pydecimal import *  # noqa: F403
from _pydecimal import (  # type: ignore[attr-defined]  # noqa: F401
    __all__,
    __doc__,
    __libmpdec_version__,
    __version__,
)

import _decimal_shortcuts  # noqa: F401
