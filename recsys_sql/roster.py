"""Which methods a build serves, given what was selected and what the data allows."""

from collections.abc import Callable, Sequence
from typing import Any

from recsys_sql.errors import RecsysError, suggestion
from recsys_sql.project import Method, Project


class Roster:
    def __init__(self, project: Project, var: Callable[[str], Any], holds: Callable[[str], bool]) -> None:
        """`holds` runs a method's check for its input."""
        self._methods, self._var, self._holds = project.methods, var, holds
        self._possible: dict[str, bool] = {}
        self.served: list[str] = []

    def select(self, names: Sequence[str]) -> None:
        self.served = self.with_fallbacks(names)

    def with_fallbacks(self, names: Sequence[str]) -> list[str]:
        """These methods and their fallbacks; with no names, every method that has its input."""
        for name in names:
            if name not in self._methods:
                raise RecsysError(self._unknown(name))
            if not self.is_possible(name):
                raise RecsysError(self.why_not(name))
        wanted = list(names) or [name for name in self._methods if self.is_possible(name)]
        return list(dict.fromkeys(wanted + [self.fallback_of(self._methods[name]) for name in wanted]))

    def is_possible(self, name: str) -> bool:
        if name not in self._possible:
            needs = self._methods[name].needs
            self._possible[name] = not needs or self._holds(needs["check"])
        return self._possible[name]

    def why_not(self, name: str) -> str:
        if self._possible.get(name, True):
            return f"{name} is not in this file. Build it with: recsys-sql build"
        return f"{name} needs {self._methods[name].needs['input']}, which this data lacks."

    def unserved(self) -> dict[str, str]:
        return {name: self.why_not(name) for name in self._methods if name not in self.served}

    def lacking(self) -> list[str]:
        absent = [name for name, possible in self._possible.items() if not possible]
        replaced = (setting for setting in ("default_method", "similar_method") if self._var(setting) in absent)
        return [*map(self.why_not, absent), *(f"So {setting} is {self.chosen(setting)} here." for setting in replaced)]

    def fallback_of(self, method: Method) -> str:
        return next(filter(self.is_possible, method.fallbacks), "popular")

    def chosen(self, setting: str) -> str:
        """The method that a setting names, or if that is not served, the hybrid or else the first that is."""
        name = str(self._var(setting))
        if name not in self._methods:
            raise RecsysError(f"{setting}: {self._unknown(name)}")
        return next(filter(self.served.__contains__, [name, "hybrid", *self.served]), name)

    def members(self) -> list[Method]:
        """The methods with a weight in the hybrid."""
        weighted = [method for method in self._methods.values() if method.blend and self._var(f"hybrid_{method.name}")]
        if members := [method for method in weighted if self.is_possible(method.name)]:
            return members
        raise RecsysError("The hybrid has no method to blend. Give one a weight, as in --set hybrid_ease=1.")

    def served_methods(self) -> list[Method]:
        return [self._methods[name] for name in self.served]

    def for_templates(self) -> dict[str, Any]:
        offered = (self.served_methods, self.unserved, self.fallback_of, self.chosen, self.members)
        return {"served": lambda: self.served} | {function.__name__: function for function in offered}

    def _unknown(self, name: str) -> str:
        return f'There is no method "{name}". {suggestion(name, self._methods)}Choose from {", ".join(self._methods)}.'
