"""The reader on the CPU, with its real models."""

import subprocess
import sys
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from focused.extract import Document
from focused.reader.local import ANSWERING_MODEL, JUDGING_MODEL, LocalReader
from focused.reader.passages import Passages
from focused.reader.reader import ReaderError
from focused.text import Analyzer
from focused.topic import Description
from focused.topic.conditions import criteria_of
from tests.scorers.test_meaning import CAKES, CUPCAKES
from tests.support.models import need_model
from tests.support.scrapy import ROOT

KIWI = Document(
    title="Kiwi",
    text="Kiwi\nThe kiwi is a brown bird of the forests of New Zealand. It feeds at night on "
    "worms. Its wings are tiny, so it is flightless. A female weighs 2.8 kg.",
)
SWIFT = Document(
    title="Swift", text="The swift is a bird that spends months on the wing, catching insects."
)


@pytest.fixture(scope="module")
def reader():
    return LocalReader()


def test_conditions_are_checked_and_the_evidence_is_quoted(reader):
    need_model(JUDGING_MODEL)

    def read(page, about):
        return reader.read(page, criteria_of(Description(about, Analyzer()), ""))

    kiwi, swift = (read(page, "birds that cannot fly") for page in (KIWI, SWIFT))
    assert (kiwi.passes, kiwi.evidence) == (True, "Its wings are tiny, so it is flightless.")
    assert (swift.passes, swift.reason, swift.evidence) == (False, "fails: cannot fly", "")
    assert kiwi.confidence > 0.5 > swift.confidence
    assert read(KIWI, "birds, but not swifts").passes
    assert read(SWIFT, "birds, but not swifts").reason == "fails: not swifts"


def test_an_exclusion_turns_away_only_what_it_names(reader):
    need_model(JUDGING_MODEL)
    criteria = criteria_of(Description("baking at home, but not cupcakes", Analyzer()), "")
    assert [reader.read(each, criteria).passes for each in (*CAKES, CUPCAKES)] == [1, 1, 1, 0]


def test_the_opening_sentence_is_found_after_a_table():
    lead = "The Kingdom of Kiwi (Māori: Te Kīngitanga O Kiwi) is a Pacific State."
    rows = ["Flag of Kiwi", "The figures in this table are only estimates.", lead]
    assert Passages(Document(title="Kiwi", text="\n".join([*rows, SWIFT.text])), "").lead == lead


def test_a_question_is_answered_from_the_page_or_not_at_all(reader):
    need_model(ANSWERING_MODEL)
    assert reader.answer(KIWI, "How much does a female weigh?")[:2] == ("2.8 kg", KIWI.text[-23:])
    assert reader.answer(KIWI, "Who directed the film?") is None
    assert reader.answer(Document(), "Who?") is None


def test_python_can_exit_while_a_thread_is_reading():
    need_model(JUDGING_MODEL)
    program = """
        import threading, time
        from focused.extract import Document
        from focused.reader.local import LocalReader
        from focused.topic.conditions import criteria_of
        reader, has_read = LocalReader(), threading.Event()
        def read_on():
            for _ in range(1000):
                reader.read(Document(text="The kiwi walks. " * 20), criteria_of(None, "cannot fly"))
                has_read.set()
        threading.Thread(target=read_on, daemon=True).start()
        assert has_read.wait(100)
        time.sleep(0.02)
    """
    subprocess.run([sys.executable, "-c", dedent(program)], cwd=ROOT, check=True, timeout=120)


def test_a_model_of_another_kind_is_refused_by_name(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "t5"}')
    with pytest.raises(ReaderError, match="not trained for entailment"):
        LocalReader(str(tmp_path)).prepare()


@settings(max_examples=50)
@given(
    st.lists(st.sampled_from(["It flies. ", "x" * 400, "\n", " ", "鳥。", "-" * 90]), max_size=40)
)
def test_an_excerpt_is_short_and_made_of_the_page_s_own_words(parts):
    text = "".join(parts)
    excerpt = Passages(Document(text=text), "cannot fly").excerpt(480, matches=2)
    assert sum(map(len, excerpt)) <= 480 and all(each in text for each in excerpt)
    assert bool(excerpt) == bool(text.strip())
