"""The grammar of a request to forget, over lower-case words with contractions in full.

A comma stands for a pause, and a full stop for the end of a sentence. Both stand between spaces.
"""

from callmemory.language.patterns import pattern, vocabulary

_AUXILIARIES = vocabulary("do did does could would should must need is are was were")
IN_FULL = {f"{verb}nt": f"{verb} not" for verb in _AUXILIARIES} | {
    "cant": "can not", "cannot": "can not", "wont": "will not", "im": "i am", "ive": "i have",
    "id": "i would", "ill": "i will", "weve": "we have", "youve": "you have", "youre": "you are",
    "youd": "you would", "youll": "you will", "thats": "that is", "whats": "what is",
    "lets": "let us", "its": "it is", "wanna": "want to", "itd": "it would", "theres": "there is",
}  # fmt: skip

_STORE = r"""(?:your (?:(?:note|record|file|system|log|server)s?|memor\w+|database|head|mind|brain)|
    (?:the|my) (?:notes|records?)|(?<=in )the system|my (?:pro)?file|memory|file|record)"""
_PLACE = rf"(?:from|out of|off(?: of)?|[io]n|to(?! record)) (?:what\w* you( have)? \w+|{_STORE})"

# The verb, in any form. A place can stand for one: "I want it off your records".
_TAKE = r"""(?:(?:forget|delet|eras|remov|wip|purg|expung|strik|tak|leav|los|clear|scratch|destroy|
    discard|bin|un ?(?:sav|learn|remember|hear)|ditch|scrap|scrub|drop|get|shred|dump|throw|cross|
    eliminat|reset(?= your| what))(?:e|[bdnpt]?(?:ing|ed))?|forgot(?:ten)?|taken|left|struck|gone|
    (?<=to )go(?= ,|$))(?: rid of| away| out(?! of))?|(?:deletion|erasure|removal|destruction) of"""
_KEEP = r"""(?:(?:keep|mak)\w* (?:track|a (?:record|note|file))|retention|storage|collection) of|
    (?:hold|hang)(?:ing)? on ?to|(?:(?:remember|keep|retain|record|hold|collect|build|track|add|log|
    know|sav|stor|not(?=[ei])|writ|memori[sz]|[mt]ak|creat|transcrib|put|maintain|gather|tap(?=e)|
    learn|hav(?=.{,40}on file))(?:e|[gt]?(?:ing|ed))?|kept|held|written|processing)(?: down| of)?"""
VERB = pattern(rf"""\b(?:(?<!ed |en |pt |ft )(?P<place>(?:off|out of|(?P<within>in|on)) {_STORE})|
    (?!tak\w+ (?:any )?(?:notes|down)){_TAKE}|(?P<keep>{_KEEP}))\b""")
PAST = pattern(r"(?!shred$)\w+(?:ed|en|ot|pt|ft|eld|ruck)\b|go|(?:off|out|in|on) ")
NOUN = pattern(r"\w+(?:ing|ion|ure|al|age)\b")
OF_MEMORY = pattern(r"""forg|un|know|sav|stor|retain|log|not|memori|writ.* down|\w+ (?:track|a) """)
OF_A_PERSON, ERASES = pattern(r"^(?:forg|eras|track|learn)|(?<!rid) of$"), pattern("delet|eras|wip")
NEEDS_A_PLACE = pattern(r"(?:leav|left|add|put|tak|get|throw|cross(?! ))\w*(?: out)?")

# Who is asked: a wish, then any linking words up to the verb. Each negation turns it round.
_SOFT = r"(?:please|just|also|now|maybe|ever|hereby|much|\w+ly(?<!family)|(?<!i )go( ahead and)?|,)"
_CEASES = r"(?:stop|quit|cease|discontinue|refrain)"
_DENIES = r"(?:object|refuse|forbid you|withdraw\w*|revok\w+|opt(?:ing)?(?: me)? out)"
NEGATION = pattern(rf"\b(?:not(?! you (?!dare))|never|no|{_CEASES}|{_DENIES})\b")
_WISH = rf"""(?:(?:i|we) (?:(?:{_SOFT}|would|do|am|are|not|no longer|be|going to) )*(?:want|need|
    prefer|rather|wish|(?:ask|request)(?:ing)?|demand|insist|(?:was )?(?:wondering|hoping)|calling|
    (?<!i )(?:like|love|appreciate|grateful)|(?:did not |never )?(?:consent|agree)d?|give|
    comfortable|happy|okay)|(?:i )?{_DENIES}|(?:can|could|would|will)(?: not)? you|can we|
    (?:can|could|may) i(?= ask| have| get)|you (?:(?:can|could)(?! not)|should|must|are(?= not)|
    (?:do not )?(?:need|have(?= to| (?:my )?perm)))|(?:is|would) (?:it|there) (?:be )?(?:possible|
    any \w+|a way|great)|it would be \w+|(?:how about|why do not) you|let us|make sure|see to it|
    a (?:\w+ )?request|no (?:need|reason) for you|i would feel \w+)"""
