import json
import signal

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect
from typer.testing import CliRunner

from lexmesh.cli import app
from lexmesh_services.judges import JUDGES
from sites import neighbour, running_site
from support import DATA, address_of, server_process

MARKUP = '<script>alert(1)</script><img src=x onerror="alert(2)">'
FILLER = "Rain is expected in the hills later this week. " * 60

expect.set_options(timeout=30_000)


def printed(*arguments):
    """The JSON of a command that runs in this process, where spaCy is already imported."""
    options = ["--judge", "rules", "--json"]
    return json.loads(CliRunner().invoke(app, [*map(str, arguments), *options], catch_exceptions=False).stdout)


def judge(page, site, text, hypothesis, *more_judges):
    page.goto(site.console)
    page.get_by_label("Text is").fill(text)
    page.get_by_label("Hypothesis").fill(hypothesis)
    for name in more_judges:
        page.get_by_label(name, exact=True).check()
    page.get_by_role("button", name="Judge").click()
    page.wait_for_selector(".verdict, .problem", timeout=60_000)


def drawn_words(page):
    return page.locator(".trees .word").evaluate_all("words => words.map(word => word.firstChild.data)")


def test_a_pair_is_judged_by_keyboard_alone_and_its_alignment_is_drawn(page, site):
    page.goto(site.console)
    expect(page.get_by_label("Text is")).to_be_focused()
    page.keyboard.type("Mira owns a beagle.")
    page.keyboard.press("Tab")
    page.keyboard.type("Mira owns a dog.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".headline")).to_contain_text("Entailment")
    expect(page.locator("mark")).to_have_text("Mira owns a beagle.")
    expect(page.locator(".decisive")).to_contain_text("full-match")
    assert drawn_words(page) == ["Mira", "owns", "a", "beagle", "Mira", "owns", "a", "dog"]
    tie = page.locator(".trees .tie[data-kind=synonyms]")
    expect(tie.locator(".note")).to_have_text("synonyms")  # So it is told by more than its colour.
    expect(tie.locator(".fitness")).to_be_visible()
    curve = tie.locator("path").bounding_box()
    beagle, dog = (page.locator(".word", has_text=word).bounding_box() for word in ("beagle", "dog"))
    assert beagle["y"] < curve["y"] < curve["y"] + curve["height"] < dog["y"]


def test_a_judge_that_fails_leaves_the_others_standing(page, site, home):
    (home / "judges").mkdir(parents=True)
    (home / "judges" / "maxent-en.json").write_text("broken")
    judge(page, site, "Mira owns a beagle.", "Mira owns a dog.", "maxent")
    expect(page.locator(".refused")).to_contain_text("not a trained judge")
    expect(page.locator(".verdict.entailment")).to_contain_text("rules judge")
    expect(page.locator(".trees")).to_be_visible()


def test_only_judges_that_can_run_in_the_language_are_offered_and_messages_name_no_option(page, site):
    def offered():
        return set(page.locator(".chip:visible").all_inner_texts())

    romanian = ("Guvernul a anunțat luni că prețurile vor crește.", "Prețurile vor fi mai mari anul viitor.")
    judge(page, site, *romanian)
    assert offered() == set(JUDGES) - {"hybrid", "neural"}
    expect(page.locator(".refused")).to_contain_text("This server has no Romanian")
    with running_site(more_languages=["ro"]) as bilingual:
        judge(page, bilingual, *romanian, "verbnet")
        expect(page.locator(".refused").first).to_contain_text("no VerbNet for Romanian. Choose another judge.")
        assert "--" not in page.locator("#results").inner_text()
        page.get_by_label("Language").select_option("ro")
        assert offered() == set(JUDGES) - {"hybrid", "neural", "verbnet"}
        page.get_by_role("button", name="Judge").click()
        expect(page.locator(".verdict")).to_have_count(1)
        expect(page.locator(".refused")).to_have_count(0)


def test_reload_back_and_forward_keep_each_pair_with_its_verdict_and_no_url_holds_it(page, site):
    def shows(hypothesis, label):
        expect(page.get_by_label("Hypothesis")).to_have_value(hypothesis)
        expect(page.locator(".headline").first).to_contain_text(label)
        expect(page.get_by_label("maxent", exact=True)).to_be_checked()

    urls = []
    page.on("request", lambda request: urls.append(request.url))
    judge(page, site, "Mira owns a beagle.", "Mira owns a dog.", "maxent")
    page.get_by_label("Hypothesis").fill("Mira does not own a dog.")
    page.get_by_role("button", name="Judge").click()
    shows("Mira does not own a dog.", "Contradiction")
    page.reload()
    shows("Mira does not own a dog.", "Contradiction")
    page.go_back()
    shows("Mira owns a dog.", "Entailment")
    page.go_forward()
    page.get_by_role("link", name="Check").click()
    page.wait_for_url("**/check")  # Its buttons work once its script has loaded.
    page.get_by_role("button", name="A short answer").click()
    expect(page.locator(".headline")).to_contain_text("1 of 1")
    page.get_by_label("Answer may").fill("Not sent yet")
    page.reload()
    expect(page.get_by_label("Answer may")).to_have_value("Not sent yet")
    expect(page.get_by_label("Id of source 2")).to_have_value("fares")
    expect(page.locator(".headline")).to_contain_text("1 of 1")
    page.go_back()
    page.go_back()
    shows("Mira does not own a dog.", "Contradiction")
    assert not [url for url in [*urls, page.url] if "Mira" in url]


def test_a_comparison_of_judges_is_written_as_a_page(page, tmp_path):
    pairs, html = tmp_path / "pairs.jsonl", tmp_path / "page.html"
    rows = [json.loads(line) for line in (DATA / "probes-en.jsonl").read_text().splitlines() if "NOT_" not in line]
    rows.append({"text": "Mira owns a dog.", "hypothesis": "Mira owns a beagle.", "expected": "CONTRADICTION"})
    pairs.write_text("".join(json.dumps(row | {"id": f"{MARKUP}{at}"}) + "\n" for at, row in enumerate(rows)))
    reports = printed("evaluate", pairs, "--judge", "maxent", "--html", html)
    page.goto(html.as_uri())
    for report in reports:
        expect(page.get_by_role("row", name=report["judge"])).to_contain_text(f"{report['two_way_accuracy']:.1%}")
    lead = round((reports[1]["three_way_accuracy"] - reports[0]["three_way_accuracy"]) * len(rows))
    winners = [text.split()[-1] for text in page.locator(".error summary").all_inner_texts()]
    assert winners.count("rules") - winners.count("maxent") == lead != 0
    assert "none" in winners  # The last pair is not entailed, as one judge says, but its label is another.
    disputes = page.locator(".error:visible")
    for choice, winner in [("rules is right", "rules"), ("No judge is right", "none")]:
        page.get_by_label("Kind").select_option(label=choice)
        expect(disputes).to_have_count(winners.count(winner))
    page.get_by_label("Kind").select_option("")
    page.get_by_label("Search").fill(page.locator(".error .id").last.inner_text())
    expect(disputes).to_have_count(1)


def test_a_long_text_shows_only_its_evidence_and_fits_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    judge(page, site, f"🐕 {FILLER}Mira owns a beagle. {FILLER}", "Mira owns a dog.")
    expect(page.locator("mark")).to_have_text("Mira owns a beagle.")
    assert "beagle" in drawn_words(page)
    assert "Rain" not in drawn_words(page)
    for path in ("/mesh", "/api", None):
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        if path:
            page.goto(site.console + path.removeprefix("/"))


def test_bad_input_is_explained_and_what_was_typed_stays(page, site):
    judge(page, site, "Mira owns a beagle.", "   ")
    expect(page.get_by_role("alert")).to_contain_text("The hypothesis is blank")
    expect(page.get_by_label("Text is")).to_have_value("Mira owns a beagle.")


def test_markup_in_a_pair_stays_text(page, site):
    judge(page, site, f"Mira wrote {MARKUP} today.", f"Mira wrote <script> and {MARKUP}")
    expect(page.locator("blockquote")).to_contain_text(MARKUP)
    expect(page.locator(".links")).to_contain_text("script")
    assert page.locator("main script, main img").count() == 0


def test_markup_that_a_peer_announces_stays_text(page, monkeypatch):
    with running_site("acronyms") as site, neighbour(site, "antonyms") as peer:
        describe = peer.node.describe

        def with_markup():
            description = describe()
            service = description.services.add(name=MARKUP, language=MARKUP, calls=[MARKUP, "acronyms"])
            service.resources.add(name=MARKUP, version=MARKUP, licence=MARKUP)
            return description

        monkeypatch.setattr(peer.node, "describe", with_markup)
        page.goto(f"{site.console}mesh")
        expect(page.locator(".services tbody th", has_text=MARKUP)).to_be_visible()
        expect(page.locator(".graph")).to_contain_text("<script>alert(1)</script>")
        assert page.locator("main script, main img").count() == 0


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP], ids=lambda how: how.name)
def test_a_stopped_node_turns_dead_within_five_seconds_and_focus_stays(page, how):
    with (
        running_site("acronyms") as site,
        server_process("antonyms", "--mesh", site.mesh, "--no-mdns", "--peer", site.server.address) as process,
    ):
        card = page.locator(".server", has_text=address_of(process))
        page.goto(f"{site.console}mesh")
        expect(card).to_contain_text("Healthy")
        button = page.get_by_role("button", name="Try acronyms")
        button.focus()
        process.send_signal(how)
        expect(card).to_contain_text("Dead", timeout=5_000)
        expect(page.locator(".vertex.dead")).to_contain_text("antonyms")
        expect(page.locator(".services tr", has_text="antonyms")).to_contain_text("Dead")
        expect(button).to_be_focused()


