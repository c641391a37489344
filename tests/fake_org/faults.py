"""Failures that a test can order, and the calls that each can happen to."""

import re
from collections.abc import Callable
from dataclasses import dataclass

# A fault waits for a path that it makes sense on, so it is never used up to no effect.
PATHS = {
    **dict.fromkeys(["429", "503", "html", "html_200", "drop", "drop_body"], ""),
    **dict.fromkeys(["expire_token", "401", "too_many_concurrent"], "^/services/data/"),
    "query_timeout": r"/query(-sql)?(/|$)",
    "invalid_locator": r"/query/.",
    "empty_page": r"/query-sql/.+/rows$",
    "short_result": r"/query(/|$)",
}
RANDOM = [["429"], ["503"], ["html"], ["drop", "drop_body"], ["expire_token"]]


@dataclass
class Fault:
    kind: str
    when: Callable = lambda request: True
    times: int | None = 1

    def __post_init__(self):
        if self.kind not in PATHS:
            raise ValueError(f"unknown fault {self.kind!r}; choose from {sorted(PATHS)}")

    def strikes(self, request):
        if self.times == 0 or not re.search(PATHS[self.kind], request.path):
            return False
        hit = self.when(request)
        if hit and self.times is not None:
            self.times -= 1
        return hit
