"""The `[behaviour]` section of the settings."""

from typing import Annotated

from pydantic import Field

from afaudit.settings.fields import Moment, Section, Share

Factor = Annotated[float, Field(gt=1, strict=True, allow_inf_nan=False)]


class Behaviour(Section):
    least_rise: Factor = 2
    least_slowdown: Factor = 1.5
    collapse_share: Share = 0.25
    # By agent. What came before is forgotten, so that a deliberate change becomes the usual.
    usual_since: dict[str, Moment] = {}
