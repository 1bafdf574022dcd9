"""The one locale that a jail has: C, with UTF-8."""

LC_CTYPE, LC_NUMERIC, LC_TIME, LC_COLLATE, LC_MONETARY, LC_MESSAGES, LC_ALL = range(7)
CHAR_MAX = 127

# The items of nl_langinfo(), numbered as in the GNU C library.
CODESET = 14
RADIXCHAR, THOUSEP = 0x10000, 0x10001
AM_STR, PM_STR, D_T_FMT, D_FMT, T_FMT, T_FMT_AMPM = range(0x20026, 0x2002C)
YESEXPR, NOEXPR = 0x50000, 0x50001

_information = {
    CODESET: "UTF-8",
    RADIXCHAR: ".",
    THOUSEP: "",
    AM_STR: "AM",
    PM_STR: "PM",
    D_T_FMT: "%a %b %e %H:%M:%S %Y",
    D_FMT: "%m/%d/%y",
    T_FMT: "%H:%M:%S",
    T_FMT_AMPM: "%I:%M:%S %p",
    YESEXPR: "^[yY]",
    NOEXPR: "^[nN]",
}


def _add_names(prefix: str, first_item: int, words: str) -> None:
    """Defines the items for the short names (ABDAY_1...), which those for the full ones follow."""
    names = words.split()
    for index, name in enumerate(names):
        short, full = first_item + index, first_item + len(names) + index
        globals().update({f"AB{prefix}_{index + 1}": short, f"{prefix}_{index + 1}": full})
        _information.update({short: name[:3], full: name})


_add_names("DAY", 0x20000, "Sunday Monday Tuesday Wednesday Thursday Friday Saturday")
_add_names(
    "MON",
    0x2000E,
    "January February March April May June July August September October November December",
)

_names = dict.fromkeys(range(LC_ALL + 1), "C") | {LC_CTYPE: "C.UTF-8"}


class Error(Exception):
    __module__ = "locale"


def setlocale(category: int, locale: str | None = None, /) -> str:
    if category not in _names:
        raise Error("locale query failed" if locale is None else "unsupported locale setting")
    if locale is not None:
        if locale not in ("", "C", "POSIX", "C.UTF-8", "C.utf8"):
            raise Error("unsupported locale setting")
        for changed in list(_names) if category == LC_ALL else [category]:
            _names[changed] = "C" if locale == "POSIX" else locale or "C.UTF-8"
    return _names[category]


def localeconv() -> dict[str, object]:
    texts = "int_curr_symbol currency_symbol mon_decimal_point mon_thousands_sep positive_sign"
    numbers = """int_frac_digits frac_digits p_cs_precedes p_sep_by_space n_cs_precedes
        n_sep_by_space p_sign_posn n_sign_posn"""
    return {
        **dict.fromkeys(texts.split(), ""),
        **dict.fromkeys(numbers.split(), CHAR_MAX),
        "negative_sign": "",
        "mon_grouping": [],
        "decimal_point": ".",
        "thousands_sep": "",
        "grouping": [],
    }


def nl_langinfo(key: int, /) -> str:
    if key not in _information:
        raise ValueError("unsupported langinfo constant")
    return _information[key]


def getencoding() -> str:
    return _information[CODESET]


def strxfrm(string: str, /) -> str:
    if "\0" in str.__str__(string):
        raise ValueError("embedded null character")
    return string


def strcoll(left: str, right: str, /) -> int:
    return (strxfrm(left) > strxfrm(right)) - (left < right)
