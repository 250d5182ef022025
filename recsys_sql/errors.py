"""The one exception users meet."""

from collections.abc import Iterable
from pathlib import Path


class RecsysError(Exception):
    """Something the user can put right. The message says what is wrong and what to do next."""


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence that names the closest of `known`, or nothing."""
    from difflib import get_close_matches

    return "".join(f'Did you mean "{match}"? ' for match in get_close_matches(typed, list(known), n=1))


def check_folder(path: Path, option: str) -> None:
    """That the file which `option` names has a folder to be written in."""
    if not path.parent.is_dir():
        raise RecsysError(f"The folder {path.parent} does not exist. Make it, or choose another {option}.")
