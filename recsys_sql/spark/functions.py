"""DuckDB's expressions that sqlglot leaves alone or mistranslates, each with its spelling in Spark."""

import re
from collections.abc import Callable
from typing import Any

from sqlglot import exp

# DuckDB reads the last eight bytes of the digest, the lowest first.
_MD5_BYTES = ", ".join(f"substr(md5({{0}}), {at}, 2)" for at in range(31, 16, -2))
_BY_NAME = {
    "array_inner_product": "aggregate(zip_with({0}, {1}, (_a, _b) -> _a * _b), 0F, (_sum, _x) -> _sum + _x)",
    "epoch_us": "unix_micros({0})",
    "error": "raise_error({0})",
    "hash": "shiftrightunsigned(xxhash64({all}), 1)",
    "isfinite": "(abs({0}) < double('inf'))",
    "md5_number_lower": f"cast(conv(concat({_MD5_BYTES}), 16, 10) as decimal(20, 0))",
    "regexp_split_to_array": "split({0}, {1})",
}
_FORMATS = {"{}": "string({})", "{:,}": "format_number({}, 0)", "{:.1f}": "format_number({}, '0.0')"}


def respell(tree: exp.Expr) -> None:
    """Replace each such expression by Spark's text, the innermost first."""
    for node in reversed(list(tree.dfs())):
        if (rewrite := _BY_TYPE.get(type(node))) and (text := rewrite(node)):
            node.replace(exp.var(text))


def _spark(node: exp.Expr) -> str:
    return str(node.sql("spark"))


def _string(text: str) -> str:
    return _spark(exp.Literal.string(text))


def _by_name(call: exp.Anonymous) -> str | None:
    arguments = list(map(_spark, call.expressions))
    template = _BY_NAME.get(call.name.lower())
    return template and template.format(*arguments, all=", ".join(arguments))


def _fraction(literal: exp.Literal) -> str | None:
    """To Spark 0.5 is a decimal, and a quotient of decimals may keep only six places."""
    return f"{literal.name}D" if literal.is_number and not literal.is_int else None


def _type(type_: exp.DataType) -> str | None:
    """Arrays have no fixed size, and a timestamp is in the session's zone, which is UTC."""
    if type_.is_type("array"):
        return f"array<{_spark(type_.expressions[0])}>"
    return "timestamp" if type_.is_type("timestampntz") else None


def _format(call: exp.Format) -> str:
    values = map(_spark, call.expressions)
    template = "".join(piece.name for piece in call.this.find_all(exp.Literal, bfs=False))
    parts = [
        _FORMATS.get(part, _FORMATS["{}"]).format(next(values)) if part.startswith("{") else _string(part)
        for part in re.split(r"(\{[^}]*\})", template)
    ]
    return f"concat({', '.join(parts)})"


def _regexp_replace(call: exp.RegexpReplace) -> str:
    """Spark replaces every match. To replace one, the pattern takes the rest of the text and puts it back."""
    flags = call.text("modifiers")
    pattern = "(?i)" * ("i" in flags) + call.expression.name
    replacement = re.sub(r"\\(\d)", r"$\1", call.text("replacement").replace("$", r"\$"))
    rest = ""
    if "g" not in flags:  # written whole, ${rest} would be taken for a variable of Spark's
        pattern, rest = f"(?:{pattern})(?<rest>(?s:.*))", " || '$' || '{rest}'"
    return f"regexp_replace({_spark(call.this)}, {_string(pattern)}, {_string(replacement)}{rest})"


def _collected(value: exp.Expr, key: exp.Expr, *, descending: bool, where: str = "true") -> str:
    """An aggregate: the values that are not NULL, as an array in the order of `key`."""
    pair = f"struct({_spark(key)} as key, {_spark(value)} as value)"
    pairs = f"collect_list({pair}) filter (where {_spark(value)} is not null and ({where}))"
    return f"sort_array({pairs}, {str(not descending).lower()}).value"


def _ordered(aggregate: exp.Expr) -> str | None:
    if not isinstance(order := aggregate.this, exp.Order):
        return None
    [by] = order.expressions
    return _collected(order.this, by.this, descending=bool(by.args.get("desc")))


def _string_agg(call: exp.GroupConcat) -> str | None:
    return (values := _ordered(call)) and f"array_join({values}, {_spark(call.args['separator'])})"


def _largest(node: exp.ArgMax | exp.Filter) -> str | None:
    """arg_max(value, key, n), with its filter if it has one. sqlglot would drop the n."""
    call, where = (node.this, _spark(node.expression.this)) if isinstance(node, exp.Filter) else (node, "true")
    if not (isinstance(call, exp.ArgMax) and call.args.get("count")) or isinstance(node.parent, exp.Filter):
        return None
    values = _collected(call.this, call.expression, descending=True, where=where)
    return f"nullif(slice({values}, 1, {_spark(call.args['count'])}), array())"


_BY_TYPE: dict[type[exp.Expr], Callable[[Any], str | None]] = {
    exp.Anonymous: _by_name,
    exp.ArgMax: _largest,
    exp.ArrayAgg: _ordered,
    exp.Bracket: lambda node: f"try_element_at({_spark(node.this)}, {_spark(node.expressions[0])})",
    exp.DataType: _type,
    exp.Filter: _largest,
    exp.Format: _format,
    exp.GroupConcat: _string_agg,
    exp.Literal: _fraction,
    exp.RegexpReplace: _regexp_replace,
    exp.Typeof: lambda node: f"replace(upper({_spark(node)}), 'STRING', 'VARCHAR')",
    exp.UnixToTime: lambda node: f"unix_millis({_spark(node.this)})",  # epoch_ms, taken for its inverse
}
