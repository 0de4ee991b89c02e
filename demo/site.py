"""A made-up almanac of six subjects, in which a crawl can show its focus."""

import random
from itertools import product

# For each subject: what its articles are about, their aspects, and the words that they use.
_SUBJECTS = {
    "Birds": (
        "heron, egret, bittern, curlew, kingfisher, swift, wren, tern, puffin, crane, owl, lark",
        "nest, eggs, migration, song, plumage, feeding, range, chicks",
        "bird, nest, egg, wing, feather, flock, marsh, reed bed, beak, colony, perch, brood",
    ),
    "Stars": (
        "Sirius, Vega, Rigel, Altair, Deneb, Antares, Capella, Spica, Polaris, Castor, Mira, Algol",
        "brightness, distance, spectrum, companion, history, rising, colour, motion",
        "star, orbit, telescope, nebula, horizon, eclipse, galaxy, planet, lens, comet",
    ),
    "Kitchen": (
        "rye loaf, lentil soup, plum jam, risotto, pancake, chutney, stew, pie, custard, gnocchi",
        "recipe, origins, seasoning, keeping, serving, variations, mistakes, tools",
        "oven, flour, butter, egg, pan, dough, sauce, crust, spice, ladle",
    ),
    "Sailing": (
        "sloop, ketch, dinghy, schooner, cutter, yawl, skiff, barque, catamaran, lugger",
        "rigging, handling, hull, history, upkeep, racing, mooring, crew",
        "sail, mast, keel, tide, harbour, rudder, anchor, crow's nest, chart, knot",
    ),
    "Music": (
        "cello, oboe, harp, lute, horn, flute, viola, organ, bassoon, banjo",
        "tuning, makers, repertoire, practice, care, range, history, tone",
        "string, melody, chord, tempo, orchestra, score, song, rhythm, concert, scale",
    ),
    "Rocks": (
        "granite, basalt, slate, flint, marble, chalk, gneiss, shale, pumice, quartz",
        "formation, uses, grain, quarries, weathering, colour, age, minerals",
        "crystal, stratum, fossil, lava, cliff, sediment, ore, fault, pebble, glacier",
    ),
}
_SENTENCES = (
    "Most accounts of the {thing} begin with the {0} and end with the {1}.",
    "Look first at the {0}, then at the {1}, and only later at the {2}.",
    "In a good year the {0} matters more than the {1}.",
    "Old handbooks compare the {0} to a {1}, which helps little with the {aspect}.",
    "No {0} is quite like another, least of all beside a {1}.",
    "A patient eye soon tells the {0} from the {1} and the {2}.",
    "The {aspect} of the {thing} depends on the {0}.",
)


def build() -> dict[str, str]:
    """Return each path's HTML."""
    chance = random.Random(7)
    articles = {
        subject: list(product(things.split(", "), aspects.split(", ")))
        for subject, (things, aspects, _) in _SUBJECTS.items()
    }
    everything = [article for subject in articles.values() for article in subject]
    chance.shuffle(everything)
    paths = {article: f"/entry/{number}" for number, article in enumerate(everything)}

    def links(chosen: list[tuple[str, str]]) -> str:
        items = (f'<li><a href="{paths[each]}">{_title(*each)}</a></li>' for each in chosen)
        return f"<ul>{''.join(items)}</ul>"

    pages = {"/": _page("The Almanac", f"<p>Entries of the day:</p>{links(everything[:30])}")}
    for subject, own in articles.items():
        words = _SUBJECTS[subject][2].split(", ")
        pages[f"/{subject.lower()}"] = _page(subject, links(own[::8]))
        for place, (thing, aspect) in enumerate(own):
            text = " ".join(
                sentence.format(*chance.sample(words, 3), thing=thing, aspect=aspect)
                for sentence in chance.choices(_SENTENCES, k=10)
            )
            related = links([own[(place + 1) % len(own)], *chance.sample(own, 2)])
            others = links(chance.sample(everything, 6))
            body = f"<p>{text}</p><h2>See also</h2>{related}<aside>Most read{others}</aside>"
            pages[paths[thing, aspect]] = _page(_title(thing, aspect), body)
    return pages


def _title(thing: str, aspect: str) -> str:
    return f"{thing[0].upper()}{thing[1:]}: {aspect}"


def _page(title: str, body: str) -> str:
    menu = " ".join(f'<a href="/{name.lower()}">{name}</a>' for name in sorted(_SUBJECTS)[::-1])
    return (
        f'<!DOCTYPE html><html lang="en"><title>{title}</title><nav>{menu}</nav>'
        f"<main><h1>{title}</h1>{body}</main><footer>The Almanac is made up.</footer></html>"
    )
