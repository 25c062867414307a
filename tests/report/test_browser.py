"""The HTML report's tree, in Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from shown_fits import AWKWARD_NAME, fit

BROWSER, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(not (BROWSER and DRIVER), reason="needs chromium and chromedriver")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1200,1000"
)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS.split() + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


@pytest.fixture
def visit(browser, tmp_path):
    def opened(name, scripts=True):
        fit(name).report(tmp_path / "fit.html")
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "screen"})
        browser.get((tmp_path / "fit.html").as_uri())
        return shown(browser)

    yield opened
    assert browser.get_log("browser") == []


def shown(browser, within=""):
    """The visible nodes, by their positions."""
    script = """return [...document.querySelectorAll(arguments[0])]
        .filter((node) => node.getBoundingClientRect().width)
        .map((node) => [Number(node.dataset.node), node])"""
    return dict(browser.execute_script(script, f"{within} .node"))


def tip(browser):
    return browser.find_element("css selector", ".tip").text


def test_a_click_folds_a_branch_and_closes_the_gap(browser, visit):
    nodes, drawing = visit("ptitanic"), browser.find_element("css selector", ".window svg")
    height = drawing.rect["height"]
    nodes[2].click()
    assert sorted(shown(browser)) == [0, 1, 2, 3, 4, 7, 8]
    assert "+ 7 leaves" in nodes[2].text
    assert drawing.rect["height"] < 0.7 * height
    nodes[2].click()
    assert (len(shown(browser)), drawing.rect["height"]) == (19, height)


def test_pointing_at_a_node_gives_its_rule_and_table(browser, visit):
    ActionChains(browser).move_to_element(visit("chaid")[3]).perform()
    assert tip(browser).split("\n")[:2] == ["Node 3", fit("chaid").rules()["rule"][3]]
    assert "survived 96.53 139" in tip(browser)


def test_the_keyboard_does_it_all(browser, visit):
    def press(*keys):
        browser.switch_to.active_element.send_keys(*keys)
        return tip(browser).split("\n")[0]

    root = visit("kyphosis")[0]
    width = root.rect["width"]
    browser.find_element("name", "reset").send_keys(Keys.TAB)
    assert [press(key) for key in (Keys.DOWN, Keys.TAB, Keys.LEFT)] == [
        "Node 2",
        "Node 4",
        "Node 2",
    ]
    press(Keys.ENTER)
    assert (sorted(shown(browser)), press(Keys.DOWN), press(Keys.ESCAPE)) == (
        [0, 1, 2],
        "Node 3",
        "",
    )
    press("+")
    assert root.rect["width"] == pytest.approx(1.25 * width, rel=0.02)
    press("0")
    assert (len(shown(browser)), root.rect["width"]) == (9, pytest.approx(width, rel=0.02))


def test_without_scripts_it_is_the_whole_tree(browser, visit):
    assert len(visit("60 leaves", scripts=False)) == len(fit("60 leaves").nodes)
    assert not browser.find_element("css selector", ".tools").is_displayed()


def test_on_paper_it_is_the_whole_tree_whatever_was_folded(browser, visit):
    visit("60 leaves")[0].send_keys(Keys.ENTER)
    assert list(shown(browser)) == [0]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    for part in ("figure.explorer", ".on-paper"):
        assert len(shown(browser, part)) == len(fit("60 leaves").nodes)


def test_names_stay_text_and_nothing_is_fetched(browser, visit):
    visit("awkward")[1].send_keys(Keys.SHIFT)
    assert AWKWARD_NAME in tip(browser)
    assert not browser.find_elements("css selector", "b, i, u")
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
