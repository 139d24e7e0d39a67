"""Writes small LDtk projects, with the fields that the editor's schema gives for readers."""

import json

from tiled_maps import write_sheet

VALUES = {1: "Wall", 2: "ladder", 3: "water", 4: "Lava", 5: None}


def layer(name, kind, shape, cell=32, **fields):
    tileset = 7 if fields.get("gridTiles") or fields.get("autoLayerTiles") else None
    usual = {"__identifier": name, "__type": kind, "__cHei": shape[0], "__cWid": shape[1]}
    return usual | {"__gridSize": cell, "layerDefUid": 1, "__tilesetDefUid": tileset} | fields


def int_grid(rows, name="Rules", **fields):
    values = [value for row in rows for value in row]
    return layer(name, "IntGrid", (len(rows), len(rows[0])), intGridCsv=values, **fields)


def tile(x, y, number, flips=0, rule=0, **more):
    return {"px": [x, y], "src": [32 * number, 0], "f": flips, "t": number, "d": [rule, 0]} | more


def entity(name, x, y, iid=None, /, *, size=(16, 16), pivot=(0, 0), picture=None, **values):
    """Each value is a field: text, or its type and its value."""
    typed = {k: v if isinstance(v, tuple) else ("String", v) for k, v in values.items()}
    return {
        "__identifier": name,
        "iid": iid or f"{name} {x} {y}",
        "px": [x, y],
        "__pivot": pivot,
        "width": size[0],
        "height": size[1],
        "defUid": 2,
        "__tile": picture and dict(zip("xywh", picture, strict=True), tilesetUid=7),
        "fieldInstances": [
            {"__identifier": k, "__type": t, "__value": v} for k, (t, v) in typed.items()
        ],
    }


def entities(*listed, name="Things"):
    return layer(name, "Entities", (1, 1), entityInstances=list(listed))


def level(name, *layers, at=(0, 0), size=(320, 320), **fields):
    """The layers are from front to back, as in the file."""
    place = {"worldX": at[0], "worldY": at[1], "pxWid": size[0], "pxHei": size[1]}
    return {"identifier": name, "iid": f"{name} iid", "layerInstances": layers} | place | fields


def project(*levels, entity_definition=(), tileset=(), **fields):
    values = [{"value": n, "identifier": name, "color": "#102030"} for n, name in VALUES.items()]
    definitions = {
        "layers": [{"uid": 1, "intGridValues": values}],
        "entities": [{"uid": 2, "tileRenderMode": "Stretch", **dict(entity_definition)}],
        "tilesets": [{"uid": 7, "relPath": "sheet.png", "tileGridSize": 32, **dict(tileset)}],
    }
    return {
        "jsonVersion": "1.5.3",
        "worldLayout": "Free",
        "defs": definitions,
        "levels": levels,
    } | fields


def write_project(folder, *levels, **fields):
    write_sheet(folder / "sheet.png")
    (path := folder / "world.ldtk").write_text(json.dumps(project(*levels, **fields)))
    return path
