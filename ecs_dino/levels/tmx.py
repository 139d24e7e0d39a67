"""Turns Tiled's XML into the tree that its JSON format has, so that one reader serves both."""

from typing import Any, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ecs_dino.levels.fields import typed
from ecs_dino.levels.problems import MAX_DEPTH, LevelError, inside

_Tree = dict[str, Any]
_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
_IMAGE_KEYS = {
    "source": "image",
    "width": "imagewidth",
    "height": "imageheight",
    "trans": "transparentcolor",
}


def parse_xml(text: str) -> tuple[str, _Tree]:
    """The root's tag and its content. Numbers are left as text."""
    builder, depth = TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_DEPTH:
            raise LevelError(f"the XML's nesting is past the limit of {MAX_DEPTH}.")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    # With no handler for external entities, expat never fetches a DOCTYPE's file.
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = _refuse_entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise LevelError(
            f"the XML is cut short or damaged at line {error.lineno}, column {error.offset + 1} "
            f"({expat.ErrorString(error.code)}); save it again from Tiled."
        ) from None
    root = builder.close()
    return root.tag, _convert(root)


def _refuse_entity(name: str, *details: object) -> NoReturn:
    raise LevelError(f"the XML entity {name!r} is not expanded; write its text in its place.")


def _convert(element: Element) -> _Tree:
    tree: _Tree = dict(element.attrib)
    for child in element:
        match child.tag, element.tag:
            case tag, "map" | "group" if tag in _LAYER_TYPES:
                tree.setdefault("layers", []).append(_convert(child) | {"type": _LAYER_TYPES[tag]})
            case ("tileset", "map") | ("tile", "tileset") | ("object", "objectgroup"):
                tree.setdefault(child.tag + "s", []).append(_convert(child))
            case "tileset" | "object" | "objectgroup" | "tileoffset", _:
                tree[child.tag] = _convert(child)
            case "properties", _:
                tree["properties"] = [_property(entry) for entry in child.findall("property")]
            case "image", _:
                tree |= {key: child.get(name) for name, key in _IMAGE_KEYS.items()}
                tree["imagedata"] = child.findtext("data")
            case "data", _:
                tree |= _data(child)
            case "animation", _:
                tree["animation"] = [frame.attrib for frame in child.findall("frame")]
            case "ellipse" | "point" | "capsule", _:
                tree[child.tag] = True
            case "polygon" | "polyline", _:
                pairs = [pair.partition(",") for pair in child.get("points", "").split()]
                tree[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
            case "text", _:
                tree["text"] = child.attrib | {"text": child.text or ""}
    return tree


def _data(element: Element) -> _Tree:
    def cells(holder: Element) -> object:
        if element.get("encoding"):
            return holder.text or ""
        return ",".join(tile.get("gid", "0") for tile in holder.findall("tile"))

    tree: _Tree = {key: element.get(key) for key in ("encoding", "compression")}
    if chunks := element.findall("chunk"):
        return tree | {"chunks": [chunk.attrib | {"data": cells(chunk)} for chunk in chunks]}
    return tree | {"data": cells(element)}


def _property(element: Element) -> _Tree:
    kind, name = element.get("type", "string"), element.get("name", "")
    value: object
    if kind == "class":
        members = map(_property, element.findall("properties/property"))
        value = {member["name"]: member["value"] for member in members}
    elif kind == "list":
        value = [_property(item) for item in element.findall("item")]
    else:
        with inside(f"property {name!r}"):
            value = typed(kind, element.get("value", element.text or ""))
    return {"name": name, "type": kind, "value": value}
