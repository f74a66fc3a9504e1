"""The failures that a user can mend. Each message names the file, the cause and what to do."""


class LogoEmbedError(Exception):
    """The base of every failure that gets a message and no traceback."""


class UsageError(LogoEmbedError):
    """The call itself is wrong: an unknown name, or a value out of range."""


class StudyError(LogoEmbedError):
    """A folder, a picture or a table cannot be used."""


class RunError(LogoEmbedError):
    """A run is missing, damaged, or of a newer format."""


class TrainingError(LogoEmbedError):
    """Training diverged or collapsed, and nothing was saved."""


class WriteError(LogoEmbedError, OSError):
    """A file could not be written, as on a full disk."""
