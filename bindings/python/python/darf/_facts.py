"""Facts about a machine that the agent works on and darf does not."""

import json
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from ._wire import encode

Entry = Literal["missing", "file", "folder", "link", "special"]


class _Repository(TypedDict):
    root: str
    branch: str | None
    config: Sequence[tuple[str, str]]


class Repository(_Repository, total=False):
    """A git working tree. `config` is as `git config --list` gives it, weakest first."""

    main_root: str
    """The main working tree, if this is a linked one."""


class Change(TypedDict):
    """A path whose present contents git could not restore."""

    path: str
    kind: Literal["unstaged", "staged", "untracked", "ignored"]


class Head(TypedDict):
    """The commit that is checked out, and whether a remote-tracking branch contains it."""

    id: str
    pushed: bool


class Facts:
    """Subclass this to answer for the agent's container. Paths are absolute paths in there.

    A method that raises, or that you leave out, makes its fact unknown, and what is unknown is
    never taken as harmless. Methods are called on the thread that decides.
    """

    home: str
    """The agent's home folder."""

    def entry(self, path: str) -> Entry:
        """What is at `path`. A link in the last component is not followed."""
        raise NotImplementedError

    def real_path(self, path: str) -> str:
        """Where `path` leads, as `realpath -m` gives it."""
        raise NotImplementedError

    def list(self, folder: str) -> Mapping[str, Entry]:
        """The names in a folder. A missing folder has none."""
        raise NotImplementedError

    def text(self, path: str) -> str | None:
        """The text of a file, a NUL character if it is binary, or None if there is no file."""
        raise NotImplementedError

    def variable(self, name: str) -> str | None:
        """A variable in the agent's environment."""
        raise NotImplementedError

    def repository(self, path: str) -> Repository | None:
        """The working tree that holds `path`."""
        raise NotImplementedError

    def changes(self, path: str) -> Sequence[Change]:
        """What git could not restore at or under `path`."""
        raise NotImplementedError

    def is_tracked(self, path: str) -> bool:
        """Whether git tracks the file."""
        raise NotImplementedError

    def head(self, path: str) -> Head:
        """The commit that is checked out in the working tree that holds `path`."""
        raise NotImplementedError

    def is_merged(self, path: str, branch: str) -> bool:
        """Whether another branch or tag holds every commit of `branch`."""
        raise NotImplementedError


def consult(facts: Facts | None, question: str) -> str:
    method, *arguments = json.loads(question)
    try:
        return encode({"Ok": getattr(facts, method)(*arguments)})
    except Exception as error:  # noqa: BLE001
        return encode({"Err": repr(error)})
