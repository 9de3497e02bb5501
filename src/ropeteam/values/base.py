"""The base of every value."""

from pydantic import BaseModel, ConfigDict, JsonValue

Json = JsonValue
Arguments = dict[str, JsonValue]


class Frozen(BaseModel):
    """An immutable value that refuses unknown fields, so a misspelt key is an error and not a silence."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
