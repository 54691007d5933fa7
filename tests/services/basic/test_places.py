import pytest

from lexmesh import Client
from wikis import dump

PAGES = {
    "Fenby": "'''Fenby''' is a suburb in Perth, Scotland.",
    "Dalby Creek": "'''Dalby Creek''' is a suburb in Perth, Australia.",
    "Orwick": "'''Orwick''' is a suburb in Paris, Texas.",
    "Tolby": "'''Tolby''' is a suburb in Perth, Ostrelshire.",
    "Quenby": "'''Quenby''' is a suburb in Cambridge.",
    "Sétra": "'''Sétra''' is a town in Portugal.",
    "Setra": "'''Setra''' is a town in Peru.",
    "Välm": "'''Välm''' is a town in Sweden.",
    "Valm": "'''Valm''' is a novel.",
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("places")
    (folder / "wiki.xml").write_bytes(dump(PAGES))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEXMESH_HOME", str(folder))
        with Client(judge="rules") as client:
            client.import_resource("wikipedia", folder / "wiki.xml")
            yield client


@pytest.mark.parametrize(
    ("town", "within", "outside"),
    [
        ("Fenby", {"Perth", "Scotland", "United Kingdom"}, {"Australia", "Western Australia", "Oceania"}),
        ("Dalby Creek", {"Perth", "Australia", "Oceania"}, {"Scotland", "Europe"}),
        ("Orwick", {"Texas", "United States"}, {"France", "Europe"}),
        ("Tolby", {"Perth"}, {"Australia"}),
        ("Quenby", {"Cambridge"}, {"Massachusetts", "England", "United States"}),
        ("Sétra", {"Portugal", "Europe"}, {"Peru", "South America"}),
        ("Setra", {"Peru", "South America"}, {"Portugal", "Europe"}),
        ("Sètra", set(), {"Portugal", "Europe", "Peru"}),
        ("Valm", set(), {"Sweden", "Europe"}),
    ],
)
def test_a_chain_agrees_with_the_places_that_its_article_names(client, town, within, outside):
    places = {fact.value for fact in client.lookup("background", town) if fact.score >= 0.5}
    assert within <= places
    assert places.isdisjoint(outside)


@pytest.mark.parametrize(
    ("text", "place", "is_entailed"),
    [
        ("Fenby", "Australia", False),
        ("Fenby", "Europe", True),
        ("Fenby, Canada", "Scotland", False),
        ("Fenby, Canada", "Europe", False),
    ],
)
def test_a_chain_agrees_with_the_places_that_the_text_names(client, text, place, is_entailed):
    verdict = client.entail(f"Ana lives in {text}.", f"Ana lives in {place}.")
    assert (verdict.label == "ENTAILMENT") == is_entailed