_LINK = rf"""(?:{_SOFT}|{_CEASES}|to|for|that|(?:it )?if|of|with|from|not|ask|request|like|allowed|
    (?:my )?(?:consent|permission)|be (?:able|so \w+ as)|make sure|you (?:could|would|might|did))"""
COMMANDS = pattern(rf"""(?<![^ ])(?P<negated>(?:do not(?: you dare)?|never|no more|
    no need to|{_CEASES}(?: from| all)?) )?(?:{_SOFT} )*$""")
ASKS = pattern(rf"\b{_WISH}(?: (?:{_LINK}|your?|mind|be|the|immediate|full|anyone|it|system))* $")
_THING = r"""(?P<thing>(?:my|our|the|th(?:at|is|em|ose)|it|all|a|any\w*|every\w*|no|what\w*|her|
    him|your|nothing|none)\b[^,]{0,120}?(?<! you)(?<! i))"""
_BE = rf"(?: (?:{_SOFT}|to|be|being|is|are|was|were|gets?|not|never|could|does|ends? up))* $"
# The object comes first: "I would like it deleted", "that should not be kept".
PASSIVES = (
    pattern(rf"""\b(?:{_WISH}|can|could|please(?= have))(?: (?:{_LINK}|have|having|get))*
        (?: {_THING}|(?= (?:to )?be)){_BE}"""),
    pattern(rf"\b{_THING} (?:should|must|(?:does not )?(?:needs?|has) to|is(?: not)? to){_BE}"),
)
ENQUIRES = pattern(r"\b(?:wondering|asking|possible|happy)\b.*\b(?:is|are|was|were|if you) $")
OF_THE_AGENT = pattern(r"\b(?:your?|can we|let us|anyone|system|consent|opt\w*|object|sure)\b")
SUBJECT = pattern(r"""\b(?:i|we|(?<!told )you|he|she|they|people|who|to|not|never|will|would|can|
    could|should|might|may|must|do|does|did|is|are|am|was|keeps?|always|often|sometimes|even|a|an|
    the|my|your|us|from|of|for|about|by|press\w*|click\w*|tap\w*|hit) $|(?:^|, |so |but )(?:will|
    would|does|did|can|could) (?!you )[^,]* $|\b(?:i|we|they|you) (?:will|might|usually|always|
    tried|had to|tend)\b[^,]* (?:and|then) $""")
ONLY_MENTIONS = pattern(r"""\b(?:suppos\w+|what if|what happens|hypothetically|imagine|whether|
    (?:if|when|before|unless) (?:i|we|someone|somebody|people|a \w+|customers?)(?: ever| were to)?
    [ ](?:ask|say|said|tell|told|want|decid|request|leav|left|cancel|clos|switch|chang)\w*|
    (?:not|never) (?:ask|say|said|tell|told)\w*|(?:told|tells|asked) (?!you\b|me\b)\w+)\b|
    (?<!\bi )(?<!\bi just )\b(?:says|said|saying|reads|told me|tells me|goes)(?: , | )$|
    \b(?:says|said|(?:told|tells|asked|wants) (?:me|us)) to say(?: , | )$|
    \b(?:(?:how|why|when|where|who)(?: \w+)?|if|unless|did|do) $""")
NOT_NOW = pattern(r"""[^.]*\b(?:(?:if|when|once|before|after) (?:i(?! go)|we|the|my)\b|later|
    one day|some ?day|in theory|in general|automatically|
    but i do not (?:want|mean) (?:that|it|you to)(?= [,.]))\b""")

