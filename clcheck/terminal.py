"""Keeps users' text from acting on a terminal."""


def printable(text: str) -> str:
    """One line of `text`, with control and formatting characters spelt out."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)
