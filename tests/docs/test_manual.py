"""The manual's links lead somewhere, its guides are short, and its reference is current."""

import re
import subprocess

import pytest

import xpsim
from docs.generate import blocks, counters
from docs.generate.pages import BLOCK, CHECKOUT, DOCS, pages

PAGES = {page: page.read_text(encoding="utf-8") for page in pages()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_links_lead_to_files_and_generated_blocks_are_current(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", BLOCK.sub("", PAGES[page]))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert PAGES[page] == blocks.filled(PAGES[page]), "run: python -m docs.generate reference"


def test_every_generated_block_stands_once():
    names = [name for text in PAGES.values() for name in blocks.GENERATED.findall(text)]
    assert sorted(names) == sorted(blocks.GENERATORS)


def test_the_six_guides_have_at_most_12000_words_with_their_examples():
    guides = [text for page, text in PAGES.items() if page.parent.name == "guides"]
    assert len(guides) == 6 and sum(len(text.split()) for text in guides) <= 12_000


def test_the_contents_list_every_page():
    contents = [DOCS / "index.md", DOCS / "reference" / "index.md"]
    linked = {
        (page.parent / target).resolve()
        for page in contents
        for target in re.findall(r"\]\(([^)#]+)", PAGES[page])
    }
    assert set(PAGES) - linked - set(contents) == {CHECKOUT / "README.md"}


def test_the_readme_gives_the_command_that_runs_the_tests():
    assert "./run test" in PAGES[CHECKOUT / "README.md"]


def test_the_glossary_spells_out_the_abbreviations():
    names = ("ADR", "AIT", "CXL", "DAX", "DDR-T", "DIMM", "eADR", "RPQ", "UPI", "WPQ", "XPLine")
    assert [name for name in names if f"| **{name}** |" not in PAGES[DOCS / "optane.md"]] == []


def test_every_trace_format_is_described():
    page = PAGES[DOCS / "reference" / "traces.md"]
    assert [name for name in xpsim.trace_formats() if f"| `{name}` |" not in page] == []


def test_the_package_names_only_pages_that_exist():
    folders = ("xpsim", "hosts", "gem5-configs", "examples", "tracer", "validation")
    search = ["grep", "-rhoIE", r"docs/[a-z0-9/-]+\.md", *folders]
    named = set(subprocess.check_output(search, cwd=CHECKOUT, text=True).split())
    assert [page for page in named if not (CHECKOUT / page).exists()] == []


@pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")
@pytest.mark.parametrize(
    ("machine", "memory", "changes"),
    [
        ("apache-128", "pmem", {"pmem.mode": "memory"}),
        ("cxl-flash", "tiered", {"cxl.switches": 1}),
        ("cxl-dram", "cxl", {}),
    ],
)
def test_every_counter_of_a_run_is_described(machine, memory, changes):
    quick = xpsim.Runner(precision=0.01)
    sweep = xpsim.sweep(memory=memory, machine=machine, settings=changes, runner=quick)
    described = set(re.findall("`(.*?)`", PAGES[DOCS / "reference" / "counters.md"]))
    described |= {f"cxl.{name}" for name in described}

    def general(name):
        return re.sub(r"^(cxl\.)?(dimm|dimm_set)\d+", r"\2N", name)

    assert {general(name) for name in sweep.results[0].counters.values} - described == set()
    assert ("ait.hits", "count") in [counter[:2] for counter in counters.declared("model")]