# The object.
_ENDS_OBJECT = r"""(?:[,.]|please|thanks?|but|because|cos|so|okay|ok|though|except|apart from|
    other than|any ?(?:more|longer|where)|going forward|from (?:now|here) on|in (?:the )?future|
    for (?:me|good|future calls)|(?:for )?next time|\w+[tr]ely|right (?:now|away)|at all|
    down(?! about| on m)|altogether|instead|again|(?:it|that) is|i (?:am not|do|did|should|would|
    will|want)|(?:would|will|can|could) you|make it|just (?:forget|get rid)|ever(?= again| [,.])|
    after (?:this|the) call|between calls|permanently|and(?= (?:i|we|then|just|also|do|use|give|
    book|start|close|cancel|never|stop) ))(?= |$)"""
OBJECT = pattern(rf"""(?:(?:absolute|literal)ly )?(?P<thing>.*?)(?: ?\b(?P<place>{_PLACE})
    (?= {_ENDS_OBJECT}| (?:i|and|now|today|too|of me) )|(?=(?:^| ){_ENDS_OBJECT}))(?P<rest>.*)""")
NEGATIVE_OBJECT = pattern(rf"(?:nothing|no|none)\b|[^,.]*\b(?:off|out of) {_STORE}\b")
ELSEWHERE = pattern(r"""\b(?:(?:from|off) (?:the|my|this|your|a) (?!(?:\w+ )?(?:call|convers))|
    (?:in|on) (?:the|my|this|that|your|a) (?:\w+ ){0,2}(?:phone|device|laptop|computer|tablet|app|
    box|tv|basket|cart|list|order|booking|form|card|\w*site|car|drive|cloud|bill|label)\b)""")
CHANGES_THE_ORDER = pattern(r"""\b(?:instead|make (?:it|that)|let us|i meant?|
    start (?:\w+ ){0,2}(?:again|over)|i will (?:take|have|go|do|just|pay)|
    just (?:give|send|book|cancel|the|do|tell)|and use|what (?:is|about)|is (?:better|fine))\b""")
BUSINESS = pattern(r"""\b(?:order|booking|reservation|request|question|refund|complaint|fee|charge|
    discount|code|upgrade|delivery|callback|bill|payment|asked|offer|quote|card|account|password|
    rest|whole thing|(?:this|the) call|table|seat|room|slot|appointment|plan|(?<!phone )number|bag|
    luggage|place in (?:line|the queue)|point|claim|\w+(?<!birth)(?<!holi)day)s?\b""")

_YOU_HOLD = r"""(?:that )?you (?:(?:have|are|may|might|ever|just|got|been) )*(?:have|got|kept|wrote|
    made|taken|took|(?:know|remember|hold|keep|learn|writ|sav|stor|collect|gather|record|log|
    not[ei]|retain)\w*)(?: down| on file)?"""
_SAY = r"""(?:said|say|tell|told|mentioned|shared|given|gave|discussed|talk(?:ed)?)
    (?: (?:to |with )?you| about(?! \w))?"""
_I_SAID = rf"(?:that |where )?(?:i|we) (?:(?:have|ever|just) )*{_SAY}"
_WHEN = r"(?: (?:earlier|before|last \w+|yesterday|today|just now|the other day|a \w+ ago))?"
_DATA = r"(?:data|information|info|details?)"
_NOTES = rf"(?:{_DATA}|notes?|memory|memories|records?|profile|file|history|mentions?|traces?|tabs)"
_THINGS = r"""(?:what|whatever|(?:anything and )?everything|anything|nothing|all|things?|stuff|bit|
    part|remarks?|comments?|conversation)"""
_WHICH = r"""(?:(?:all|any|every|each|of|the|my|your|our|a|no|none|that|this|those|whole|entire|
    single|last|personal|private|saved|stored|past|previous|other|more|scrap|piece) ){0,6}"""