def test_a_service_is_tried_on_the_node_of_its_row(page):
    with running_site("acronyms") as site, neighbour(site, "acronyms") as peer:
        page.goto(f"{site.console}mesh")
        page.get_by_role("button", name="Try acronyms on node 2").press("Enter")
        page.keyboard.type("EU\n")
        expect(page.get_by_role("dialog")).to_contain_text("European Union")
        assert [server.describe().services[0].load.requests for server in (site.server, peer)] == [0, 1]
        page.keyboard.press("Escape")
        rate = page.locator(".services tbody").nth(1).locator("[data-name='Calls/s']")
        expect(rate).not_to_have_text("–")


def test_the_parser_is_tried_from_its_row(page, site):
    page.goto(f"{site.console}mesh")
    page.get_by_role("button", name="Try parser").click()
    page.keyboard.type("Mira owns a dog.\n")
    expect(page.get_by_role("dialog")).to_contain_text("nsubj")


def test_the_page_says_when_its_own_server_is_gone(page):
    with running_site("acronyms") as site:
        page.goto(f"{site.console}mesh")
    expect(page.get_by_role("alert")).to_contain_text("out of date")


def test_the_page_says_when_the_token_has_changed(page, token_file):
    with running_site("acronyms") as site:
        page.goto(f"{site.console}mesh")
    with running_site("acronyms", token_file=token_file, http_port=int(site.url.rpartition(":")[2])):
        expect(page.get_by_role("alert")).to_contain_text("token has changed")
        with pytest.raises(PlaywrightTimeoutError), page.expect_request("**/parts/mesh", timeout=2000):
            pass


