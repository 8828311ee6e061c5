"""Turns Markdown with $maths$ into HTML that runs nothing and fetches nothing."""

import html
import re
from functools import cache, lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_FORMULA = 2000
# A few macros that call each other can expand to more than any memory holds.
MACRO = re.compile(r"\\(?:def|let|(?:re)?new(?:command|environment)|DeclareMathOperator)(?![a-z])")
TAGS = {
    *("p", "br", "hr", "em", "strong", "s", "code", "pre", "blockquote", "a", "span", "div"),
    *("ul", "ol", "li", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("table", "thead", "tbody", "tr", "th", "td"),
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom"),
    *("mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mtable", "mtr", "mtd"),
}
ATTRIBUTES = {
    "a": {"href"},
    "ol": {"start"},
    "math": {"display"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form", "accent"},
    "mover": {"accent"},
    "mfrac": {"linethickness"},
    "mspace": {"width"},
    "mstyle": {"displaystyle"},
}


def render_prose(text: str) -> Markup:
    return _cleaned(_parser().render(text.encode(errors="replace").decode()))


@lru_cache(maxsize=1024)
def render_heading(text: str) -> Markup:
    return _cleaned(_parser().renderInline(text))


def _cleaned(markup: str) -> Markup:
    schemes = {"http", "https", "mailto"}
    return Markup(nh3.clean(markup, tags=TAGS, attributes=ATTRIBUTES, url_schemes=schemes))


@cache
def _parser() -> MarkdownIt:
    # Line breaks are kept because Formgrader's comment box is plain text.
    parser = MarkdownIt("js-default", {"breaks": True})
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,  # so that "$5 or $10" is money
        double_inline=True,
        renderer=_render_formula,
    )
    parser.add_render_rule("image", _describe_image)
    return parser


def _describe_image(_renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    return html.escape(f"[{tokens[index].content or '…'}]")


@lru_cache(maxsize=1024)
def _mathml(latex: str, display: str) -> str | None:
    from latex2mathml.converter import convert_to_element

    if len(latex) > LONGEST_FORMULA or MACRO.search(latex):
        return None
    try:
        formula = convert_to_element(latex, display=display)
        # latex2mathml's own serialiser would pass the "<" of \text{<script>} on as markup.
        for element in formula.iter():
            element.text = html.unescape(element.text or "")
        return tostring(formula, encoding="unicode")
    except Exception:  # its errors for mistyped LaTeX share no base class
        return None


def _render_formula(latex: str, options: dict[str, Any]) -> str:
    mathml = _mathml(latex, "block" if options["display_mode"] else "inline")
    return mathml or f"<code>{html.escape(latex)}</code>"
