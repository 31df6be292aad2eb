"""Remove the personal details that a pattern can find. Names and street addresses stay."""

import re

# Each pattern starts only where a run of its characters starts, which keeps the search linear.
_ADDRESSES = re.compile(
    r"""
      (?<![\w.+-]) [\w.+-]++ @ [\w-]++ (?:\.[\w-]++)+                                # e-mail
    | (?:\b(?:https?|ftp):// | \bwww\.) [^\s<>"]* [^\s<>".,;:!?)\]']                 # URL
    | (?<![\w.-]) (?:[\w-]++\.){1,8} (?:com|org|net|edu|gov|info|se|uk|ca|io|ly)\b   # bare host
      (?:/(?:[^\s<>"]*[^\s<>".,;:!?)\]'])?)?
    | (?<![\w.]) (?:\d{1,3}\.){3} \d{1,3} (?!\w|\.\d)                                # IPv4
    | (?<![\w:]) (?:[0-9a-fA-F]{1,4}:){7} [0-9a-fA-F]{1,4} (?![\w:])                 # IPv6
    | (?<![\w:]) (?=[a-fA-F:]{0,30}\d)                                              # shortened
      (?:[0-9a-fA-F]{1,4}:){1,6} (?::[0-9a-fA-F]{1,4}){1,6} (?![\w:])
    | (?<![\w@]) @\w++ | (?<![\w/]) /?u/[\w-]{3,}+                                   # handle
    """,
    re.VERBOSE,
)
_PHONE = re.compile(
    r"""(?<![\w$.,])(?:
        \+\d{1,3} (?:[ .-]?\(?\d{1,4}\)?){2,5}                          # international
      | (?:1[ .-])? (?:\(\d{3}\)[ ]?|\d{3}[ .-]?) \d{3} [ .-]? \d{4}    # North American
      | [2-9]\d{2}-(?!\d000)\d{4}                                       # local, but not a range
      | 0\d{1,4} [ -] \d{2,4} (?:[ -]?\d{2,4}){1,2}                     # with a trunk prefix
    )(?!\w|[.,]\d)""",
    re.VERBOSE,
)
_PHONE_DIGITS = 7
_DATE = re.compile(r"\d\d-\d\d-(?:19|20)\d\d")
_GAPS = re.compile(r"[^\S\n]+")


def scrub(text: str) -> str:
    """
    >>> scrub("Mail a@example.org, call 555-123-4567 or ask @bo. It cost 1,000,000 in 1990-1995.")
    'Mail , call or ask . It cost 1,000,000 in 1990-1995.'
    """

    def without_phone(found: re.Match[str]) -> str:
        is_phone = sum(map(str.isdigit, found[0])) >= _PHONE_DIGITS and not _DATE.match(found[0])
        return " " if is_phone else found[0]

    scrubbed = _PHONE.sub(without_phone, _ADDRESSES.sub(" ", text))
    return text if scrubbed == text else _GAPS.sub(" ", scrubbed).strip()
