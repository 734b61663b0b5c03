"""Building the two XML formats."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element


def add(parent: Element, tag: str, /, **attributes: object) -> Element:
    """Attributes that are None are left out."""
    given = {key: str(value) for key, value in attributes.items() if value is not None}
    return ElementTree.SubElement(parent, tag, given)


def add_fields(parent: Element, /, **fields: object) -> Element:
    """Gives `parent` a child for each field, with the value as its text, and returns it."""
    for tag, value in fields.items():
        add(parent, tag).text = str(value).upper() if isinstance(value, bool) else str(value)
    return parent


def document_text(root: Element) -> str:
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE {root.tag}>\n{ElementTree.tostring(root, "unicode")}\n'
