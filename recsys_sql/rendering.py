"""Jinja templates into SQL.

`ref('x')` gives the name of the built model x. `ref('x', history=...)` gives x as it would be if the model
`history` were the relation given: x, and each view between the two, comes back as a CTE. That is how one
definition serves known users as a view, and a cohort or a newcomer inside a macro.
"""

import re
import traceback
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import jinja2

from recsys_sql.errors import RecsysError
from recsys_sql.inputs.cells import MISSING
from recsys_sql.project import Model, Project
from recsys_sql.quoting import identifier, literal
from recsys_sql.settings import OPTIONS, Values

_OPENING_WITH = re.compile(r"\A((?:\s*--.*\n)*)\s*with\s", re.IGNORECASE)


class ModelError(RecsysError):
    """A mistake in a model, with its file and line."""


@dataclass
class Rendered:
    """A model's own SELECT, the CTEs that go before it, and what it asked for on the way."""

    body: str = ""
    config: Values = field(default_factory=dict)
    ctes: dict[str, str] = field(default_factory=dict)
    parents: set[str] = field(default_factory=set)

    @property
    def sql(self) -> str:
        if not self.ctes:
            return self.body
        opening = "with " + ",\n\n".join(self.ctes.values())
        if own := _OPENING_WITH.match(self.body):
            return f"{opening},\n\n{own[1]}{self.body[own.end() :]}"
        return f"{opening}\n\n{self.body}"


class Stored(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def relation(self) -> str: ...
    @property
    def body(self) -> str: ...


@dataclass
class _Scope:
    rendered: Rendered
    swaps: dict[str, Any]
    inlined: dict[tuple[str, str], str]


class Renderer:
    def __init__(self, project: Project, need: Callable[[str], Stored], context: Mapping[str, Any]) -> None:
        """`need` builds a model, unless it is ephemeral or built. `context` must offer `var`."""
        self._project, self._need, self._var = project, need, context["var"]
        self._scopes: list[_Scope] = []
        self._jinja = jinja2.Environment(
            loader=jinja2.FunctionLoader(lambda path: (Path(path).read_text("utf-8-sig"), path, None)),
            bytecode_cache=jinja2.FileSystemBytecodeCache(),  # compiling is a fifth of a small build
            undefined=jinja2.StrictUndefined,
        )
        self._jinja.filters.update(literal=literal, identifier=identifier)
        self._jinja.globals.update(
            context,
            zip=zip,
            options=OPTIONS,
            words_for_nothing=MISSING,
            ref=self._ref,
            subquery=self._subquery,
            config=self._config,
            given=self._given,
            option=self._option,
        )
        for path in project.macros:
            with _located(path):
                module = self._jinja.get_template(str(path)).make_module(self._jinja.globals, shared=True)
                self._jinja.globals.update((k, macro) for k, macro in vars(module).items() if k[0] != "_")

    def render(self, model: Model, **swaps: Any) -> Rendered:
        return self._run(model, _Scope(Rendered(), swaps, {}))

    def render_text(self, text: str) -> str:
        with self._entered(_Scope(Rendered(), {}, {})) as rendered:
            rendered.body = self._jinja.from_string(text).render()
        return rendered.sql

    def helper(self, name: str) -> Any:
        """A macro from sql/macros."""
        return self._jinja.globals[name]

    def _run(self, model: Model, scope: _Scope) -> Rendered:
        with self._entered(scope) as rendered, _located(model.path):
            text = self._jinja.get_template(str(model.path)).render(method=model.method)
            rendered.body = re.sub(r"\n(\s*\n){2,}", "\n\n", text).strip().removesuffix(";")
        return rendered

    @contextmanager
    def _entered(self, scope: _Scope) -> Iterator[Rendered]:
        self._scopes.append(scope)
        try:
            yield scope.rendered
        finally:
            self._scopes.pop()

    def _ref(self, name: str, **own_swaps: Any) -> str:
        scope = self._scopes[-1]
        if name in scope.swaps:
            return str(scope.swaps[name])
        scope.rendered.parents.add(name)
        swaps = scope.swaps | own_swaps
        stored = self._need(name)
        if stored.kind != "ephemeral" and not own_swaps and (stored.kind != "view" or not swaps):
            return stored.relation
        key = (name, repr(sorted(swaps.items())))
        if key not in scope.inlined:
            inner = _Scope(Rendered(ctes=scope.rendered.ctes), swaps, scope.inlined)
            scope.inlined[key] = self._hoist(name, self._run(self._project.model(name), inner), stored)
        return scope.inlined[key]

    def _subquery(self, name: str, **swaps: Any) -> str:
        """As `ref`, but in place, so that a swap may name a column of the query around it."""
        self._scopes[-1].rendered.parents.add(name)
        self._need(name)
        return f"(\n{self.render(self._project.model(name), **swaps).sql}\n)"

    @staticmethod
    def _hoist(name: str, rendered: Rendered, stored: Stored) -> str:
        """Name a CTE after its text, so that equal text is computed once. One that no swap touched is the view."""
        if stored.kind != "ephemeral" and rendered.body == stored.body:
            return stored.relation
        alias = f"{name.replace('.', '_')}_{zlib.crc32(rendered.body.encode()):08x}"
        rendered.ctes.setdefault(alias, f"{alias} as (\n{rendered.body}\n)")
        return alias

    def _config(self, **config: Any) -> str:
        self._scopes[-1].rendered.config.update(config)
        return ""

    def _given(self, name: str, default: Any = None) -> Any:
        return self._scopes[-1].swaps.get(name, default)

    def _option(self, name: str) -> Any:
        """A request's option as SQL: what the request passes, else the build's setting."""
        setting = None if OPTIONS[name].default is None else self._var(name)
        return self._given(name, literal(None if setting == "" else setting))


@contextmanager
def _located(path: Path) -> Iterator[None]:
    """Give an error in a template the file and line of the innermost template it passed through."""
    try:
        yield
    except ModelError:
        raise
    except (jinja2.TemplateError, RecsysError, TypeError, LookupError, ValueError, ArithmeticError) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".sql")]
        place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else path
        raise ModelError(f"{place}: {getattr(error, 'message', None) or error}") from None
