"""Words as the rules compare them: without case, accents, noise or inflection."""

import re
import unicodedata

import Stemmer


def vocabulary(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def pattern(source: str) -> re.Pattern[str]:
    """Compile a case-blind pattern that may be wrapped and indented after any `|` or group."""
    return re.compile(re.sub(r"\n\s*", "", source), re.IGNORECASE)


MARKER = re.compile(r"\[[A-Z][A-Z_ ]{1,30}\]")
"""What redaction leaves in place of a secret."""

NEGATION = pattern(r"\b(?:not|no|never|cannot|neither|nor|without|dont|cant)\b|n['’]t\b")

_NOISE = re.compile(
    r"\[[a-z_ ]{1,30}\]|<unk>|(?<![\w'-])(?:[Uu]+[hm]+|[Ee]rm*|[Aa]h+|[Hh]m+)(?![\w'-]),?"
)
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_SENTENCE_END = re.compile(
    r"\.(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Mt|vs)\.)(?<!\bMrs\.)(?<!\b[ap]\.m\.)(?=\s|$)"
    r"|\.(?<=\b[ap]\.m\.)(?= [A-Z])|[?!;。？！\n]"
)

FUNCTION_WORDS = vocabulary("""
    a an the this that these those some any each every all both such another other
    i me my mine myself we us our ours you your yours he him his she her hers it its they them
    their theirs i'm i've i'll i'd we're we've we'll we'd you're you've you'll you'd it's it'll
    that's that'll that'd there's he's she's they're let's what's im ive
    am is are was were be been being do does did have has had having will would shall should can
    could may might must not don't doesn't didn't isn't aren't wasn't haven't hasn't won't can't
    cannot wouldn't couldn't dont cant
    and or but so if then than as because of in on at to for from by with about into up out
    there here what which who whom when where why how too also just very really quite much more
    still now again only even ever already actually one ones thing things something anything
    everything nothing else get got go going make let
""")
_SMALL_TALK = vocabulary("""
    yes yeah yep yup no nope nah ok okay alright right sure fine good great perfect wonderful
    lovely nice cool awesome excellent correct exactly indeed absolutely certainly definitely
    mm mhm hm huh oh well hi hello hey bye goodbye thanks thank cheers please sorry welcome
    sounds lot help si oui ja non nein gracias merci danke grazie hola adios vale
""")
_FOREIGN_WORDS = vocabulary("""
    el los las una un y es soy estoy tengo mi mis por para que en del con llamo vivo quiero
    prefiero je j'ai suis le les une et est mon mes pour avec pas ne des du moi j'habite
    ich bin habe mein meine und ist nicht der das ein eine mich mir bitte il sono ho mio mia che
    di non per eu sou tenho meu minha nao uma em ik ben heb mijn het een niet
""")


def blank_noise(text: str) -> str:
    """Replace fillers and a recogniser's tags by spaces, so that offsets stay as they were."""
    return _NOISE.sub(lambda noise: " " * len(noise[0]), text.replace("’", "'"))


def words(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", blank_noise(text).casefold())
    if not decomposed.isascii():
        decomposed = "".join(char for char in decomposed if not unicodedata.combining(char))
    return _WORD.findall(decomposed)


def squash(text: str) -> str:
    """Only the letters and digits, for finding a quote however it is punctuated."""
    return "".join(words(text)).replace("'", "")


def topics(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    meant = [
        word
        for word in words(MARKER.sub(" ", text))
        if word not in FUNCTION_WORDS and word not in _SMALL_TALK
    ]
    return frozenset(map(stem, meant))


def stem(word: str) -> str:
    # A stemmer cannot be shared between threads, and one without a cache costs nothing to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


def is_english(text: str) -> bool:
    said = words(text)
    foreign = sum(word in _FOREIGN_WORDS or not word.isascii() for word in said)
    return foreign <= sum(
        (word in FUNCTION_WORDS and len(word) > 2) or word == "i" for word in said
    )


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, with its closing mark."""
    ends = [end.end() for end in _SENTENCE_END.finditer(text)]
    spans = zip([0, *ends], [*ends, len(text)], strict=True)
    return [(start, end) for start, end in spans if _WORD.search(text, start, end)]


def sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]


def tidy(text: str) -> str:
    return " ".join(text.split()).replace(" ,", ",").strip(" ,.;:!?-–—")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
