"""Strategies for texts made of the marks that the parsers look for."""

import json
from typing import NamedTuple

from hypothesis import strategies as st

from generated_answers import answers

WORDS = [
    "ferry",
    "Oslo",
    "The ferry has 40 seats",
    "It",
    "and",
    "not",
    "A",
    "a",
    "é",
    "e\u0301",
    "渡轮",
    "ß",
    "İ",
    "😀",
    "שלום",
]
SPACES = [
    " ",
    " ",
    "   ",
    "\t",
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "\f",
    "\xa0",
    "\u200b",
    "\u2028",
    "\ufeff",
    "\0",
    "\x1c",
]
MARKS = [*"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~。，：？“”【】†•☑²–", ". ", ", ", ": "]
MARKDOWN = [
    *("# ", "- ", "1. ", "a) ", "> ", "- [x] ", "**", "~~", "```", "\n```\n", "\n```md\n", "~~~", "---", "==="),
    *(
        "| a | b |\n",
        "|---|---|\n",
        "| $ | 4 |\n",
        "](",
        "[a](b)",
        "![a](b)",
        "Name: Ann\n",
        "10:30 Ann: ",
        "a   b   c\n",
    ),
]
CITATIONS = [
    *(
        "[1]",
        "[1-3]",
        "[^1]",
        "[1]: ",
        "【1†a】",
        "(Source 1, page 2)",
        "Source 2",
        "Sources:\n",
        "ferry.pdf",
        "<sup>1</sup>",
    ),
    *("https://a.org/", "www.", "a@b.org", "--all", "<think>", "</think>", "<|end|>"),
]
RECORDS = [
    *(
        '{"a": ',
        '{"a": 1}',
        '[{"a": 1, "b": "c"}]',
        "[[1, 2], [3, 4]]",
        '["a", "b"]',
        '"a": ',
        "{'a': None}",
        "null",
        "[]",
        "{}",
    ),
    *("\\n", "\\u00e9", "\\ud800", '\\"', "a,b,c\n", "1,2,3\n", '"a,b",', "a;b\n", "a\tb\n", "text,hypothesis\n"),
    '{"text": "a", "hypothesis": "b"}\n',
]
HTML = [
    *(
        "<table>",
        "</table>",
        "<tr>",
        "<th>",
        "<td>",
        '<td colspan="50" rowspan="50">',
        "<caption>",
        "<br>",
        "<p>",
        "<div>",
    ),
    *(
        "<ul>",
        "<li>",
        '<ol start="9">',
        "<b>",
        "<sup>",
        "<pre>",
        "<del>",
        "</del>",
        "<!--",
        "-->",
        "&amp;",
        "&#x110000;",
    ),
    *("<style>", "</style>", "p{display:none}", "@media (min-width:", '<span style="font-size:', "<h1>", "<math>"),
]
QUANTITIES = [
    *(
        "0",
        "1",
        "40",
        "2024",
        "1,000",
        "1.5",
        "999999999999",
        "1e99",
        "10^",
        "½",
        "٣",
        "1/3",
        "12:30",
        "2024-02-30",
        "1.2.3",
    ),
    *(
        "million",
        "hundred",
        "twenty",
        "one",
        "half",
        "third",
        "th",
        "century",
        "May",
        "BC",
        "km",
        "°C",
        "€",
        " to ",
        "over ",
    ),
    *("version ", "万", "十", "三", "分之", "点", "年", "月", "und", "mille", "T15:55:00Z"),
]
NUMBER_FORMATS = [*'0#?,.%/;@"\\_*ymdhs ', "E+", "[h]", "[Red]", "[>9]", "[$€-407]", "AM/PM", "General"]
EVERYTHING = (WORDS, SPACES, MARKS, MARKDOWN, CITATIONS, RECORDS, HTML, QUANTITIES)

_json = st.recursive(
    st.none() | st.integers(0, 99) | st.sampled_from(WORDS + SPACES),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["", "a", "b", "1"]), inner, max_size=3)
    ),
).map(json.dumps)


class Run(NamedTuple):
    """A text of any length whose middle repeats, which is what makes a quadratic parser slow."""

    opening: str
    repeated: str
    closing: str

    def text(self, length):
        """Return it with about `length` characters. An @ in the middle counts up, so that no cache hides the cost."""
        middle = (self.repeated.replace("@", str(number)) for number in range(length // len(self.repeated)))
        return self.opening + "".join(middle)[:length] + self.closing


def pieces(kinds, least, most):
    return st.lists(st.one_of(*map(st.sampled_from, kinds)), min_size=least, max_size=most).map("".join)


def texts(kinds):
    """Short texts: a jumble of pieces, or a sound answer or JSON value with some put into it."""
    damaged = st.builds(
        lambda text, at, cut, new: text[: at % len(text)] + new + text[at % len(text) + cut :],
        answers | _json,
        st.integers(0, 500),
        st.integers(0, 9),
        pieces(kinds, 0, 3) | st.text(max_size=3),
    )
    return pieces(kinds, 1, 30) | damaged


def runs(kinds):
    return st.builds(Run, pieces(kinds, 0, 3), pieces(kinds, 1, 4), pieces(kinds, 0, 2))
