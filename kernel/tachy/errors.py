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


def describe(error: BaseException) -> str:
    """One line that names the cause."""
    return str(error) if isinstance(error, TachyError) else f"{type(error).__name__}: {error}"
