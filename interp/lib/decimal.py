"""Decimal fixed-point and floating-point arithmetic.

This is CPython's pure-Python version, made quicker and made to word errors as the C version does.
"""

from _pydecimal import *  # noqa: F403
from _pydecimal import __all__, __doc__, __libmpdec_version__, __version__  # noqa: F401

import _decimal_shortcuts  # noqa: F401
