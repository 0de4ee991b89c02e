"""Where a shared job is, read from a URL that may hold a password."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict

from focused.errors import WrongCall

_FORM = "postgresql://USER@HOST:PORT/DATABASE?job=NAME"
_DEFAULT_SCHEMA = "focused"
_URL = re.compile(r"(\w+://(?:[^@/]*@)?[^@?]*)(?:\?([^@]*))?")
_SEARCH_PATH = re.compile(r'search_path=(?:"([^"]+)"|([^\s,]+))')
_JOB_NAME = re.compile(r"(?!pg_)[\w.-]{1,63}", re.ASCII)


@dataclass(frozen=True)
class Address:
    name: str
    """The URL without its secrets."""
    schema: str
    parameters: dict[str, str] = field(repr=False)
    """What libpq needs to connect."""

    @classmethod
    def of(cls, url: str) -> "Address":
        # libpq would take the rest of such a password for a host's name, and quote it in errors.
        if not (parts := _URL.fullmatch(url)):
            raise WrongCall("the store's URL has a stray @; in a password write @ as %40, / as %2F")
        pairs = [pair for pair in (parts[2] or "").split("&") if pair]
        jobs = [unquote(pair[4:]) for pair in pairs if pair.startswith("job=")]
        query = "&".join(pair for pair in pairs if not pair.startswith("job="))
        try:
            parameters = {k: str(v) for k, v in conninfo_to_dict(f"{parts[1]}?{query}").items()}
        except (psycopg.Error, UnicodeError):
            raise WrongCall(
                f"the store's URL is malformed or has an unknown parameter; write it like {_FORM}"
            ) from None
        if not re.fullmatch(r"[\d,]*", parameters.get("port", "")):
            raise WrongCall(f"the store's URL has a port that is no number; write it like {_FORM}")

        schema = jobs[-1] if jobs else _schema_in(parameters.get("options", ""))
        if not _JOB_NAME.fullmatch(schema):
            raise WrongCall(
                "a job's name has 1 to 63 letters, digits, dots, hyphens or underscores, "
                "and does not begin with pg_"
            )
        return cls(_name(parameters, schema), schema, parameters)


def _schema_in(options: str) -> str:
    path = _SEARCH_PATH.search(options)
    return (path[1] or path[2].lower()) if path else _DEFAULT_SCHEMA


def _name(parameters: dict[str, str], schema: str) -> str:
    user, host, port, database = (
        quote(parameters.get(name, ""), safe=",:") for name in ("user", "host", "port", "dbname")
    )
    host = f"[{host}]" if ":" in host else host
    job = "" if schema == _DEFAULT_SCHEMA else f"?job={schema}"
    return f"postgresql://{user and f'{user}@'}{host}{port and f':{port}'}/{database}{job}"
