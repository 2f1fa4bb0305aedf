"""What the judge knows of English words. Each is reduced to a key that its synonyms share."""

from callmemory.language.calendar import MONTHS, WEEKDAYS
from callmemory.language.lexicon import ENGLISH
from callmemory.language.patterns import vocabulary
from callmemory.language.relatives import RELATIVES
from callmemory.language.words import BASE_FORMS, stem

_SYNONYMS = """
like/love/enjoy/adore/fan/fond/keen want/prefer/preference/need/require/request/wish/rather
own/owner/possess buy/purchase pay/payment speak/speaker/talk/fluent fly/flight run/runner
teach/teacher live/reside/resident/based work/worker/job/employ/employer study/student
smoke/smoker/cigarette cycle/cyclist allergy/allergic intolerant/intolerance diabetes/diabetic
coeliac/celiac afraid/scared/fear/frightened/terrified favourite/favorite colour/color
grey/gray call/phone/ring/telephone/callback mobile/cell/cellphone/smartphone text/sms
post/mail/postal/letter/paper bill/invoice remind/reminder notification/notify/alert
marketing/promotional/advertising deliver/delivery/ship/shipment/parcel/package contact/reach
book/reserve/reservation member/membership/subscribe/subscription insure/insurance/insurer
provider/supplier/carrier plan/tariff help/assistance access/accessible interpreter/translator
doctor/gp/physician pharmacy/chemist child/kid mother/mum/mom father/dad person/people/guest
dog/puppy cat/kitten bike/bicycle motorbike/motorcycle car/vehicle flat/apartment garden/yard
lift/elevator holiday/vacation film/movie tv/television/telly fridge/refrigerator
food/dish/meal/cuisine football/soccer internet/broadband/wifi/connection university/uni/college
cheque/check postcode/zip neighbour/neighbor vegetarian/veggie large/big/larger/bigger
slow/slowly/slower loud/loudly/louder month/monthly week/weekly year/yearly/annual/annually
day/daily salary/income/wage handle/manage taxi/cab screen/display refund/money shoe/sneaker/trainer
"""
_FAMILIES = [family.split("/") for family in _SYNONYMS.split()]
_KEY_OF_STEM = {stem(word): stem(family[0]) for family in _FAMILIES for word in family}


def key_of(word: str) -> str:
    root = stem(BASE_FORMS.get(word.casefold(), word.casefold()))
    return _KEY_OF_STEM.get(root, root)


def keys(words: str) -> frozenset[str]:
    return frozenset(map(key_of, words.split()))


LINKS = vocabulary("""in at on for to from with by of about as into via through than and or but when
    if while during per named called near before after until since between because so , ; :""")
ARTICLES = vocabulary("a an the my our his her their your its this that these those some any")
EMPTY = (ENGLISH.words.stop - {"own", "down"}) | vocabulary("""us please really quite always usually
    normally generally mostly often still actually currently definitely absolutely every ever yes
    yeah ok okay oh well thanks recently finally already pretty much especially someone anyone
    anything something either even now anymore must may around away completely ideally lot""")
WEAK = keys("""send get go take use user make give put keep receive come set thing way stuff kind
    type sort want like own best better good great fine happy usual new old current pound dollar
    euro format option method time say tell note remember know let choose pick able stay wear
    contact accept ask shift leave left buy rule apply precise forward due see""")
"""Two statements may differ in these and still agree."""

_JOBS = """nurse teacher engineer developer lawyer chef driver plumber electrician
    builder mechanic designer consultant manager doctor farmer cleaner student carer"""
# Values that are alternatives to each other, then words that only name their class.
_CLASSES = {
    "weekday": (" ".join([*WEEKDAYS, "weekend", "weekday"]), "day"),
    "daypart": ("morning afternoon evening night lunchtime daytime", "slot day"),
    "month": (" ".join(MONTHS), "date"),
    "period": ("week fortnight fortnightly month quarterly year", "basis"),
    "channel": ("call email text post whatsapp app online chat fax", "message"),
    "colour": ("red blue green yellow black white grey orange purple pink brown", "colour"),
    "size": ("small medium large xs xl xxl", "size"),
    "tier": ("basic standard premium bronze silver gold platinum pro unlimited", "plan tier"),
    "seat": ("window aisle middle", "seat"),
    "payment": ("cash card debit paypal cheque transfer visa mastercard amex", "pay direct"),
    "diet": ("vegetarian vegan pescatarian", ""),
    "marital": ("single married engaged divorced widowed separated", ""),
    "hours": ("fulltime parttime", "work"),
    "spot": ("porch garage shed reception concierge doorman doorstep mailbox locker", "deliver"),
    "job": (_JOBS, "work"),
    "heat": ("mild spicy", ""),
    "milk": ("oat soy soya almond skimmed", ""),
}
CLASS_OF = {key: name for name, (members, _) in _CLASSES.items() for key in keys(members)}
CLASS_WORDS = {name: keys(words) for name, (_, words) in _CLASSES.items()}
EXCLUSIVE = vocabulary("diet marital hours tier")
"""Classes of which one value holds at a time, whatever the sentence."""

PEOPLE = keys(f"""{" ".join(RELATIVES)} baby lodger tenant eldest youngest dog cat rabbit hamster
    parrot horse pet""")
SINGLE_VALUED = keys("""name surname nickname age birthday address postcode email number mobile call
    landline extension code size height weight budget limit salary rent rate deadline date day
    status tier plan level title role work doctor dentist vet pharmacy accountant lawyer landlord
    manager boss bank provider insure school university gym branch airport office contact kin
    method language car locker goal record favourite usual main primary default best""")
"""A person has one of these at a time, and so of anything "favourite" or "main"."""
SEVERAL_AT_A_TIME = keys("like own play speak allergy intolerant want member book buy learn")
"""What is said with these adds to what is known, unless it is said to take its place."""
OCCASIONS = keys("""appointment book table flight trip visit meet order deliver ticket call lesson
    class session service installation repair collection engineer holiday away""")
"""Things that happen on a date, of which there may be several."""
CONTRACTS = keys("member account plan contract policy service cover machine facility")
"""These stand for what they follow: to end a gym membership is to end the gym."""
ENDS_ONLY = {
    **dict.fromkeys(("died", "passed away"), PEOPLE),
    **dict.fromkeys(("closed", "off", "cancelled", "canceled", "expired"), CONTRACTS | OCCASIONS),
    "moved out": keys("lodger tenant flatmate roommate housemate"),
}
"""What each of these verbs can end, as its subject."""

_KINDS_OF = {
    "car": keys("""ford toyota honda nissan bmw audi mercedes volkswagen vw tesla kia hyundai volvo
        mazda subaru chevy jeep peugeot renault fiat skoda vauxhall"""),
    "dog": keys("labrador retriever spaniel terrier poodle beagle collie bulldog greyhound pug"),
    "doctor": keys("dr"),
    "child": keys("son daughter baby"),
    "married": keys("wife husband spouse"),
    "vegetarian": keys("vegan"),
    "nut": keys("peanut cashew walnut almond hazelnut"),
    "weekend": keys("saturday sunday"),
}
BROADER = {kind: key_of(broad) for broad, kinds in _KINDS_OF.items() for kind in kinds}
