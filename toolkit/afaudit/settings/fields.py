"""The kinds of value that a setting can have, and errors that name the key."""

import re
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from afaudit.errors import BadSetting, suggest

UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}

Share = Annotated[float, Field(gt=0, lt=1, strict=True)]
ApiName = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]
Positive = Annotated[float, Field(gt=0, strict=True, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1, strict=True)]


def _moment(value: Any) -> datetime | None:
    if value is None or value == "":
        return None
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError("write a date or ISO time, such as 2026-11-02T09:30") from None
    if not 1970 <= moment.year < 9000:
        raise ValueError("the year must be from 1970 to 8999")
    return moment


def length_of(value: object) -> timedelta | None:
    """The length of time that `7d`, `12h` or `2w` stands for."""
    found = re.fullmatch(r"([1-9]\d{0,2})([hdw])", value) if isinstance(value, str) else None
    return int(found[1]) * UNITS[found[2]] if found else None


Moment = Annotated[datetime | None, BeforeValidator(_moment)]

# A path is read from the folder of the settings file.
File = Annotated[
    Path,
    AfterValidator(
        lambda path, info: Path((info.context or {}).get("origin", "")).absolute().parent / path
    ),
]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def require_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{name!r} is unknown. {suggest(name, known).rstrip('.')}")


def validate[Model: BaseModel](model: type[Model], values: dict[str, Any], *, origin: str) -> Model:
    """Build the model, or name each key that is unknown or has a bad value."""
    try:
        return model.model_validate(values, context={"origin": origin})
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            key = ".".join(map(str, problem["loc"]))
            if problem["type"] == "extra_forbidden":
                *parents, name = map(str, problem["loc"])
                problems.append(f"unknown key {key!r}. {suggest(name, _keys(model, parents))}")
            else:
                reason = problem["msg"].removeprefix("Value error, ")
                value = "" if isinstance(problem["input"], dict) else f" = {problem['input']!r}"
                problems.append(f"{key}{value}: {reason}{'' if reason.endswith('?') else '.'}")
        raise BadSetting(f"{origin}: {' '.join(problems)}") from None


def _keys(model: Any, path: list[str]) -> list[str]:
    for name in path:
        if isinstance(model, type) and issubclass(model, BaseModel):
            model = model.model_fields[name].annotation
        else:
            model = get_args(model)[1 if get_origin(model) is dict else 0]
    return list(model.model_fields)
