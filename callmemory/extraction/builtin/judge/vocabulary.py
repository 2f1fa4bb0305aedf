"""What the judge knows of English words. Each is reduced to a key that its synonyms share."""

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


WEAK = keys("""send get go take use user make give put keep receive come set thing way stuff kind
    type sort want like own best better good great fine happy usual new old current pound dollar
    euro format option method time say tell note remember know let choose pick able stay wear
    contact accept ask shift leave left buy rule apply precise forward due see""")
"""Two statements may differ in these and still agree."""

_KINDS_OF = {
    "car": keys("""ford toyota honda nissan bmw audi mercedes volkswagen vw tesla kia hyundai volvo
        mazda subaru chevy jeep peugeot renault fiat skoda vauxhall"""),
    "dog": keys("labrador retriever spaniel terrier poodle beagle collie bulldog greyhound pug"),
    "doctor": keys("dr"),
    "child": keys("son daughter baby"),
    "married": keys("wife husband spouse"),
    "vegetarian": keys("vegan"),
    "nut": keys("peanut cashew walnut almond hazelnut"),
    "daytime": keys("morning afternoon evening"),
    "weekend": keys("saturday sunday"),
}
BROADER = {kind: key_of(broad) for broad, kinds in _KINDS_OF.items() for kind in kinds}
