"""Faults that the user can cure. Each message names the place, the cause and the cure, and no card number."""


class UsageError(Exception):
    """A wrong command, setting or project folder."""


class DataError(Exception):
    """Input that cannot be used as it is. Running again without a change would fail again."""
