"""From what a user typed to a crawl's arguments. A form can name no file, code or setting."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from focused.errors import WrongCall
from focused.inputs import check_topic, split_sources
from focused.inputs.contact import user_agent_with
from focused.inputs.typed_urls import typed_url
from focused.job.options import DEFAULT_MAX_PAGES, Options

TOPIC_FIELDS = ("about", "query", "examples", "counter_examples")
FIELDS = (*TOPIC_FIELDS, "seeds", "max_pages", "stay", "allowed_domains", "contact", "name")
LONGEST_FORM = 30_000
"""In characters. The arguments travel on a command line, which Windows keeps about this short."""

_EXAMPLES = ("examples", "counter_examples")


class FieldError(WrongCall):
    """A field cannot be used. The page shows the message beside it."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def blaming(field: str) -> Iterator[None]:
    try:
        yield
    except WrongCall as error:
        message = str(error).removeprefix(f"{field}=").removeprefix(f"{field}:").strip()
        raise FieldError(field, message) from None


def filled_in(arguments: Mapping[str, str]) -> dict[str, str]:
    """Return the form that shows these arguments, less any files that they name."""
    form = {name: arguments.get(name, "") for name in FIELDS}
    form |= {name: "\n".join(split_sources(form[name])[1]) for name in (*_EXAMPLES, "seeds")}
    domains = form["allowed_domains"].replace(",", " ").split()
    return form | {
        "stay": "on" if "seeds" in domains else "",
        "allowed_domains": ", ".join(each for each in domains if each != "seeds"),
        "max_pages": form["max_pages"] or str(DEFAULT_MAX_PAGES),
    }


def new_call(form: Mapping[str, str]) -> dict[str, str]:
    """Return the arguments of a job's first run."""
    arguments = {name: value for name, value in _read(form).items() if value}
    _check_topic(arguments)
    return arguments


def changed_call(form: Mapping[str, str], remembered: Mapping[str, str]) -> dict[str, str]:
    """Return the arguments that make a job what the form says. Its seeds are further ones."""
    before, after = _read(filled_in({**remembered, "seeds": ""})), _read(form)
    arguments = {name: value for name, value in after.items() if value != before[name]}
    if arguments.keys().isdisjoint(TOPIC_FIELDS):
        return arguments
    for name in _EXAMPLES:  # files that were given on the command line stay
        files = split_sources(remembered.get(name, ""))[0]
        after[name] = "\n".join([*files, after[name]]).strip()
    topic = {name: after[name] for name in TOPIC_FIELDS}
    _check_topic(topic)
    # A scorer from the command line may need the very parts that the topic had.
    if "scorer" in remembered and all(bool(remembered.get(n)) == bool(topic[n]) for n in topic):
        topic["scorer"] = remembered["scorer"]
    return arguments | topic | {"change_topic": "true"}


def _read(form: Mapping[str, str]) -> dict[str, str]:
    """Return an argument for each field, which is empty if the field is."""
    for name, value in form.items():
        if name not in FIELDS:
            raise WrongCall(f"the form has no field {name!r}; it can be given on the command line")
        if "\0" in value:
            raise FieldError(name, "this holds a character that cannot be typed")
    if sum(map(len, form.values())) > LONGEST_FORM:
        longest = max(form, key=lambda name: len(form[name]))
        raise FieldError(longest, f"the form takes up to {LONGEST_FORM:,} characters in all")
    typed = {name: form.get(name, "").strip() for name in FIELDS if name != "name"}
    typed |= {name: " ".join(typed[name].split()) for name in ("about", "query")}
    domains = typed["allowed_domains"].replace(",", " ").split()
    typed["allowed_domains"] = ",".join(["seeds"] * bool(typed.pop("stay")) + domains)
    for name in (*_EXAMPLES, "seeds"):
        with blaming(name):
            typed[name] = _web_addresses(typed[name])
    for name in ("max_pages", "allowed_domains"):
        with blaming(name):
            Options.of({name: typed[name]})
    with blaming("contact"):
        user_agent_with("", typed["contact"])
    return typed


def _web_addresses(text: str) -> str:
    """Return a list of http and https URLs, in which the crawl will find no file's name."""
    others, urls = split_sources(text)
    listed = "\n".join(urls)
    for other in others or split_sources(listed)[0]:
        typed_url(other)  # its message says what a URL looks like
        raise WrongCall(f"write {other!r} with https:// before it")
    return listed


def _check_topic(arguments: Mapping[str, str]) -> None:
    if not any(map(arguments.get, ("about", "query", "examples"))):
        raise FieldError("about", "say what you are looking for, or give keywords or example pages")
    with blaming("about" if arguments.get("about") else "query"):
        check_topic(arguments)
