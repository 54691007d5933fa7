"""The errors that lexmesh raises on purpose. Each message names a cause and a remedy."""


class LexmeshError(Exception):
    """A failure that is shown to the user as it is, with no traceback."""


class InputError(LexmeshError):
    """The request itself is at fault, so trying it again cannot help."""


class UnavailableError(LexmeshError):
    """A service or a download cannot be reached."""


class UnservedLanguageError(UnavailableError):
    """No server of the mesh has ever had the language of a call."""


class MembershipError(LexmeshError):
    """A certificate has expired or was revoked, or belongs to another mesh."""


class OverloadedError(LexmeshError):
    """A server has all the work that it will queue."""


class DiskFullError(LexmeshError, OSError):
    """A file cannot be written for want of space."""


class DeadlineError(LexmeshError):
    """A call ran out of time."""
