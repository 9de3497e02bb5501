"""Errors whose message is written for a person: the cause, then the way out."""


class RopeteamError(Exception):
    """Base of all errors that are shown as one message, without a traceback."""


class BadInput(RopeteamError, ValueError):
    """A file, option or command can't be used as given."""


class ModelError(RopeteamError):
    """A model can't be loaded or reached, or gave nothing usable. The room can be resumed."""


class StoreError(RopeteamError):
    """The database can't be read or written. What was logged before is kept."""


class StoreUnreachable(StoreError):
    """The database's server doesn't answer now, which may pass. A write under way may have landed."""


class StoreUnwritable(StoreUnreachable):
    """The database's server answers, but takes no writes now, as in a failover. This one has not landed."""


class ToolError(RopeteamError):
    """Raise this in a tool to refuse a call. Its message goes to the teammate, which may repair the call."""


class ToolUnavailable(RopeteamError):
    """A server won't start or can't be reached. No call was sent."""


class OutcomeUnknown(RopeteamError):
    """A call was sent and no result came back, so it may or may not have taken effect."""


class Unscripted(ModelError):
    """A scripted model has no reply for a question. Where the question has a default, that stands."""


class OverBudget(RopeteamError):
    """A room has used up what it may spend on the model."""
