"""The base of every model that is filled from a user's file or request."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from noticeable.support.errors import InputError, unknown_name


class StrictModel(BaseModel):
    """Refuses unknown keys, since a misspelt one would otherwise silently keep its default."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    @classmethod
    def checked(cls, values: dict[str, Any], origin: str) -> Self:
        """The model of `values`, or an error that names where they came from and the first fault."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            key = ".".join(part for part in problem["loc"] if isinstance(part, str))
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] != "value_error":
                message += f", not {problem['input']!r}."
            raise InputError(": ".join(filter(None, [origin, key, message]))) from None

    @model_validator(mode="before")
    @classmethod
    def _suggest_key(cls, data: Any) -> Any:
        if isinstance(data, dict):
            for key in data:
                if key not in cls.model_fields:
                    raise ValueError(unknown_name("key", str(key), cls.model_fields))
        return data