def test_a_browser_signs_in_with_the_token_as_its_password(browser, token_file):
    credentials = {"username": "anyone", "password": token_file.read_text().strip()}
    with running_site("acronyms", token_file=token_file) as site:
        page = browser.new_page(http_credentials=credentials)
        page.goto(f"{site.console}mesh")
        page.get_by_role("button", name="Try acronyms").click()
        page.keyboard.type("EU\n")
        expect(page.get_by_role("dialog")).to_contain_text("European Union")
        page.close()


def test_the_link_that_serve_prints_signs_its_owner_in(page, home):
    with server_process("acronyms", "--no-mdns", "--http-port", 0) as process:
        page.goto(next(line for line in process.stderr if line.startswith("To sign in")).split()[-1])
        page.get_by_role("link", name="Mesh", exact=True).click()
        page.wait_for_url("**/mesh")  # Its buttons work once its script has loaded.
        page.get_by_role("button", name="Try acronyms").click()
        page.keyboard.type("EU\n")
        expect(page.get_by_role("dialog")).to_contain_text("European Union")
        process.terminate()
        process.wait(60)
    assert not list(home.glob("*.html"))


def test_entail_writes_the_same_picture_as_one_file(page, tmp_path):
    path, hypothesis = tmp_path / "pair.html", f"Mira owns a dog. {MARKUP}"
    assert printed("entail", "Mira owns a beagle.", hypothesis, "--html", path)["judge"] == "rules"
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    expect(page.locator(".hypothesis")).to_have_text(hypothesis)
    expect(page.locator(".trees .tie[data-kind=synonyms] path")).to_have_css("stroke-dasharray", "8px, 5px")
    assert requests == [path.as_uri()]


def test_evaluate_writes_charts_and_errors_that_can_be_browsed(page, tmp_path):
    rows = [
        ("Mira owns a beagle.", "Mira owns a dog.", "ENTAILMENT"),
        ("Mira owns a dog.", "Mira owns a beagle.", "UNKNOWN"),
        ("Ana did not resign.", "Ana resigned.", "ENTAILMENT"),
        ("Tom sang.", f"Tom wrote {MARKUP}", "CONTRADICTION"),
    ]
    pairs, path = tmp_path / "pairs.jsonl", tmp_path / "report.html"
    pairs.write_text("".join(json.dumps({"text": t, "hypothesis": h, "label": gold}) + "\n" for t, h, gold in rows))
    report = printed("evaluate", pairs, "--ablate", "--html", path)
    page.goto(path.as_uri())
    counts = [str(count) for row in report["confusion"].values() for count in row.values()]
    assert [cell.strip("✓ ") for cell in page.locator(".confusion td").all_inner_texts()] == counts
    expect(page.locator(".plot polyline")).to_be_visible()
    expect(page.locator(".ablation tbody tr")).to_have_count(len(report["ablation"]))
    errors = page.locator(".error:visible")
    expect(errors).to_have_count(2)
    page.locator("a[data-kind='ENTAILMENT/CONTRADICTION']").press("Enter")
    errors.locator("summary").press("Enter")
    expect(errors.locator("mark")).to_have_text("Ana did not resign.")
    page.get_by_label("Kind").select_option("")
    page.get_by_label("Search").fill("tom")
    expect(errors).to_contain_text(MARKUP)
    page.locator("a[data-kind='ENTAILMENT/CONTRADICTION']").click()
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(page.get_by_label("Search")).to_have_value("tom")
        expect(errors).to_contain_text(MARKUP)
    for heading in ("Rules", "Local fitness", "judged"):
        page.get_by_label("Search").fill(heading)
        expect(errors).to_have_count(0)
    assert "outcomes" not in report
