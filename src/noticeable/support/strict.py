"""The base of every model that is filled from a user's file or request."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from noticeable.support.errors import unknown_name


class StrictModel(BaseModel):
    """Refuses unknown keys, since a misspelt one would otherwise silently keep its default."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _suggest_key(cls, data: Any) -> Any:
        if isinstance(data, dict):
            for key in data:
                if key not in cls.model_fields:
                    raise ValueError(unknown_name("key", str(key), cls.model_fields))
        return data
