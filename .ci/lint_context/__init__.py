"""What the templates are given when SQLFluff renders them: default settings, and data that has everything."""

from collections import defaultdict

import jinja2

from recsys_sql.inputs.cells import MISSING
from recsys_sql.project import Project
from recsys_sql.quoting import identifier, literal
from recsys_sql.settings import OPTIONS

_project = Project()
_facts = defaultdict(lambda: 1, user_id_type="BIGINT", item_id_type="BIGINT", highest=5)

SQLFLUFF_JINJA_FILTERS = {"literal": literal, "identifier": identifier}
options, method, zip = OPTIONS, _project.methods["covisit"], zip
REQUEST_PARAMETERS, engine, words_for_nothing = "request", "duckdb", MISSING


def ref(name, **_swaps):
    return name.replace(".", "_") + "_model"


def subquery(name, **_swaps):
    return f"(select * from {ref(name)})"


def var(name):
    return _project.settings[name].default


def fact(name):
    return _facts[name]


def given(name, default="given"):
    return default


def option(name):
    return literal(OPTIONS[name].default)


def config(**_config):
    return ""


def run_query(_sql):
    return [defaultdict(lambda: 1, genre="Comedy")]


def served():
    return list(_project.methods)


def served_methods():
    return list(_project.methods.values())


def unserved():
    return {}


def members():
    return [method, _project.methods["popular"]]


def naming_users():
    return ["user_based"]


def chosen(setting):
    return var(setting)


def fallback_of(_method):
    return "popular"


# SQLFluff runs this for each file. Its own loader would compile every macro each time, which doubles its work.
_jinja = jinja2.Environment(
    loader=jinja2.FileSystemLoader("sql/macros"), bytecode_cache=jinja2.FileSystemBytecodeCache()
)
_jinja.filters.update(SQLFLUFF_JINJA_FILTERS)
_jinja.globals.update(globals())
for _name in _jinja.list_templates():
    _module = _jinja.get_template(_name).make_module(_jinja.globals, shared=True)
    _jinja.globals.update(_macros := {name: macro for name, macro in vars(_module).items() if name[0] != "_"})
    globals().update(_macros)
