"""What the judge knows of English words, apart from their value classes."""

from callmemory.extraction.builtin.judge.stems import key_of, keys
from callmemory.language.patterns import vocabulary

CALLER = vocabulary("i we caller customer user client he she they")
ARTICLES = vocabulary("a an the my our his her their your its this that these those some any")
LINKS = vocabulary(
    "in at on for to from with by of about as into via through than and or but when if while "
    "during per named like , ;"
)
AUXILIARIES = vocabulary("be am is are was were been being do does did will would can could should")
COPULAS = vocabulary("am is are was were be")
FILLERS = vocabulary(
    "me us you him them it myself there here please just really very quite so much always usually "
    "normally generally typically mostly often regularly still actually currently definitely "
    "absolutely totally completely all both each every ever yes yeah yep ok okay well oh um uh "
    "thanks thank kindly recently finally already up out down back around approximately roughly "
    "who which what where how lot lots bit too sadly unfortunately honestly basically possible "
    "only must shall s own more most even then though yet such whenever either mine ones sorry "
    "someone somebody anyone anything something everything anyway hmm personally pretty fully "
    "officially"
)

WEAK = keys(
    "send get go take use make give put keep receive come set sure thing way stuff kind type sort "
    "want like have own prefer best better good great fine happy usual new old current "
    "pound dollar euro quid buck gbp usd eur cent percent format copy version option method "
    "time said say mention tell note remember know let choose pick opt stick suit able sit stay "
    "carry hold wear follow diet suffer diagnosed sign enrol register total far right "
    "person level try little huge massive see easy easiest suitable idea chance place moment"
)
"""Words that say little, so that two statements may differ in them and still agree."""

GENERAL = keys(
    "order run handle deal look sort care charge manage able trouble problem issue difficulty hour "
    "day date spend visit travel trip arrange provide offer bring ensure allow accept help support "
    "start continue remain become find feel seem mean turn show read write talk speak contact "
    "message information detail update service system option setting programme program scheme "
    "member account customer user regular normal main basis style way area location home place "
    "house room seat table space side end front work business company item product stuff "
    "food eat drink cook play practise practice listen watch book reserve pay bill cost money "
    "automatic direct complete full whole extra special strict ask check call name go live own"
)
"""Everyday words of broad meaning. Only these may differ between two wordings of one fact."""

REQUEST_VERBS = keys(
    "send call email text post contact leave deliver put use book give make keep address speak "
    "talk charge bill remind notify write message add ring seat drop bring refer set take pay "
    "include let print knock schedule share"
)
VERBS = REQUEST_VERBS | keys(
    "have like want own live work drive go play eat drink speak study get buy move run fly "
    "travel wear shop smoke teach handle manage come cost start end expire renew arrive need "
    "visit look walk sleep support bank rent feel think know read watch collect open close "
    "weigh commute volunteer train cook ride cycle swim report earn spend subscribe order"
)
PAST_VERBS = vocabulary(
    "was were had did went bought paid sent took made gave flew met ran saw spent ate caught won "
    "lost wrote drove grew broke"
)

PETS = keys("dog cat rabbit hamster parrot horse pet bird tortoise goldfish budgie pony")
PEOPLE = PETS | keys(
    "wife husband partner spouse girlfriend boyfriend fiance fiancee son daughter child baby twin "
    "mother father parent brother sister sibling grandmother grandfather grandson granddaughter "
    "grandchild aunt uncle cousin niece nephew friend colleague neighbour roommate flatmate lodger "
    "tenant family"
)

SINGLE_VALUED = keys(
    "name surname nickname age birthday birth anniversary address postcode email number mobile "
    "phone landline extension id code reference username handle size height weight budget limit "
    "salary rent rate price cost fee premium excess deductible balance allowance deadline date "
    "time day timezone zone status tier plan level title role work occupation profession "
    "doctor dentist vet pharmacy optician surgery hospital therapist accountant lawyer solicitor "
    "adviser advisor agent broker landlord manager boss supervisor hairdresser stylist trainer "
    "tutor teacher mechanic carer bank provider insurer network lender school university gym "
    "branch airport station office department team contact kin beneficiary method currency "
    "pronoun nationality car registration plate model brand goal target record location city "
    "town home shift major type colour order spot seat desk room locker score "
    "commute payday airline language mileage income pension employer usual hours"
)
"""Nouns of which a person, or a thing, has one at a time."""

SINGLING = keys("favourite usual main primary default regular current nearest local go-to best")
"""Adjectives that make any noun single-valued."""

PURPOSES = keys(
    "work business office personal home holiday bill deliver emergency backup secondary spare "
    "remind statement receipt marketing newsletter notification appointment urgent weekend weekday "
    "summer winter breakfast lunch dinner long short domestic international saving joint "
    "outbound return landline mobile fax"
)
"""Words that confine a statement to one use, leaving room for another value elsewhere."""

OCCASIONS = keys(
    "appointment book table flight trip visit meet order deliver ticket call interview lesson "
    "class session reservation installation repair collection pickup engineer viewing holiday away"
)
"""Things that happen on a date, of which there may be several."""

CONTRACTS = keys("member account plan contract policy service cover deal")
"""Nouns that stand for whatever they follow: to end a gym membership is to end the gym."""

PROVIDERS = keys(
    "ee o2 vodafone bt sky verizon comcast xfinity octopus monzo barclays hsbc lloyds natwest "
    "santander chase aviva geico gmail android iphone"
)
"""Companies that people "move to" without moving house."""

_CAR_MAKES = keys(
    "ford toyota honda nissan bmw audi mercedes volkswagen vw tesla kia hyundai volvo mazda subaru "
    "chevrolet chevy jeep lexus peugeot renault citroen fiat skoda vauxhall porsche jaguar dodge "
    "suzuki mitsubishi prius corolla civic fiesta sedan hatchback suv"
)

_KINDS_OF = {
    "car": _CAR_MAKES,
    "dog": keys(
        "labrador retriever spaniel terrier poodle beagle collie bulldog dachshund pug husky "
        "greyhound shepherd corgi chihuahua rottweiler whippet cockapoo"
    ),
    "instrument": keys("piano guitar violin cello flute drums saxophone trumpet clarinet"),
    "sport": keys("football tennis golf rugby cricket basketball baseball hockey netball"),
    "cat": keys("tabby siamese"),
    "pet": PETS,
    "child": keys("son daughter baby twin boy girl toddler"),
    "married": keys("wife husband spouse"),
    "vegetarian": keys("vegan"),
    "nut": keys("peanut cashew walnut almond hazelnut pecan pistachio"),
    "shellfish": keys("shrimp prawn crab lobster"),
    "phone": keys("iphone android mobile pixel"),
    "laptop": keys("macbook thinkpad chromebook"),
    "card": keys("visa mastercard amex"),
    "weekend": keys("saturday sunday"),
    "weekday": keys("monday tuesday wednesday thursday friday"),
    "alcohol": keys("wine beer"),
    "meat": keys("beef pork lamb steak chicken"),
    "doctor": keys("surgeon cardiologist paediatrician pediatrician"),
}
BROADER = {kind: key_of(broad) for broad, kinds in _KINDS_OF.items() for kind in kinds}
"""The more general word that a word implies."""