_ALL_OF = r"(?:(?:all|any|none|of) ){0,3}"
_ABOUT = r"(?:about|regarding|mentioning|concerning|(?:to do|\w+ted|relating) (?:with|to))"
_ON = rf"(?:{_ABOUT}|on file about|on|of|to)"
_CALLS = rf"{_ALL_OF}(?:our|my|these|all) (?:past |previous |earlier )?(?:call|conversation|chat)s"
ALL = pattern(rf"""(?:about )?(?:everything|anything|nothing|all of it|the (?:whole )?lot|stuff|
    a thing|things|{_CALLS}|{_ALL_OF}my (?:call )?(?:history|profile))(?: the whole lot)?""")
_ALL_INFORMATION = rf"""(?:(?:that or )?{_WHICH}(?:{_NOTES}|{_THINGS})(?: else)?
    (?: {_YOU_HOLD}| {_I_SAID})? (?:{_ON} (?:me|us|myself)|(?:of|from|about) {_CALLS})|
    {_WHICH}(?:{_NOTES}|\w*thing|whatever|all|what|things) (?!.*\b(?:just|wr[io]t\w+|noted|made|
    said)\b){_YOU_HOLD}|{_WHICH}(?:{_NOTES}|\w+thing|all|what(?! i have)|things) (?:that )?(?:i|
    we)[ ](?:(?:have ever|ever|have) {_SAY}|say|tell you|talk about)|all (?:my notes|
    (?:s\w+ed )?memories)|who i am|our (?:chat |call )?history|{_ALL_OF}(?:my (?:(?:personal|whole|
    entire|saved|stored) )*(?:{_DATA}|memories|records|file)|your (?:whole |entire )?(?:memory|
    memories|notes))|my (?:whole|entire) {_NOTES}|(?:any|all) personal {_DATA}|{_WHICH}(?:{_NOTES}|
    calls?|conversations?) (?:with you|we have(?: ever)? had)|(?=.*\b(?:our|past|previous) )
    {_CALLS}|(?:that )?(?:i|we|you) (?:ever )?(?:exist\w*|called|spoke|talked|knew me))"""
ALL_INFORMATION = pattern(rf"""(?:about |all about )?{_ALL_INFORMATION}(?:$| (?:now|today|ever|left|
    under|by|without|within|all of|the (?:whole|lot)|i am|to nothing|from {_STORE}|
    (?:and|or) (?:{_WHICH}{_NOTES}|confirm|send|tell|let))\b)""")
ALL_AS_ANTECEDENT = pattern(rf"\b{_ALL_INFORMATION}(?: (?:[,.]|so|and|just))* *$")
THE_CALLER = pattern(r"(?:about |all about )?me")
EXCEPTION = pattern(r" (?:, )?(?:except|apart from|other than|but (?:not|keep|leave|my|the))\b")
NOTHING_MORE = pattern(r"""(?: (?:[,.]|please|thanks?|you|okay|ok|\w+ly|would|will|ever|again|
    from now on|going forward|any ?more|))*(?:$| (?:it|that) is (?:private|personal|no longer))""")
LAST_WORDS = pattern(rf"""(?:about )?(?:{_WHICH}{_THINGS} {_I_SAID}{_WHEN}|{_I_SAID} {_ALL_OF}
    (?:that|this|it)|what you (?:have )?(?:just \w+|wrote|noted)|th\w+ last (?:{_THINGS}|sentence)|
    th(?:at|is) (?:last )?(?:note|memory|info\w*|detail)|you (?:ever )?heard (?:that|this|it))""")
PRONOUN = pattern(rf"(?:about )?{_ALL_OF}(?:that|this|it|them|him|her|those)(?: all| bit| part)?")
INFORMATION_ON = pattern(rf"""(?:about )?(?:{_WHICH}(?:{_NOTES}|{_THINGS}) (?:(?:{_YOU_HOLD}|
    {_I_SAID}){_WHEN} (?!on the){_ON}|(?:on file )?{_ABOUT})|{_I_SAID}(?: anything about| about)?
    (?! anything)|{_WHICH}(?:notes?|info\w*|records|file) on(?! the)|{_WHICH}(?:(?:mentions?|
    references?|memory|memories|trace|record) (?:of|to)|{_DATA} of(?= my)|(?:note|record|
    fact) (?:that says|saying|that)|fact(?= i| my)))[ ](?P<topic>.+)""")
A_DETAIL = pattern(rf"(?:address|birth\w*|phone number|'s name|{_DATA}|medical history)$")
OF_THE_CALLER = pattern(r"""(?:about |all about )?(?:my|our|(?:that|where|who|what|how much|
    the name of) (?:i|my|we|our)|i (?:have|am|live|work|own|ever|was|had))\b""")

