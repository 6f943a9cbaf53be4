"""What differs by language when text is cut and folded. The speller has a table of its own."""

import dataclasses
import functools
from dataclasses import dataclass

from ngramd.errors import InvalidInput


@dataclass(frozen=True, kw_only=True)
class Abbreviations:
    """Words, without their last full stop, after which that stop need not end a sentence."""

    leading: str = ""  # never end one
    before_numbers: str = ""  # end one unless a number follows
    trailing: str = ""  # like initials, end one only before an opener
    openers: str = ""  # words that have a capital only at the start of a sentence

    def __or__(self, other: "Abbreviations") -> "Abbreviations":
        return Abbreviations(**{k: f"{v} {getattr(other, k)}" for k, v in vars(self).items()})


_ENGLISH = Abbreviations(
    leading="mr mrs ms messrs dr prof rev hon pres gov sen capt col lt sgt maj mt vs cf viz "
    "e.g i.e",
    before_numbers="no nos p pp vol ch chap fig figs eq art sec op c ca tel approx est "
    "jan feb mar apr jun jul aug sep sept oct nov dec",
    trailing="etc inc ltd co corp bros jr sr st gen rep ave dept univ al approx ft lb oz v",
    openers="A After An And As At But For He Her His However I If In It Its On She So That The "
    "Their Then There These They This We What When You",
)
_SWEDISH = Abbreviations(
    leading="dr prof t.ex bl.a s.k d.v.s dvs p.g.a pga fr.o.m t.o.m jfr resp inkl exkl",
    before_numbers="nr s sid kap fig ca kl tel jan feb mar apr jun jul aug sep sept okt nov dec",
    trailing="etc st osv kr milj ev ang enl forts",
    openers="De Den Det Detta Du En Ett Han Hon I Jag Man Men När Om Sedan Vi",
)
_GERMAN = Abbreviations(
    leading="dr prof hr hrn fr frl st hl geb dipl ing vgl bzw ggf evtl sog inkl exkl zzgl bspw "
    "insb ca z u d h o i v z.b d.h u.a",
    before_numbers="nr s bd abs art kap abb tab tel str jan feb febr apr aug sep sept okt nov dez",
    trailing="usw etc jh jhd mio mrd str co ff gebr chr",
    openers="Aber Als Am Auch Auf Bei Da Dann Das Dem Den Der Die Dies Diese Dieser Doch Du Ein "
    "Eine Er Es Ich Im In Man Mit Nach Sie So Und Was Wenn Wie Wir",
)
_FRENCH = Abbreviations(
    leading="m mm mme mmes mlle dr pr mgr st ste cf av bd ex p.ex",
    before_numbers="no p pp vol chap art fig env tél janv févr avr juil sept oct nov déc",
    trailing="etc cie apr",
    openers="Ce Ces Cette Dans Elle Elles En Et Il Ils Je La Le Les Mais Nous On Un Une Vous",
)
_TURKISH = Abbreviations(
    leading="dr prof doç av sn yrd bkz örn hz alb gen",
    before_numbers="no s sf tel",
    trailing="vb vs vd cad sok mah ltd şti",
    openers="Ama Ancak Ben Bir Biz Bu O Sonra Ve",
)
_DOTTED_AND_DOTLESS_I = (("I\u0307", "i"), ("İ", "i"), ("I", "ı"))


@dataclass(frozen=True, kw_only=True)
class Language:
    code: str | None = None  # a BCP 47 tag, such as de-DE; None if no language was stated
    abbreviations: Abbreviations = _ENGLISH | _SWEDISH
    dotted_ordinals: bool = False  # as in "am 3. Mai"
    case_pairs: tuple[tuple[str, str], ...] = ()  # capitals whose small letter is not Unicode's


_LANGUAGES = {
    "az": Language(case_pairs=_DOTTED_AND_DOTLESS_I),
    "de": Language(abbreviations=_GERMAN, dotted_ordinals=True),
    "en": Language(abbreviations=_ENGLISH),
    "fr": Language(abbreviations=_FRENCH),
    "sv": Language(abbreviations=_SWEDISH),
    "tr": Language(abbreviations=_TURKISH, dotted_ordinals=True, case_pairs=_DOTTED_AND_DOTLESS_I),
}
UNSTATED = Language()


@functools.lru_cache(256)
def language_of(code: str | None) -> Language:
    """The rules for a standard tag. A language without a row gets those of an unstated one."""
    row = _LANGUAGES.get((code or "").partition("-")[0], UNSTATED)
    return dataclasses.replace(row, code=code)


def standard_code(code: str | None) -> str | None:
    """The usual spelling of a tag that a user gave: `de_de` and `deu-DE` are `de-DE`."""
    if code is None:
        return None
    import langcodes  # slow to import, and only training needs it

    if not isinstance(code, str) or not langcodes.tag_is_valid(code):
        raise InvalidInput(
            f"Unknown language {code!r:.40}: give its code, such as en, de-DE or tr.", "language"
        )
    return langcodes.standardize_tag(code)
