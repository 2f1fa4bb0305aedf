"""Classes of values that are alternatives to each other."""

from callmemory.extraction.builtin.judge.stems import keys
from callmemory.language import calendar
from callmemory.language.patterns import vocabulary

MONTHS = tuple(month.lower() for month in calendar.MONTHS)

# Each class: its members, then the words that only name the class ("window" says "window seat").
_CLASSES = {
    "weekday": (" ".join([*calendar.WEEKDAYS, "weekend", "weekday"]), "day"),
    "daypart": ("morning afternoon evening night lunchtime daytime overnight", "slot day shift"),
    "month": (" ".join(MONTHS), "date"),
    "season": ("spring summer autumn winter", "season"),
    "period": ("day week fortnight fortnightly month quarter year", "basis frequency"),
    "channel": (
        "call email text post whatsapp app online chat fax electronic digital portal",
        "contact message channel talk speak touch write",
    ),
    "colour": (
        "red blue green yellow black white grey silver orange purple pink brown beige navy teal",
        "colour paint",
    ),
    "size": ("small medium large xs xl xxl standard regular normal compact", "size"),
    "tier": (
        "basic premium bronze silver-tier gold platinum diamond pro plus unlimited essential "
        "enterprise lite",
        "plan tier status member deliver",
    ),
    "seat": ("window aisle middle", "seat flight plane"),
    "cabin": ("economy business-class first-class premium-economy", "class cabin flight travel"),
    "bed": ("king queen double twin-bed", "bed size"),
    "payment": (
        "cash card credit debit direct-debit paypal cheque transfer visa mastercard amex "
        "standing-order apple-pay google-pay venmo",
        "pay bank",
    ),
    "diet": ("vegetarian vegan pescatarian omnivore flexitarian carnivore", "food eat"),
    "marital": ("single married engaged divorced widowed widow widower separated", "status"),
    "dwelling": ("flat house bungalow cottage studio townhouse", "home"),
    "tenure": ("renter homeowner", "home house flat rent"),
    "hours": ("full-time part-time", "hour work"),
    "workplace": ("remotely hybrid on-site in-office", ""),
    "language": (
        "english spanish french german italian portuguese polish dutch russian arabic mandarin "
        "cantonese chinese japanese korean hindi urdu punjabi bengali turkish greek welsh "
        "vietnamese romanian swedish ukrainian thai tagalog",
        "language talk contact write",
    ),
    "spot": (
        "porch garage shed reception concierge doorstep mailbox letterbox locker gate door lobby",
        "leave",
    ),
    "side": ("front rear side", ""),
    "height": ("high low ground top", ""),
    "gearbox": ("automatic manual", "transmission"),
    "fuel": ("petrol diesel electric gas oil", "fuel"),
    "rate": ("fixed variable tracker", "rate"),
    "milk": ("oat soy soya almond skimmed skim whole coconut", ""),
    "heat": ("mild spicy hot cold iced warm", ""),
    "cooking": ("rare medium-rare well-done", "cook"),
    "setting": ("indoor outdoor inside outside", "seat table"),
    "water": ("sparkling fizzy non-sparkling", ""),
    "gender": ("male female", ""),
    "hand": ("left-handed right-handed", ""),
    "speed": ("express next-day same-day", ""),
    "skill": ("beginner intermediate advanced expert", ""),
    "units": ("metric imperial celsius fahrenheit", "unit"),
    "system": ("iphone android", "call mobile"),
    "occupation": (
        "nurse teacher engineer developer programmer accountant lawyer solicitor chef cook driver "
        "plumber electrician carpenter builder mechanic designer architect analyst consultant "
        "manager director pharmacist dentist doctor surgeon paramedic firefighter pilot farmer "
        "journalist writer librarian receptionist cashier waiter waitress barista bartender "
        "professor lecturer scientist therapist midwife cleaner photographer artist officer "
        "assistant administrator salesman realtor vet hairdresser freelancer",
        "work",
    ),
}

CLASS_OF = {key: name for name, (members, _) in reversed(_CLASSES.items()) for key in keys(members)}
CLASS_WORDS = {name: keys(words) for name, (_, words) in _CLASSES.items()}
HYPHENATED = frozenset(
    word for members, _ in _CLASSES.values() for word in members.split() if "-" in word
)

CALENDAR = vocabulary("weekday daypart month ordinal year clock season")
EXCLUSIVE = vocabulary(
    "diet marital dwelling tenure hours workplace tier hand skill rate occupation"
)
"""Classes of which one value holds at a time, whatever the sentence."""

COUNTRIES = keys(
    "uk britain england scotland wales ireland usa us america canada mexico brazil france germany "
    "spain portugal italy netherlands belgium switzerland austria poland sweden norway denmark "
    "greece turkey india pakistan china japan korea australia zealand nigeria kenya egypt "
    "california texas florida ohio oregon colorado illinois yorkshire"
)
