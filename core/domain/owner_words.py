"""The vocabulary of owners' names. It holds no company's name."""

import re
from functools import lru_cache
from typing import Literal

from babel import Locale


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Each entry is one word or form, in the spellings that databases and offices give it.
_ABBREVIATIONS = """
    univ university universities universitaet universitat universite universidad universita universiteit,
    inst institute institut institutes instituto, tech technology technologies technol techn,
    int international intl internat, nat national natl, gen general, res research, dev development,
    mfg manufacturing, lab labs laboratory laboratories, ind industry industries industrial, chem chemical chemicals,
    eng engineering, sci science sciences, found foundation, acad academy, ct center centre ctr cent, dept department,
    assn association, sys system systems syst, prod products, pharm pharma pharmaceutical pharmaceuticals,
    holding holdings hldg hldgs, ges gesellschaft, instr instrument instruments, aviat aviation, agric agricultural,
    koninkl koninklijke, hospital hosp, group grp, services svcs, brothers bros, equip equipment, defence defense
"""
_LEGAL_FORMS = """
    co|company|cie|컴퍼니|컴파니|캄파니|カンパニー, ltd|limited|리미티드|リミテッド, ltda,
    inc|incorporated|인코포레이티드|인코퍼레이티드|인크|インコーポレイテッド|インコーポレーテッド|インク,
    corp|corporation|코포레이션|코오포레이션|コーポレーション|コーポレイション,
    llc|limited liability company|엘엘씨|엘엘시|エルエルシー, lp|limited partnership, llp, plc|public limited company,
    pty, pte, pvt, ulc, publ, sdn, bhd, kft, zrt, sro, sp z oo|sp zoo, se, ev, kgaa, ohg,
    gmbh|mbh|gesellschaft mit beschrankter haftung|gesellschaft mit beschraenkter haftung
    |게엠베하|ゲーエムベーハー,
    ag|aktiengesellschaft|아게|악티엔게젤샤프트|アクチエンゲゼルシャフト, kg|kommanditgesellschaft,
    sa|societe anonyme, sas, sarl|sa rl, sa de cv, spa, srl, sl, bv, nv,
    ab|aktiebolag|aktiebolaget, oy, oyj, as, asa, aps,
    kk|kabushiki kaisha|kabushikikaisha|kabushiki gaisha|kabushikigaisha, ooo|ооо, oao|оао, zao|зао, pao|пао,
    jsc|joint stock company|ао
"""

SMALL_WORDS = _words("the of and for und et 앤드 アンド")
SHORT = {word: entry.split()[0] for entry in _ABBREVIATIONS.split(",") for word in entry.split()}
LEGAL_FORMS = {
    tuple(SHORT.get(word, word) for word in spelling.split()): entry.split("|")[0].strip()
    for entry in _LEGAL_FORMS.split(",")
    for spelling in entry.split("|")
}
# The forms among which a company changes without moving. Japan's are mostly put into English.
HOME_FORMS = [
    _words(forms)
    for forms in (
        *("co inc corp llc lp llp ltd plc pty pte pvt ulc kk", "gmbh ag kg kgaa ohg se ev co", "sa sas sarl se"),
        *("sa spa srl sl ltda", "bv nv se", "oy oyj ab", "as asa aps", "ooo oao zao pao jsc llc"),
    )
]
LEADING_FORMS = _words("kk ooo oao zao pao jsc")
# The forms that are no word or name in any position. DOCDB puts them in the middle: `VOGT GMBH OTTO`.
PLAIN_FORMS = _words("ltd inc corp llc gmbh ag kg plc bv nv kk")
# The ordinary words whose misspellings can be told from other names.
COMMON_WORDS = frozenset(re.findall(r"[a-z]+", _ABBREVIATIONS + _LEGAL_FORMS))

