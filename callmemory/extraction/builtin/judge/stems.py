"""Reduces a word to a key that its inflections and its synonyms share."""

from callmemory.language.patterns import vocabulary
from callmemory.language.words import stem

_SYNONYMS = """
like love enjoy adore fan fond keen
want prefer preference need require request wish ask asked rather
own owner possess
be am is are was were been being
have has had having
do does did
go goes went gone attend
buy bought purchase
pay paid payment
take took taken
get got
send sent
speak spoke spoken speaker fluent fluently
eat ate eaten
drive drove driven
fly flew flight flies
run ran runner
teach taught
meet met
leave left
keep kept store
live reside resident based
work worker office job employ employment employer
study student studies
smoke smoker cigarette
swim swimmer
cycle cyclist
allergy allergic
intolerant intolerance
diabetes diabetic
asthma asthmatic
coeliac celiac
pregnant pregnancy
afraid scared fear frightened terrified phobia
favourite favorite fave
colour color
grey gray
call phone ring telephone callback
mobile cell cellphone smartphone
text sms txt
post mail postal letter paper
bill invoice billing
remind reminder
notification notify alert
marketing promotional promotion advertising promo
deliver delivery ship shipping shipment parcel package
contact reach communicate communication correspondence
book booking reserve reservation
member membership subscribe subscription subscriber
insure insurance insurer
provider supplier carrier
plan tariff
help assistance assist
access accessible accessibility
interpreter translator
doctor gp physician dr
pharmacy chemist
medication medicine meds
child children kid
grandchild grandchildren grandkid
mother mum mom mummy mommy mam
father dad daddy
grandmother grandma granny nan gran
grandfather grandpa grandad
person people guest
dog puppy
cat kitten
bike bicycle
motorbike motorcycle
car vehicle automobile
truck lorry
flat apartment condo
garden yard backyard
lift elevator
holiday vacation
film movie
television tv telly
sofa couch
fridge refrigerator
shop shopping
food dish meal cuisine
football soccer
internet broadband
university uni college
cheque check
postcode zip zipcode
neighbour neighbor
vegetarian veggie
large big larger bigger
cheap cheapest inexpensive
quiet quieter
spicy spice
slow slowly slower
loud loudly louder
near close nearby beside
month monthly
week weekly
year yearly annual annually
day daily
quarter quarterly
salary income earn wage
begin start began
autumn fall
handle manage
high higher upper
low lower
kg kilo kilogram
lb lbs
weigh weight
bell doorbell
autopay auto-pay
apply application
renew renewal
collect pickup
laptop notebook
glasses spectacles
husband hubby
teacher schoolteacher
lawyer attorney
veteran ex-military
diner restaurant
taxi cab
medium mid
"""

# The stemmer would merge these with unrelated words: officer with office, for one.
_KEPT_WHOLE = vocabulary("""
officer manager accountant engineer designer developer consultant assistant director
employee employees universal organic business personal
""")


_KEY_OF_STEM = {
    stem(word): stem(line.split()[0]) for line in _SYNONYMS.splitlines() for word in line.split()
}


def key_of(word: str) -> str:
    word = word.casefold()
    root = word if word in _KEPT_WHOLE else stem(word)
    return _KEY_OF_STEM.get(root, root)


def keys(words: str) -> frozenset[str]:
    return frozenset(map(key_of, words.split()))
