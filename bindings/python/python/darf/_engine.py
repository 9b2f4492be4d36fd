"""The engine."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from ._facts import Facts, consult
from ._native import Bridge
from ._session import AsyncSession, Session
from ._types import Json, Mode, StrPath, Tool, read_reply
from ._wire import decode, encode, new_id

if TYPE_CHECKING:
    from typing_extensions import Unpack


class StartOptions(TypedDict, total=False):
    id: str
    """A new one unless given. A known one resumes that session, with its boundaries."""
    mode: Mode
    """The settings choose one unless it is given."""
    interactive: bool
    """Whether a person can be asked; true unless given. If not, an ask is a deny."""
    bypass_available: bool
    """Whether `bypassPermissions` may be entered later."""
    settings: Mapping[str, Any]
    """Settings for this session, beside the engine's."""
    inherit: Sequence[str]
    """The sessions whose boundaries carry over."""


class Engine:
    """Decides tool calls. One engine can serve many threads, and it releases the GIL.

    Args:
        managed_settings: Replaces the system-wide managed settings file.
        settings: What a `settings.json` would hold. It applies to every session.
        setting_sources: Which of Claude Code's settings files are read; all unless given.
            Managed settings are always read.
        tools: What your own tools do, by name.
        facts: Answers for the agent's machine, if that is not this one.
        time_limit: The seconds after which a call is denied; 5 unless given. Slow facts need more.
        home: Replaces the home folder that the environment names.
        state_folder: Where sessions and the audit log are kept.
        config_folder: Where darf's own configuration is.
    """

    def __init__(
        self,
        managed_settings: StrPath | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
        setting_sources: Sequence[Literal["user", "project", "local"]] | None = None,
        tools: Mapping[str, Tool] | None = None,
        facts: Facts | None = None,
        time_limit: int | None = None,
        home: StrPath | None = None,
        state_folder: StrPath | None = None,
        config_folder: StrPath | None = None,
    ) -> None:
        if facts is not None and not getattr(facts, "home", None):
            raise TypeError("facts need a `home`")
        paths = {
            "managed_settings": managed_settings,
            "home": home,
            "state_folder": state_folder,
            "config_folder": config_folder,
            "agent_home": None if facts is None else facts.home,
        }
        options: Json = {"settings": settings, "setting_sources": setting_sources, "tools": tools}
        options["time_limit"] = time_limit
        options |= {name: os.fsdecode(path) for name, path in paths.items() if path is not None}
        self._bridge = Bridge(encode(options), partial(consult, facts))

    def handle(self, event: Mapping[str, Any]) -> Json:
        """Answers one event of `darf decide`. One that makes no sense is denied with an `error`."""
        if not isinstance(event, (dict, Mapping)):
            raise TypeError(f"an event is a dict, not {type(event).__name__}")
        return self._exchange("event", event)

    async def handle_async(self, event: Mapping[str, Any]) -> Json:
        """As `handle`, in a worker thread."""
        return await asyncio.to_thread(self.handle, event)

    def start(self, project: StrPath, **options: "Unpack[StartOptions]") -> Session:
        """Starts or resumes a session whose project's root is `project`."""
        if unknown := options.keys() - StartOptions.__annotations__.keys():
            raise TypeError(f"start() got an unexpected keyword argument {min(unknown)!r}")
        id = options.pop("id", None) or new_id()
        event = {"session": id, "event": "start", "cwd": os.path.abspath(project), **options}
        return Session(self._exchange, id, read_reply(self.handle(event)))

    async def start_async(
        self, project: StrPath, **options: "Unpack[StartOptions]"
    ) -> AsyncSession:
        """As `start`, for a session whose methods are coroutines."""
        return AsyncSession(await asyncio.to_thread(self.start, project, **options))

    def _exchange(self, channel: str, message: Mapping[str, Any]) -> Json:
        answer: Json = decode(self._bridge.answer(channel, encode(message)))[0]
        return answer
