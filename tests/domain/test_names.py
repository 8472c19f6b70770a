import pytest

from core.domain.names import parties_in, party_of


@pytest.mark.parametrize(
    ("written", "name", "country"),
    [
        ("NESTLE SA\u2002[CH]", "NESTLE SA", "CH"),
        ("TASKER BRUNO    GB", "TASKER BRUNO", "GB"),
        ("Toyota Motor (Europe) NV (Brussels, BE)", "Toyota Motor (Europe) NV", "BE"),
        ("Acme Corp. (Armonk, NY)", "Acme Corp.", "US"),
        ("Acme Corp. (Toronto, CA)", "Acme Corp.", ""),
        ("ACME CORP (US)", "ACME CORP", "US"),
        ("Siemens AG, 80333 München, DE", "Siemens AG", "DE"),
        ("Nike, Inc., Beaverton, Oreg., US", "Nike, Inc.", "US"),
        ("Wendelkamp, Jost, 00000 Musterau, DE", "Wendelkamp, Jost", "DE"),
        ("VOLVO AB, SE", "VOLVO AB", "SE"),
        ("Samsung Co.,Ltd.,Suwon,KR", "Samsung Co.,Ltd.", "KR"),
        ("(주)웅진씽크빅(경기도 파주시...)", "(주)웅진씽크빅", "KR"),
        ("퀄컴 인코포레이티드(미국 캘리포니아...)", "퀄컴 인코포레이티드", "US"),
        ("WATER SOLUTIONS INC (WATE-Non-standard)", "WATER SOLUTIONS INC", ""),
    ],
)
def test_an_address_gives_only_its_country(written, name, country):
    assert party_of(written) == (name, country)


@pytest.mark.parametrize(
    "name",
    [
        "Repsol, SA",
        "BASF, SE",
        "Bosch GmbH & Co., KG",
        "Caldera Engineering, LC",
        "WANG, LI",
        "KIM, IN",
        "Acme (Europe)",
    ],
)
def test_what_only_looks_like_an_address_stays(name):
    assert party_of(name) == (name, "")


@pytest.mark.parametrize(
    ("written", "people", "names"),
    [
        ("CORRELL; JOHN D.", False, ["JOHN D. CORRELL"]),
        ("GARCIA LOPEZ; JUAN;;ACME INC", False, ["JUAN GARCIA LOPEZ", "ACME INC"]),
        ("Ostrander; Felix; Tasker; Bruno", True, ["Felix Ostrander", "Bruno Tasker"]),
        ("SONY; TOSHIBA", False, ["SONY", "TOSHIBA"]),
        ("DU QINGQING; HAN WUEN", True, ["DU QINGQING", "HAN WUEN"]),
        ("蓝秋实;闻小舟", True, ["蓝秋实", "闻小舟"]),
        ("株式会社東芝,アップル，インコーポレイテッド", False, ["株式会社東芝", "アップル，インコーポレイテッド"]),
        ("NA", False, []),
    ],
)
def test_a_list_is_parted_between_names_only(written, people, names):
    assert [party.name for party in parties_in(written, people=people)] == names


def test_orbits_heading_of_a_list_is_no_name():
    assert [party.name for party in parties_in("(KR10-0417631)\nVALE, ADA\n(WO2012/008856)")] == ["VALE, ADA"]
