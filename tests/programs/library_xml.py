import io
import xml.etree.ElementTree as ET
import xml.sax
from xml.dom import minidom
from xml.parsers import expat

DOCUMENT = """<?xml version="1.0" encoding="cp1252"?>
<!DOCTYPE shop [<!ELEMENT shop (item|note)*><!ATTLIST item unit CDATA "kg">
<!ENTITY euro "€"><!ENTITY cheap "1 &euro;">]>
<shop xmlns:x="urn:x"><!-- stock --><item x:id="1">&cheap;<![CDATA[<raw>]]></item><?sort up?></shop>
""".encode("cp1252")

print(ET.tostring(ET.fromstring(DOCUMENT), encoding="unicode"))
print(minidom.parseString(DOCUMENT).toprettyxml())
print(len(ET.fromstring("<a>" + "<b c='d'>é</b>" * 20000 + "</a>")))


class Printer(xml.sax.ContentHandler):
    def startElement(self, name, attributes):
        print(name, dict(attributes))


xml.sax.parse(io.BytesIO(DOCUMENT), Printer())

parser = expat.ParserCreate()
parser.buffer_text = True
for name in "ElementDecl", "AttlistDecl", "EntityDecl", "XmlDecl", "CharacterData", "Comment":
    setattr(parser, name + "Handler", lambda *event, name=name: print(name, event))
parser.ParseFile(io.BytesIO(DOCUMENT))

outer = expat.ParserCreate()
outer.StartElementHandler = lambda name, attributes: print(name)
outer.ExternalEntityRefHandler = lambda context, *ids: (
    outer.ExternalEntityParserCreate(context).Parse("<included/>", True)
)
outer.Parse('<!DOCTYPE a [<!ENTITY part SYSTEM "part">]><a>&part;</a>', True)

failing = expat.ParserCreate()
failing.EndElementHandler = lambda name: 1 / 0
try:
    failing.Parse("<a><b/><c/></a>")
except ZeroDivisionError as error:
    print(error)
try:
    ET.fromstring("<a>\n<b></a>")
except ET.ParseError as error:
    print(error, error.position, expat.errors.messages[error.code])
