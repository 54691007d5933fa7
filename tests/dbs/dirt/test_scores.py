from contextlib import closing
from math import log, sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmesh_core.errors import InputError
from lexmesh_dbs.dirt import corpus, table
from lexmesh_dbs.dirt.counts import Counts, Triple, X, Y
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.patterns import Pattern, is_rule, read_pattern


def path(written):
    return read_pattern(written)[0]


SOLVE, FIX = path("subj:X solve obj:Y"), path("subj:X fix obj:Y")
YIELD, EAT = path("subj:X yield to:Y"), path("subj:X eat obj:Y")


def counted(occurrences):
    counts = Counts(":memory:")
    counts.add(Triple(*one, number) for number, one in enumerate(occurrences))
    counts.finish()
    return closing(counts)


def test_scores_are_those_of_the_papers_formulas():
    occurrences = [
        *[(SOLVE, "ann", "puzzle")] * 2,
        (SOLVE, "bob", "crisis"),
        (FIX, "ann", "crisis"),
        (FIX, "eve", "roof"),
        (YIELD, "puzzle", "ann"),
        (YIELD, "roof", "wind"),
        *[(EAT, "cat", "fish")] * 3,
    ]
    # log(|p, Slot, w| × |*, Slot, *| / (|p, Slot, *| × |*, Slot, w|)), with ten triples in all.
    solve_x = {"ann": log(2 * 10 / (3 * 3)), "bob": log(1 * 10 / (3 * 1))}
    solve_y = {"puzzle": log(2 * 10 / (3 * 2)), "crisis": log(1 * 10 / (3 * 2))}
    fix_x = {"ann": log(1 * 10 / (2 * 3)), "eve": log(1 * 10 / (2 * 1))}
    fix_y = {"crisis": log(1 * 10 / (2 * 2)), "roof": log(1 * 10 / (2 * 1))}
    each_of_yield = log(1 * 10 / (2 * 1))
    x = (solve_x["ann"] + fix_x["ann"]) / sum([*solve_x.values(), *fix_x.values()])
    y = (solve_y["crisis"] + fix_y["crisis"]) / sum([*solve_y.values(), *fix_y.values()])
    x_with_y = (solve_x["ann"] + each_of_yield) / (sum(solve_x.values()) + 2 * each_of_yield)
    y_with_x = (solve_y["puzzle"] + each_of_yield) / (sum(solve_y.values()) + 2 * each_of_yield)

    with counted(occurrences) as counts:
        assert counts.mutual_information(SOLVE, X) == pytest.approx(solve_x)
        assert counts.mutual_information(FIX, Y) == pytest.approx(fix_y)
        assert counts.similarity(SOLVE, FIX).score == pytest.approx(sqrt(x * y))
        assert counts.similarity(SOLVE, YIELD, swapped=True).score == pytest.approx(sqrt(x_with_y * y_with_x))
        assert counts.similarity(SOLVE, YIELD).score == counts.similarity(SOLVE, EAT).score == 0


nouns = st.sampled_from("abcde")


@given(st.lists(st.tuples(st.sampled_from([SOLVE, FIX, EAT]), nouns, nouns), max_size=40), st.booleans())
def test_similarity_is_symmetric_and_between_0_and_1(occurrences, swapped):
    with counted(occurrences) as counts:
        there = counts.similarity(SOLVE, FIX, swapped=swapped)
        assert there == counts.similarity(FIX, SOLVE, swapped=swapped)
        assert 0 <= there.score <= 1


words = st.sampled_from(["take over", "收购", "înființa", "e:mail"])


@given(words, st.one_of(st.just(""), words), st.sampled_from(["of", "out of", "向"]), st.booleans())
def test_a_written_path_reads_back_in_any_script(predicate, via, role, swapped):
    pattern = Pattern("subj", predicate, "obj" if via else "", via, role)
    assert read_pattern(pattern.write(swapped=swapped)) == (pattern, swapped)
    assert is_rule(pattern.write(), pattern.write(swapped=swapped))


def test_text_without_spaces_or_line_breaks_is_read_whole_in_bounded_passages(tmp_path):
    text = "公司收购了工厂。" * 5_000
    (tmp_path / "a.txt").write_text(text, encoding="utf-8-sig")
    passages = list(corpus.passages(corpus.corpus_files([tmp_path, tmp_path / "a.txt"]), load_pack("en")))
    assert "".join(passages) == text
    assert max(map(len, passages)) <= 2 * corpus.PASSAGE_CHARACTERS


@pytest.mark.parametrize(
    "line", ["rule\tsolve\tfix\t0.5", "rule\tsubj:X a obj:X\tsubj:X b obj:Y\t1", "acronym\tA\tB\t7"]
)
def test_a_bad_line_of_a_table_is_reported_by_number(tmp_path, line):
    (tmp_path / "t.tsv").write_text("\t".join(table.HEADER) + f"\n{line}\n")
    with pytest.raises(InputError, match="line 2"):
        list(table.read_table(tmp_path / "t.tsv"))
