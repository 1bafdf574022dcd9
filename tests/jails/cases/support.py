"""What the cases share."""

from stockade import JailError, jail


def heavy(case):
    """Marks a case that allocates too much, or depends too much on time, to collect constantly."""
    return case


def raises(kind, action, *arguments, **keywords):
    """The exception, which must come."""
    try:
        action(*arguments, **keywords)
    except kind as error:
        return error
    raise AssertionError(f"no {kind} from {arguments or action}")


def denied(where, *sources, **names):
    for source in sources:
        raises(JailError, where.execute, source, inputs=names)


def run(where, source, /, **names):
    return where.execute(source, inputs=names)


class Listed(jail):
    """Allows just the objects in `allowed`."""

    def __init__(self, *allowed):
        self.allowed = list(allowed)

    def __access__(self, wanted):
        return any(wanted is each for each in self.allowed)