# The call's own recording or transcript. Both patterns read the verb with its object.
_THIS_CALL = r"""(?:(?:any|any part|the rest) of )?(?:this|the|our|my) (?:phone )?(?:call|
    conversation|chat)"""
_RECORDS = r"(?:record|transcrib|tap)(?:e|ed|ing)?"
_STORES = r"(?:keep|kept|sav|stor|retain)\w*"
_KEEPS = rf"(?:{_STORES}|(?:mak|creat|hold|hang)\w*(?: on ?to)?)"
_A_RECORD = r"""(?:(?:an?|any|the|this|no) )?(?:(?:call|voice|audio|written) )?(?:recording|audio|
    transcript(?:ion)?)s?"""
_AND_NO_MORE = rf"(?: (?:now|today|either))? {_ENDS_OBJECT}"
RECORD_OF_THIS_CALL = pattern(rf"""(?:(?:{_RECORDS}|{_STORES}) {_THIS_CALL}|(?:{_KEEPS}|(?:delet|
    eras|wip|destroy|discard)\w*|get rid of) {_A_RECORD} (?:of|from|for)[ ]{_THIS_CALL}|(?:delet|
    eras)\w* (?:this|the) call(?:'s)? (?:recording|transcript)){_AND_NO_MORE}""")
SOME_RECORD = pattern(rf"""(?:{_RECORDS}(?: (?:me|us|this|any of this|anything(?: i say)?|
    my (?:voice|calls)))?|{_KEEPS} {_A_RECORD}(?: of (?:this|that|it|me|us|my voice))?)
    {_AND_NO_MORE}""")
"""It is the call's only if the agent is told: "my cameras don't record anything" is a fault."""
OPENS_A_CLAUSE = pattern(r"""(?:(?:^|, )(?:(?:and|but|so|no|yes|yeah|oh|okay|ok|hey|hi|um|uh|look|
    wait|sorry|actually|just|also|now) )*|\b(?:please|i said) )$""")
IN_WRITING = pattern(rf"transcri|^{_STORES} {_THIS_CALL}")

# What surrounds a pronoun.
_RECITES = r"""(?:i (?:remember|recall|(?:see|have here)(?=(?: that)? you (?:were|had|live|work)))|
    you (?:mentioned|said(?= you)|told (?:me|us))|(?:notes|records) (?:say|show))"""
_TELLS_OF = rf"""(?:(?:{_THINGS}|{_NOTES}|know\w*|business|told you)(?: {_YOU_HOLD})? (?:about|
    on(?= my))|i (?:mentioned|told you)|you (?:have(?: got)?|know|to (?:remember|keep))(?= my))"""
SPEAKS_OF_MEMORY = pattern(rf"""\b(?:{_RECITES}|{_TELLS_OF}|will (?:remember|note)|i note|noted|
    notes|a note(?! for)|(?:saved?|add|added|kept) that|your (?:profile|business)|on file|told you|
    regret|thing i said|how do you know|private|(?:write|wrote) down|not have (?:said|told))\b""")
AGENT_HOLDS = pattern(r"\b(?:notes|remember|on file|memories|i (?:have|know) your \w+ , your)\b")
OFFERS = pattern(r"""\b(?:would you|do you (?:want|need)|shall i|should i|i (?:can|could)|
    how about|costs?|price|fee|dollars|pounds|euros|unfortunately)\b|\d""")
CONFIDES = pattern(r"\b(?:(?:i|we) (?:am|are|have|live|work|was|own)|my \w+ (?:is|has))\b")
READ_FROM_MEMORY = pattern(rf"""\b(?:a note (?:that|saying|about|of)|(?:{_RECITES}|i see)(?: that)?|
    will (?:remember|note) that(?= you)) (?P<topic>[^.]+)""")
FRAMING = pattern(rf"""^.*\b(?:{_TELLS_OF}|thing with) |\b(?:any ?more|oops|oh god|hang on|wait|
    on second thoughts?|is (?:private|personal|no[\w' ]+ business)|i should not have .*)\b""")
