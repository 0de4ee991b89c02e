import pytest

from focused.text.locales import locale_of
from tests.support.locales import facts_of


@pytest.mark.parametrize(
    "tag", ["en", "en-GB", "de-CH", "es-419", "hi", "ru", "zh-TW", "zh-Hans-HK", "fr-XX", "xx"]
)
def test_the_table_says_what_its_sources_do(tag):
    assert locale_of(tag)._asdict() == facts_of(tag.lower())
