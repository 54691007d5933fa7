"""A model's reasoning, which is no part of its answer, and the tags that it puts around either."""

import re
from collections.abc import Iterator

from lexmesh_services.nlp.document.fences import fences
from lexmesh_services.nlp.document.markdown import overwritten
from lexmesh_services.nlp.literals import CODE_SPAN

_NAMES = "think|thinking|thoughts?|reasoning|reflection|scratchpad|scratch_pad|analysis|inner_monologue"
_ANSWERS = "answer|final_answer|final|output|response|result|solution"
_REACT_ANSWER = r"Final[ ]Answer:"
_TAG = re.compile(
    rf"""(?P<opening> <(?:\w{{1,20}}:)?(?:{_NAMES})> | \[(?:{_NAMES})\](?!\() | ◁think▷ | <\|begin_of_thought\|>
        | \AThought:(?=(?s:.*)\n{_REACT_ANSWER})
        | (?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)<\|message\|> )
    | (?P<closing> </(?:\w{{1,20}}:)?(?:{_NAMES})> | \[/(?:{_NAMES})\] | ◁/think▷ | <\|end_of_thought\|> )
    | (?P<answer> <(?:{_ANSWERS})> | <\|begin_of_solution\|> | (?<=\n){_REACT_ANSWER}
        | (?:<\|start\|>assistant)?<\|channel\|>final<\|message\|> )
    | </(?:{_ANSWERS})> | </s> | <\|[a-z_]{{3,20}}\|> | <(?:eos|end_of_turn)>""",
    re.VERBOSE | re.IGNORECASE,
)


def reasoning(answer: str) -> Iterator[tuple[range, bool]]:
    """Yield each trace and each other tag in order, with whether it is a trace.

    One with no opening tag starts with the answer. One with no closing tag runs up to an answer's tag, or to the end.
    """
    prose = overwritten(answer, ((fence.body, "") for fence in fences(answer) if fence.closing))
    tags = list(_TAG.finditer(re.sub(CODE_SPAN, lambda code: " " * len(code[0]), prose)))
    start, done, is_closed = None, 0, any(tag["closing"] for tag in tags)
    for tag in tags:
        is_label = tag[0][0] == "[" and not is_closed and not tag[0].isupper()
        if tag["opening"] and not is_label:
            start = tag.start() if start is None else start
        elif (tag["closing"] and (start is not None or not done)) or (tag["answer"] and start is not None):
            yield range(start or 0, tag.end()), True
            start, done = None, tag.end()
        elif start is None and not is_label and (done or not is_closed):
            yield range(*tag.span()), False
    if start is not None:
        yield range(start, len(answer)), True
