"""From what a user typed to a crawl's arguments. A form names no file, code or setting."""

from collections.abc import Mapping
from importlib.util import find_spec
from urllib.parse import parse_qsl, urlencode

from focused.errors import WrongCall
from focused.inputs import values
from focused.inputs.lists import split_sources, web_addresses
from focused.inputs.values import WrongArgument, blaming, split_list
from focused.job.argument import Group
from focused.job.options import ARGUMENTS, STATING_ARGUMENTS, TOPIC_ARGUMENTS, Options, names_in
from focused.job.topic import EXAMPLE_ARGUMENTS, check_topic
from focused.scorers.topic import check_stored_scorer
from focused.topic.conditions import split_conditions
from focused.web.crawls import RENDER

FORM_ARGUMENTS = {name: argument for name, argument in ARGUMENTS.items() if argument.label}
TOPIC_FIELDS = [name for name in FORM_ARGUMENTS if name in TOPIC_ARGUMENTS]
ADDRESS_FIELDS = [name for name, each in FORM_ARGUMENTS.items() if each.type is values.SOURCES]
FIELDS = (*FORM_ARGUMENTS, "stay", "render", "name", "id", "was")
CAN_RENDER = find_spec("scrapy_playwright") is not None
LONGEST_FORM = 30_000
"""In characters. The arguments travel on a command line, which Windows keeps about this short."""

_IN_AN_EDIT = (*FORM_ARGUMENTS, *names_in(Group.LIMITS, Group.RERUN), "scorer")


def filled_in(arguments: Mapping[str, str]) -> dict[str, str]:
    """Return the form that shows these arguments, less any files that they name."""
    form = {name: arguments.get(name) or each.default for name, each in FORM_ARGUMENTS.items()}
    form |= {name: "\n".join(split_sources(form[name])[1]) for name in ADDRESS_FIELDS}
    domains = split_list(form["allowed_domains"])
    return form | {
        "must": form["must"].replace("; ", "\n"),
        "render": "on" if RENDER in arguments else "",
        "stay": "on" if "seeds" in domains else "",
        "allowed_domains": ", ".join(each for each in domains if each != "seeds"),
    }


def new_call(form: Mapping[str, str]) -> dict[str, str]:
    """Return the arguments of a job's first run."""
    _check_fields(form)
    arguments = {name: value for name, value in _read(form).items() if value}
    _check_topic(arguments)
    return arguments | ({RENDER: "true"} if form.get("render") else {})


def snapshot(arguments: Mapping[str, str]) -> str:
    """Return the field `was`, by which a form that comes back shows what was edited in it."""
    return urlencode(filled_in(arguments))


def changed_call(form: Mapping[str, str], remembered: Mapping[str, str]) -> dict[str, str]:
    """Return the arguments that make the form's edits to a job. Its seeds are further ones.

    A field that was left alone changes nothing, though the job may have changed meanwhile.
    """
    _check_fields(form)
    present = filled_in({**remembered, "seeds": ""})
    was = {**present, **dict(parse_qsl(form.get("was", ""), keep_blank_values=True))}
    edited = {n: form.get(n, "") for n in present if form.get(n, "").split() != was[n].split()}
    if "seeds" in edited:
        edited["seeds"] = "\n".join(_seeds_only_in(edited["seeds"], was["seeds"]))
    before, after = _read(present), _read(present | edited)
    arguments = {name: value for name, value in after.items() if value != before[name]}
    if arguments.keys().isdisjoint(TOPIC_FIELDS):
        return arguments
    for name in EXAMPLE_ARGUMENTS:  # files that were given on the command line stay
        files = split_sources(remembered.get(name, ""))[0]
        after[name] = "\n".join([*files, after[name]]).strip()
    topic = {name: after[name] for name in TOPIC_FIELDS}
    _check_topic(topic)
    # A scorer from the command line may need the very parts that the topic had.
    if "scorer" in remembered and all(bool(remembered.get(n)) == bool(topic[n]) for n in topic):
        check_stored_scorer(remembered["scorer"])
        topic["scorer"] = remembered["scorer"]
    return arguments | topic | {"change_topic": "true"}


def checked_edit(edit: Mapping[str, str]) -> dict[str, str]:
    """Return what a form can have made of an edit that a job holds. It may be someone else's."""
    arguments = {name: str(edit[name]) for name in _IN_AN_EDIT if name in edit}
    check_stored_scorer(arguments.get("scorer", ""))
    if "seeds" in arguments:
        arguments["seeds"] = web_addresses(arguments["seeds"])
    return arguments


def dropped_seeds(form: Mapping[str, str]) -> list[str]:
    """Return the seeds that the form showed, and that the user has taken out."""
    shown = dict(parse_qsl(form.get("was", ""))).get("seeds", "")
    return _seeds_only_in(shown, form.get("seeds", ""))


def _seeds_only_in(these: str, those: str) -> list[str]:
    with blaming("seeds"):
        known = {*web_addresses(those).split()}
        return [url for url in web_addresses(these).split() if url not in known]


def _check_fields(form: Mapping[str, str]) -> None:
    for name, value in form.items():
        if name not in FIELDS:
            raise WrongCall(f"the form has no field {name!r}; it can be given on the command line")
        if "\0" in value:
            raise WrongArgument(name, "this holds a character that cannot be typed")


def _read(form: Mapping[str, str]) -> dict[str, str]:
    """Return an argument for each field, which is empty if the field is."""
    if sum(map(len, form.values())) > LONGEST_FORM:
        longest = max(form, key=lambda name: len(form[name]))
        raise WrongArgument(longest, f"the form takes up to {LONGEST_FORM:,} characters in all")
    typed = {name: form.get(name, "").strip() for name in FORM_ARGUMENTS}
    domains = split_list(typed["allowed_domains"])
    typed["allowed_domains"] = ",".join(["seeds"] * bool(form.get("stay")) + domains)
    with blaming("must"):
        typed["must"] = "; ".join(split_conditions(typed["must"]))
    for name, argument in FORM_ARGUMENTS.items():
        if argument.type is values.WORDS:
            typed[name] = " ".join(typed[name].split())
        elif argument.type is values.SOURCES:
            with blaming(name):
                typed[name] = web_addresses(typed[name])
    Options.of(typed)
    return typed


def _check_topic(arguments: Mapping[str, str]) -> None:
    if not any(map(arguments.get, STATING_ARGUMENTS)):
        raise WrongArgument(
            "about", "say what you are looking for, or give keywords or example pages"
        )
    with blaming("about" if arguments.get("about") else "query"):
        check_topic(arguments)
