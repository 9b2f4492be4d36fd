from collections.abc import Callable
from typing import final

VERSION: str

@final
class Bridge:
    def __new__(cls, options: str, oracle: Callable[[str], str]) -> Bridge: ...
    def answer(self, channel: str, message: str) -> str: ...
