"""The explorer page, in Chromium."""

import shutil
import zipfile

import pytest
from playwright.sync_api import expect, sync_playwright

from support import graph_of, serving

NETWORK = "(await import('/static/drawing.js')).network"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    page, faults, addresses = browser.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda note: "Content Security" in note.text and faults.append(note.text))
    page.on("request", lambda request: addresses.append(request.url.removeprefix("blob:")))
    yield page
    page.close()
    assert faults == []
    assert [each for each in addresses if not each.startswith(("http://127.0.0.1:", "data:"))] == []


def result(page):
    return page.locator("section:visible .result")


def drawn(page):
    return set(page.evaluate(f"async () => Object.keys({NETWORK}.getPositions())"))


def test_search_suggests_and_shows_facts_by_relation_and_source(page, served):
    page.goto(served)
    page.get_by_label("Word, event or id").press_sequentially("kni")
    expect(page.locator("#explore datalist option").first).to_have_attribute("value", "knife")
    page.get_by_label("Word, event or id").fill("knives")
    page.keyboard.press("Enter")
    expect(result(page).locator("h2")).to_have_text("knife")
    expect(result(page).locator("div:has(> h3:text-is('UsedFor →'))")).to_contain_text("slicing")
    expect(result(page).locator("ol li").first).to_contain_text("blade")
    page.select_option("[name=source]", "wordnet")
    expect(result(page)).not_to_contain_text("slicing")
    page.select_option("[name=source]", "all")
    result(page).get_by_role("link", name="kitchen").first.click()
    expect(result(page).locator("h2")).to_have_text("kitchen")
    expect(result(page).locator("div:has(> h3:text-is('← AtLocation'))")).to_contain_text("knife")
    page.go_back()
    expect(result(page).locator("h2")).to_have_text("knife")


def test_paths_are_drawn_and_a_click_expands_a_concept(page, served):
    page.goto(f"{served}/#paths")
    page.get_by_label("From").fill("knife")
    page.get_by_label("To", exact=True).fill("kitchen")
    page.get_by_role("button", name="Find paths").click()
    expect(result(page)).to_contain_text("knife is found at kitchen")
    before = drawn(page)
    place = page.evaluate(
        f"""async () => {{
            const network = {NETWORK};
            network.setOptions({{physics: false}});
            network.fit();
            network.redraw();
            return network.canvasToDOM(network.getPosition('/c/en/kitchen'));
        }}"""
    )
    with page.expect_response("**/api/concept?*") as reply:
        page.locator("#drawing canvas").click(position=place)
    reply.value.finished()
    page.wait_for_timeout(500)
    assert {"/c/en/knife", "/c/en/kitchen"} <= before < drawn(page)


@pytest.mark.parametrize(
    ("task", "text", "lines", "answer"),
    [
        ("ask", "What is a knife used for?", "sweeping\nslicing\n", "slicing"),
        ("check", "Penguins can fly.", "", "against common sense"),
        (
            "explain",
            "Penguins can fly.",
            "Penguins cannot fly.\nIce is cold.",
            "Penguins cannot fly.",
        ),
    ],
)
def test_answers_have_their_evidence_drawn(page, served, task, text, lines, answer):
    page.goto(f"{served}/#ask")
    page.select_option("[name=task]", task)
    page.fill("[name=text]", text)
    page.fill("[name=lines]", lines)
    page.get_by_role("button", name="Answer").click()
    expect(result(page).locator("h2")).to_have_text(answer)
    assert drawn(page) & {"/c/en/knife", "/c/en/penguin"}


def test_the_console_runs_examples_and_makes_their_sets(page, served):
    page.goto(f"{served}/#cypher")
    page.select_option("[name=example]", "shortest-connection")
    page.get_by_role("button", name="Run").click()
    expect(result(page).locator("th")).to_have_text("path")
    assert "/c/en/milk" in drawn(page)
    page.select_option("[name=example]", "synth-uses")
    for style in "comve", "chat":
        page.select_option("[name=style]", style)
        page.get_by_role("button", name="Preview").click()
        first = "against common sense" if style == "comve" else "What"
        expect(result(page).locator("td").first).to_contain_text(first)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "train.jsonl" in zipfile.ZipFile(download.value.path()).namelist()
    page.fill("[name=cypher]", "MATCH ()-[:UsedFro]->(t) RETURN t")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("UsedFor")


def test_labels_are_text(page, tmp_path):
    with serving(graph_of(tmp_path, f"zorb,IsA,{MARKUP}").path) as address:
        page.goto(f"{address}/#explore/zorb")
        expect(result(page).locator("li a")).to_have_text(MARKUP)
        page.goto(f"{address}/#cypher")
        page.fill("[name=cypher]", "MATCH (n) RETURN n, n.label")
        page.get_by_role("button", name="Run").click()
        expect(result(page)).to_contain_text(MARKUP)
        expect(page.locator("img")).to_have_count(0)


def test_the_api_has_a_page(page, served):
    page.goto(f"{served}/docs")
    expect(page.get_by_text("/api/concept")).to_be_visible()
