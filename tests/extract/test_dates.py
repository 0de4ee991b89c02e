import pytest

from focused.extract.dates import date_in, day_of


@pytest.mark.parametrize(
    "text",
    [
        *("2021-03-04T23:30:00-05:00", "20210304", "04.03.21", "4. 3. 2021", "3/4/2021"),
        *("March 4th, 2021", "Ann Lee•Mar. 4, 2021", "the 4th of March 2021", "04-Mar-2021"),
        *("4 de marzo de 2021", "4 de març del 2021", "4. März 2021", "Do, 04 Mrz 2021"),
        *("4 марта 2021 г.", "4 березня 2021", "4. března 2021", "4. ožujka 2021."),
        *("2021. március 4.", "2021 m. kovo 4 d.", "2021. gada 4. marts", "4. maaliskuuta 2021"),
        *("4 Μαρτίου 2021", "4 ΜΑΡΤΙΟΥ 2021", "4 Mart 2021", "4 Maret 2021", "4 במרץ 2021"),
        *("٤ مارس ٢٠٢١", "4 मार्च 2021", "4 มีนาคม 2564", "ngày 4 tháng 3 năm 2021"),
        *("2021年3月4日", "2021년 3월 4일", "Top 10 2020, posted 4 March 2021"),
        *("© 2020 March 4, 2021", "Herons 2020 Mar 4, 2021"),
    ],
)
def test_dates_are_read_without_knowing_the_language(text):
    assert date_in(text) == "2021-03-04"


@pytest.mark.parametrize(
    ("text", "language", "date"),
    [
        ("3/4/2021", "en-US", "2021-03-04"),
        ("3/4/2021", "en_gb", "2021-04-03"),
        ("4/4/2021", "tl", "2021-04-04"),
        ("3/4/2021", "fr-XX", "2021-04-03"),
        ("3/4/2021", "../no language", "2021-03-04"),
        ("5/24/2019", "fr", "2019-05-24"),
        ("4 listopada 2021", "pl", "2021-11-04"),
        ("4. listopada 2021.", "hr", "2021-10-04"),
        ("4 NİSAN 2021", "tr", "2021-04-04"),
        ("4. Jänner 2021", "de-AT", "2021-01-04"),
        ("4 Machi 2021", "sw", "2021-03-04"),
        ("4 mai 2021", "en", "2021-05-04"),
        ("13 pro 2021", "cs", "2021-12-13"),
        ("iPhone 13 Pro 2021", "en", ""),
        ("Snapdragon Gen 2 2023", "en", ""),
    ],
)
def test_the_language_settles_what_is_ambiguous(text, language, date):
    assert date_in(text, language) == date


@pytest.mark.parametrize(
    "text",
    ["31 February 2019", "2099-01-01", "1970-01-01", "version 6.1.12", "10 Marketers 2020", "2020"],
)
def test_no_date_is_made_up(text):
    assert date_in(text) == ""


@pytest.mark.parametrize(
    "timestamp",
    [
        *(" 2021-03-04T23:30:00-05:00\n", "2021-03-04 23:30:00 EST", "Thu, 04 Mar 21 19:48 GMT"),
        *("Thu Mar  4 16:29:06 2021", "Thu, 2021/03/04 08:19:53 EDT", "jeu., 04 mars 2021 10:00"),
    ],
)
def test_a_timestamp_gives_the_day_in_its_own_zone(timestamp):
    assert day_of(timestamp) == "2021-03-04"
