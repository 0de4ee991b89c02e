"""The file of equivalence classes: `car, automobile` on each line."""

import logging
import re

from focused.errors import WrongCall
from focused.inputs.files import AnyPath, read_text

logger = logging.getLogger(__name__)

_COMMENT = re.compile(r"(?:^|\s)#.*")
_SEPARATOR = re.compile(r"[,;\t|、，]|=>?")


def read_synonyms(path: AnyPath) -> list[list[str]]:
    """Return the classes of words and phrases that a file lists."""
    classes = []
    alone = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        cells = _SEPARATOR.split(_COMMENT.sub("", line))
        phrases = [" ".join(cell.strip().strip("\"'“”").split()) for cell in cells]
        phrases = [phrase for phrase in phrases if any(map(str.isalnum, phrase))]
        if len(phrases) > 1:
            classes.append(phrases)
        elif phrases:
            alone.append(number)
    if not classes:
        raise WrongCall(f"{path} lists no synonyms: write lines such as 'car, automobile'")
    if alone:
        numbers = ", ".join(map(str, alone[:10])) + (", …" if alone[10:] else "")
        logger.warning("%s: passed over lines with no comma between synonyms: %s", path, numbers)
    return classes
