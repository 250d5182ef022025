"""The models, methods and settings in sql/, and in a user's own folder laid over it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from recsys_sql.errors import RecsysError, suggestion
from recsys_sql.settings import OPTIONS, ROOT, Setting, Values, declared, read_toml

# A macro looks names up in its caller's catalog, so our inner schemas have names that nobody else uses.
_SCHEMAS = {"staging": "recsys_staging", "request": "recsys_staging", "evaluation": "recsys_evaluation"}


@dataclass(frozen=True)
class Method:
    """A folder under methods/, as its method.toml describes it. docs/models.md explains each key."""

    name: str
    description: str = ""
    score: str = "The sum of the terms."
    term: str = "text"
    reason: str = "Because of {}"
    label: str = "{}"
    otherwise: str = "Fits your ratings as a whole"
    fallbacks: list[str] = field(default_factory=lambda: ["popular"])
    needs: Values = field(default_factory=dict)
    blend: Values = field(default_factory=lambda: {"default": 0.5, "textbook": 0.0, "try": [0.0, 0.5, 1.0]})
    scores_are_ratings: bool = False
    stops_short: bool = False
    names_users: bool = False
    short_histories_only: bool = False
    similar_factor: float = 1
    unordered_history: int = 0
    settings: Values = field(default_factory=dict)

    def declared(self) -> dict[str, Setting]:
        weight = {"meaning": f"The weight of {self.name} in the hybrid.", **self.blend}
        return declared(self.settings | ({f"hybrid_{self.name}": weight} if self.blend else {}))


@dataclass(frozen=True)
class Model:
    """One file. Those in serving/ make a model for every method."""

    name: str
    path: Path
    group: str
    method: Method | None = None

    @property
    def schema(self) -> str:
        return self.method.name if self.method else _SCHEMAS.get(self.group, "main")


class Project:
    def __init__(self, own_folder: Path | None = None) -> None:
        if own_folder and not own_folder.is_dir():
            raise RecsysError(f"The models folder {own_folder} does not exist. Check --models or recsys.toml.")
        self.own_folder = own_folder
        self.folders = [ROOT / "sql", *([own_folder.absolute()] if own_folder else [])]
        self.macros = self._files("macros/*.sql")
        self.methods = self._methods()
        self.models = self._models()
        self.settings = {name: option for name, option in OPTIONS.items() if option.default is not None}
        for path in self._files("settings.toml"):
            self.settings |= declared(read_toml(path))
        for method in self.methods.values():
            self.settings |= method.declared()
        self.glossary = {k: v for path in self._files("columns.toml") for k, v in read_toml(path).items()}

    def model(self, name: str) -> Model:
        if name not in self.models:
            hint = suggestion(name, self.models)
            raise RecsysError(f'There is no model "{name}". {hint}`recsys-sql models` lists them.')
        return self.models[name]

    def naming_users(self, var: Callable[[str], object]) -> list[str]:
        """The methods whose lists depend on users' ids, and not on their histories alone."""
        names = [name for name, method in self.methods.items() if method.names_users]
        return names + ["hybrid"] * any(self.methods[name].blend and var(f"hybrid_{name}") for name in names)

    def is_own(self, model: Model) -> bool:
        return bool(self.own_folder) and not model.path.is_relative_to(self.folders[0])

    def _files(self, pattern: str) -> list[Path]:
        """Ours first, so that the user's replace them."""
        return [path for folder in self.folders for path in sorted(folder.glob(pattern))]

    def _methods(self) -> dict[str, Method]:
        methods = {_name(path.parent): Method(path.parent.name) for path in self._files("methods/*/terms.sql")}
        for path in self._files("methods/*/method.toml"):
            try:
                methods[path.parent.name] = method = Method(_name(path.parent), **read_toml(path))
                method.declared()
            except TypeError as error:
                raise RecsysError(f"{path}: {error}. docs/models.md lists the keys.") from None
        return methods

    def _models(self) -> dict[str, Model]:
        models = [
            Model(f"{method.name}.{path.stem}", path, "serving", method)
            for path in self._files("serving/*.sql")
            for method in self.methods.values()
        ]
        for path in self._files("*.sql") + self._files("*/*.sql"):
            if path.parent.name not in ("macros", "serving"):
                models.append(Model(_name(path), path, path.parent.name))
        for method in self.methods.values():
            for path in self._files(f"methods/{method.name}/*.sql") + self._files(f"methods/{method.name}/*.py"):
                models.append(Model(f"{method.name}.{_name(path)}", path, "methods", method))
        found: dict[str, Model] = {}
        for model in sorted(models, key=self.is_own):
            # A replacement stands where the original stood, whichever folder the user put it in.
            group = found[model.name].group if model.name in found and not model.method else model.group
            found[model.name] = Model(model.name, model.path, group, model.method)
        return found


def _name(path: Path) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", path.stem):
        raise RecsysError(f"{path}: name models and methods with lower-case letters, digits and underscores.")
    return path.stem
