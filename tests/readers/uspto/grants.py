"""Invented grants in the three weekly formats."""

import io
import zipfile

APS_HEADER = "HHHHHT APS1 ISSUE - 760210\n"
APS = """\
PATN
WKU  03999991&
APN  5184541
APT  1
APD  19741029
TTL  Kettle with a whistle that
      changes pitch
ISD  19760210
INVT
NAM  Brühl; Ada E.
CNT  DT
ASSG
NAM  Teapot Works Ltd.
CNT  GB2
ASSG
NAM  Spout Inc.
STA  IA
PRIR
CNT  DT
APD  19731101
CLAS
ICL  A47J 2721
ICL  G10K  500
UREF
PNO  D239437
ISD  19510200
NAM  Dayton et al.
FREF
PNO  1234567
ISD  19600100
CNT  FRX
ABST
PAL  A kettle boils H.sub.2 O at 100.degree. C. behind a 5 .mu.m
      mesh.
BSUM
PAC  BACKGROUND
PAR  Kettles are known.
DETD
PAR  It is lined with ##STR1##
CLMS
STM  I claim:
NUM  1.
PAR  1. A kettle.
NUM  2.
PAR  2. The kettle of claim 1, in tin.
"""

ST32 = """\
<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE PATDOC SYSTEM "ST32-US-Grant-025xml.dtd" [
<!ENTITY US06399991-D00000.TIF SYSTEM "US06399991-D00000.TIF" NDATA TIF>
]>
<PATDOC DTD="2.5">
<SDOBI>
<B100><B110><DNUM><PDAT>06399991</PDAT></DNUM></B110><B130><PDAT>B1</PDAT></B130>
<B140><DATE><PDAT>20020101</PDAT></DATE></B140></B100>
<B200><B220><DATE><PDAT>19991005</PDAT></DATE></B220></B200>
<B300><B320><DATE><PDAT>19981006</PDAT></DATE></B320></B300>
<B500><B510><B511><PDAT>G06F 1516</PDAT></B511><B512><PDAT>B32B  302</PDAT></B512><B516><PDAT>7</PDAT></B516></B510>
<B540><STEXT><PDAT>Clock for &agr;-particles</PDAT></STEXT></B540>
<B560><B561><PCIT><DOC><DNUM><PDAT>96/25012</PDAT></DNUM><CTRY><PDAT>WO</PDAT></CTRY></DOC>
<PARTY-US><NAM><SNM><STEXT><PDAT>Cited</PDAT></STEXT></SNM></NAM></PARTY-US></PCIT><CITED-BY-OTHER/></B561></B560></B500>
<B700><B720><B721><PARTY-US><NAM><FNM><PDAT>Siv</PDAT></FNM><SNM><STEXT><PDAT>&Aring;s</PDAT></STEXT></SNM></NAM>
</PARTY-US></B721></B720>
<B730><B731><PARTY-US><NAM><ONM><STEXT><PDAT>Tick &amp; Tock AB</PDAT></STEXT></ONM></NAM>
<ADR><CTRY><PDAT>SE</PDAT></CTRY></ADR></PARTY-US></B731></B730></B700>
</SDOBI>
<SDOAB><BTEXT><PARA><PTEXT><PDAT>A &ldquo;slow&rdquo; clock of 5 &OHgr; &lt; R in CO</PDAT>\
<HIL><SB><PDAT>2</PDAT></SB></HIL>\
<PDAT> &madeup;.</PDAT></PTEXT></PARA></BTEXT></SDOAB>
<SDODE><BRFSUM><BTEXT><H><STEXT><PDAT>FIELD</PDAT></STEXT></H><PARA><PTEXT><PDAT>Clocks.</PDAT></PTEXT></PARA></BTEXT>
</BRFSUM></SDODE>
<SDOCL><CL><CLM><PARA><PTEXT><PDAT>1. A clock with:</PDAT></PTEXT></PARA><CLMSTEP><PTEXT><PDAT>a dial</PDAT></PTEXT>
</CLMSTEP></CLM></CL></SDOCL>
</PATDOC>
"""


def ice(number="09999991", kind="B2", title="Lithium-ion cell", front="", claim="1. A cell.", doctype="[ ]"):
    return f"""\
<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE us-patent-grant SYSTEM "us-patent-grant-v45-2014-04-03.dtd" {doctype}>
<us-patent-grant lang="EN">
<us-bibliographic-data-grant>
<publication-reference><document-id><country>US</country><doc-number>{number}</doc-number><kind>{kind}</kind>
<date>20180619</date></document-id></publication-reference>
<application-reference><document-id><doc-number>14000001</doc-number><date>20150302</date></document-id>
</application-reference>
<invention-title>{title}</invention-title>
{front}
</us-bibliographic-data-grant>
<abstract><p>A cell with LiFePO<sub>4</sub>.</p></abstract>
<description><?BRFSUM end="lead"?><heading>FIELD</heading>
<p>Cells.<ul><li>Round</li><li>Flat</li></ul></p></description>
<claims><claim num="00001"><claim-text>{claim}</claim-text></claim></claims>
</us-patent-grant>
"""


def classification(scheme, code="H 01 M 10 052"):
    parts = zip(("section", "class", "subclass", "main-group", "subgroup"), code.split(), strict=True)
    entry = "".join(f"<{tag}>{value}</{tag}>" for tag, value in parts)
    entry = f"<classification-{scheme}>{entry}</classification-{scheme}>"
    entry = f"<main-cpc>{entry}</main-cpc>" if scheme == "cpc" else entry
    return f"<classifications-{scheme}>{entry}</classifications-{scheme}>"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
