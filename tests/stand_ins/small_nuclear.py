"""A small, invented stand-in for the real sample's files."""

import hashlib

from core.readers.samples import nuclear

# Twenty patents for each of two leaves, and one whose code belongs to no leaf.
TOPICS = [("G21C3/07", "zirconium cladding tube", 20), ("G21B1/05", "tokamak plasma coil", 20), ("G21D9/00", "heat", 1)]


def serve_small_sample(site, monkeypatch):
    lines = ["pgpub_id,cpc_group,filing_date,published_date,wipo_kind,application_title,application_abstract"]
    for code, words, count in TOPICS:
        for _ in range(count):
            serial = len(lines)
            text = f"A {words} of design {serial},The {words} is made in {serial} steps and lasts."
            lines.append(f"{20140000000 + serial},{code},2013-01-01,2014-02-13,A1,{text}")
    content = "\n".join(lines).encode()
    site.serve("/G21B.csv", content)
    monkeypatch.setattr(nuclear, "SHA256", {"G21B.csv": hashlib.sha256(content).hexdigest()})