PUBLIC_BODY_WORDS = _words("""
    univ inst acad college school hospital polytechnic hochschule ecole politecnico ministry ministere ministerium
    government govt dept agency council commission commissariat administration authority bureau secretary navy army
    city county municipal prefecture uchrezhdenie университет институт regents trustees
    republic represented administrator
""")
# Who holds a university's patents for it.
GOVERNING_WORDS = _words("regents trustees board president fellows governors curators chancellor masters scholars")
# Words that a company adds to its name, or drops from it, while it stays the same company.
FILLER_WORDS = _words("int mfg ind group holding worldwide kogyo stiftung koninkl")
# What a company does. No person is called so.
TRADE_WORDS = (frozenset(SHORT.values()) - {"gen", "nat", "eng"} | FILLER_WORDS) | _words("""
    aero aerospace aircraft airborne appliances associates auto automotive bank battery bio biotech business cable
    capital chemie chimie computer consulting consumer control controls data design device devices digital display
    drilling electric electrical electronic energy engine engines enterprise enterprises environmental film filter
    finance food foods gas glass global health healthcare heavy helicopter helicopters imaging innovation insurance
    intellectual intelligent investment ip licensing lighting machine machinery machines management marine material
    materials media medical metal metals mining missiles mobile mobility motor motors network networks nuclear oil
    operating optical packaging paper partners patent patents petroleum polymer power precision property radio rubber
    safety scientific security semiconductor semiconductors sensor sensors service software solar space sports steel
    telecom textile tool tools trading trust vehicle ventures vision water werk werke wireless works
    denki denko jidosha jukogyo kagaku seiki seisakusho
""")
# Words that begin the names of unrelated companies.
EVERYDAY_WORDS = _words("""
    gen nat eng active advanced air all alliance allied alpha apex applied atlantic atlas aurora bay best beta big black
    blue bright case central century clean clear cloud commonwealth compagnie continental core creative crown custom
    deep delta deutsche diamond direct dynamic eagle east eastern eco element empire engineered europ european
    federal first flight free fresh frontier fuji future gold golden good grand great green high home ideal image
    imperial independent innovative integrated interactive la laser le liberty life light magic max mega micro modern
    nano natural new next no north northern nova ocean omega one open orion pacific peak personal phoenix physical
    pioneer plant point premier prime pro pure quantum rapid real red river royal sea secure sigma silicon silver sky
    smart soc societe solid south southern southwest spectrum st standard star state summit sun super superior swift
    synergy titan top total tri true ultra union united universal van vector virtual von west western white wind world
    american australian british canadian chinese french german indian japanese korean nihon nippon sino swiss
    asahi chubu chuo dai daiichi daiwa kansai kyowa meiji nissin nitto sanko sanwa shin showa taiyo toa toho tokai toyo
    brown chang johnson jones lee miller scott smith taylor williams wilson meyer mueller muller schmidt
""")
# A founder's first name, which subsidiaries often leave out.
GIVEN_NAMES = _words("""
    adam albert alfred andreas anton august carl charles david dr eli emil ernst ferdinand franz friedrich fritz georg
    george hans heinrich henry hermann hugo james johann john josef joseph karl ludwig otto paul peter richard robert
    rudolf thomas walt walter werner wilhelm william
""")
_COUNTRIES = {name.casefold() for name in Locale("en").territories.values() if name.isalpha()}
PLACES = frozenset(_COUNTRIES - {"chad", "jordan", "georgia", "world"}) | _words("""
    america usa us uk korea deutschland italia espana nederland schweiz sverige hong kong
    alabama arizona california carolina colorado florida illinois massachusetts michigan minnesota ohio oregon texas
    washington boston chicago houston york cambridge oxford london paris berlin hamburg tokyo osaka kyoto kobe seoul
    nagoya yokohama busan taipei
    anhui fujian gansu guangdong guangxi guizhou hainan hebei heilongjiang henan hubei hunan jiangsu jiangxi jilin
    liaoning ningxia qinghai shaanxi shandong shanxi sichuan xinjiang yunnan zhejiang beijing chongqing shanghai tianjin
    baoding changchun changsha changzhou chengdu dalian dongguan foshan fuzhou guangzhou guiyang hangzhou harbin hefei
    huizhou huzhou jiaxing jinan kunming kunshan lanzhou luoyang nanchang nanjing nanning nantong ningbo ningde qingdao
    quanzhou shaoxing shenyang shenzhen shijiazhuang suzhou taiyuan taizhou weifang wenzhou wuhan wuhu wuxi xiamen xian
    xuzhou yancheng yangzhou yantai zhengzhou zhenjiang zhongshan zhuhai zhuzhou
""")
ORDINARY_WORDS = TRADE_WORDS | EVERYDAY_WORDS | PLACES | PUBLIC_BODY_WORDS | SMALL_WORDS

_TRADE_ENDING = re.compile(r"\w{3}(?:ics|tions?|technik|systeme)$")
_ONSET = r"(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])"
_RIME = r"(?:[iu]?a(?:ng|[ino])?|u?e(?:ng|[in])?|i?o(?:ng|u)|u?o|i(?:ng|[enu])?|u[in]?)"
_PINYIN = {most: re.compile(f"(?:{_ONSET}{_RIME}){{1,{most}}}") for most in (1, 3)}


@lru_cache(maxsize=100_000)
def is_trade_word(word: str) -> bool:
    """Whether a word says what a company does."""
    return word in TRADE_WORDS or bool(_TRADE_ENDING.search(word))


def is_ordinary(word: str) -> bool:
    """Whether unrelated owners may share a word."""
    return len(word) < 2 or word.isdigit() or word in ORDINARY_WORDS or is_trade_word(word)


def is_pinyin(word: str, syllables: Literal[1, 3] = 3) -> bool:
    """Whether a word reads as romanised Chinese, where one letter makes another name: Hangzhou, Cangzhou."""
    return bool(_PINYIN[syllables].fullmatch(word))