OFFERS_TO_KEEP = pattern(r"""\b(?:i|we|me to)(?: will)? (?:(?P<all>(?:keep|save|remember) (?:notes|
    your details|our)\b)|remember|(?:make a )?note|(?:save|add|keep) th\w+(?:$| [fit]))[^.]*$""")
DECLINES = pattern(r"(?:\w+ , |no |oh )?(?:(?:please|no ,) do|i would rather(?: you did)?) not$")
ASKS_WHAT_TO_FORGET = pattern(r"\b(?:what|which)\b[^.]{0,30}\b(?:i|me to|us to) forget$")
TAKES_BACK = pattern(r"""(?:(?:no|oh|actually|wait|sorry|on second thoughts?|,) )*(?:(?:you can )?
    (?:keep|leave) (?:it|that|them)|do not (?:forget|delete|erase) (?:it|that|them|anything)|
    (?:i am |i was )?(?:just |only )?(?:joking|kidding))(?: ,| after all|$)""")

# Other ways to ask, each with the verb and the object that it stands for.
_REFUSES = rf"(?=.{{0,20}}\b(?:not|{_DENIES})\b){_WISH}(?: {_LINK}| have)*"
_TOLD = r"(?:^|(?<=[nd] you )|(?<=can we )|(?<=please )|(?<=, ))"
_ENDS, _OFF, _FORGET_ALL = rf"(?=$|{_AND_NO_MORE})", "(?:turn|switch)", ("forget", "my data")
# Spanish, French, German and Portuguese. Without its accent, "olvidé" looks like a command.
_OPENS = r"^(?:(?:por favor|bitte)(?: ,)? |(?!(?:borr|elimin|olvid)e (?!.*favor)))"
_MINE = r"""(?: bitte)? (?:(?:to\w+ |alle )?(?:mis datos|mes donnees|meine daten|os meus dados)|
    (?:t[ou]do|tout|alles|nada|rien|nichts)(?: \S+){0,5} m(?:im?|oi|ich))(?= ,| por f| s'il|$)"""
_PARAPHRASES = (
    (rf"{_REFUSES} (?P<x>{_A_RECORD}) of (?:{_THIS_CALL}|this|me){_ENDS}", "keep",
     r"\g<x> of this call"),
    (rf"{_TOLD}(?:(?:stop|{_OFF} off) th\w+ (?:call )?recording|{_OFF} th\w+ recording off|"
     rf"no recording(?= (?:, )?please)){_ENDS}", "keep", "a recording of this call"),
    (r"pretend (?:that )?(?:you|i) (?:did not|never) (?:heard?|sa\w+|t\w+ you|mention\w*) "
     r"(?:about )?(?P<x>[^,]{1,120})", "forget", r"\g<x> from memory"),
    (rf"(?:that|this|it) (?:is|was|stays)(?: all| \w+ly| just)? (?:off the record(?! (?:right|is))|"
     rf"between (?:us|you and me)$|not (?:meant )?for (?:the )?{_STORE})", "forget", "it on file"),
    (rf"(?!.{{0,12}}\bnot\b)(?:(?:exercis|invok)\w+|{_WISH}(?: to make| for)?) (?:my |the |a )?"
     r"(?:right to be forgotten|data deletion request|(?:right .. )?erasure(?! of))", *_FORGET_ALL),
    (rf"(?:{_REFUSES}|{_TOLD}(?:{_OFF} off|disable|deactivate)) (?:the |your )?(?:data collection|"
     rf"(?:memory|remembering)(?: thing| feature| for m[ey]|{_ENDS}))(?<!the memory)|"
     rf"{_TOLD}(?:{_OFF} your memory off|no more {_NOTES} {_ON} me)", "keep", "my data"),
    (rf"{_OPENS}(?:(?:borr|elimin|olvid|apagu?|esquec|supprim|effac|oubli)(?:a|ez?)|losche|vergiss|"
     rf"(?:losch|vergess)en sie){_MINE}", *_FORGET_ALL),
    (rf"{_OPENS}(?:(?:no|nao|ne) gu?arde[sz]?|speichern sie(?= nichts)){_MINE}", "keep", "my data"),
)  # fmt: skip
PARAPHRASES = [(pattern(rf"\b(?:{said})\b"), verb, thing) for said, verb, thing in _PARAPHRASES]
