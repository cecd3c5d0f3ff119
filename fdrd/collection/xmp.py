"""XMP sidecars with face regions, as the Metadata Working Group defines them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape

from PIL import Image

from fdrd.alignment.faces import Box
from fdrd.decoding.appearance import orientation_of

MARK = 'x:xmptk="fdrd"'  # a program that rewrites the file puts its own name there
_PACKET = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" {MARK}>
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about=""
    xmlns:mwg-rs="http://www.metadataworkinggroup.com/schemas/regions/"
    xmlns:stArea="http://ns.adobe.com/xmp/sType/Area#"
    xmlns:stDim="http://ns.adobe.com/xap/1.0/sType/Dimensions#"
    xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/">
   <Iptc4xmpExt:PersonInImage><rdf:Bag>{{people}}</rdf:Bag></Iptc4xmpExt:PersonInImage>
   <mwg-rs:Regions rdf:parseType="Resource">
    <mwg-rs:AppliedToDimensions stDim:w="{{width}}" stDim:h="{{height}}" stDim:unit="pixel"/>
    <mwg-rs:RegionList><rdf:Bag>{{regions}}
    </rdf:Bag></mwg-rs:RegionList>
   </mwg-rs:Regions>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>
"""
_REGION = """
     <rdf:li rdf:parseType="Resource">
      <mwg-rs:Type>Face</mwg-rs:Type>
      <mwg-rs:Name>{}</mwg-rs:Name>
      <mwg-rs:Area stArea:x="{:.6f}" stArea:y="{:.6f}" stArea:w="{:.6f}" stArea:h="{:.6f}"
        stArea:unit="normalized"/>
     </rdf:li>"""


def sidecar(
    original: Path, size: tuple[int, int], regions: Sequence[tuple[str, Box]], names: list[str]
) -> bytes:
    """`size` and the boxes are as a viewer shows the picture. Regions are on its stored pixels."""
    orientation = _orientation(original)
    width, height = size[::-1] if orientation >= 5 else size
    return _PACKET.format(
        people="".join(f"<rdf:li>{_text(name)}</rdf:li>" for name in dict.fromkeys(names)),
        regions="".join(_REGION.format(_text(name), *_area(box, size, orientation)) for name, box in regions),
        width=width,
        height=height,
    ).encode()


def is_ours(file: Path) -> bool:
    with file.open("rb") as opened:
        return MARK.encode() in opened.read(200)


def _area(box: Box, size: tuple[int, int], orientation: int) -> Box:
    """Centre, width and height, as shares. It undoes `upright`, which transposes and then flips."""
    (left, top, right, bottom), (width, height) = box, size
    x, y = (left + right) / 2 / width, (top + bottom) / 2 / height
    across, down = (right - left) / width, (bottom - top) / height
    x = 1 - x if orientation in (2, 3, 6, 7) else x
    y = 1 - y if orientation in (3, 4, 7, 8) else y
    return (y, x, down, across) if orientation >= 5 else (x, y, across, down)


def _orientation(file: Path) -> int:
    with suppress(Exception), file.open("rb") as opened:  # a PDF has none
        if (orientation := orientation_of(Image.open(opened))) in range(1, 9):
            return orientation
    return 1


def _text(name: str) -> str:
    """Less the characters that XML cannot hold."""
    return escape(re.sub("[\x00-\x1f\ufffe\uffff]", "", name))
