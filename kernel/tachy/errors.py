"""The errors that tachy raises on purpose. Their messages are written for users."""


class TachyError(Exception):
    """Base of every error below. The command line prints it without a traceback."""


class ConfigError(TachyError):
    """The configuration cannot be read, or holds an unknown key or a bad value."""


class PluginLoadError(TachyError):
    """An enabled plugin could not be imported, registered or set up."""


class RequiredPluginError(TachyError):
    """A required plugin did not run on a message, so nothing was sent on."""


class MessageTooLongError(TachyError, ValueError):
    """A message is past the length limit."""


class UsageError(TachyError, ValueError):
    """A call was given a value that cannot work, such as a range outside its text."""


class WrongTypeError(TachyError, TypeError):
    """A call was given the wrong kind of thing, such as bytes for a message."""


class TimeLimitError(TachyError):
    """A hook did not answer within its plugin's time limit."""


def describe(error: BaseException) -> str:
    """One line that names the cause."""
    return str(error) if isinstance(error, TachyError) else f"{type(error).__name__}: {error}"
