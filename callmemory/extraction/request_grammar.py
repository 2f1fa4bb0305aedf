"""The English grammar of a request to forget, over lower-case words with contractions in full.

A comma stands for a pause, and a full stop for the end of a sentence. Both stand between spaces.
"""

from callmemory.language.patterns import pattern

IN_FULL = {
    "dont": "do not", "didnt": "did not", "doesnt": "does not", "cant": "can not",
    "cannot": "can not", "wont": "will not", "wouldnt": "would not", "shouldnt": "should not",
    "couldnt": "could not", "neednt": "need not", "mustnt": "must not", "isnt": "is not",
    "wasnt": "was not", "im": "i am", "ive": "i have", "id": "i would", "ill": "i will",
    "weve": "we have", "youve": "you have", "youre": "you are", "youd": "you would",
    "youll": "you will", "thats": "that is", "whats": "what is", "lets": "let us",
    "its": "it is", "wanna": "want to",
}  # fmt: skip

# The verb.
_TAKE = r"""(?:forget(?:ting)?|(?:delet|eras|remov|wip|purg|expung|strik|unsav|tak|leav|los)
    (?:e|ing)|(?:clear|scratch|destroy|discard|bin|unlearn|ditch|scrap)(?:ing)?|scrub(?:bing)?|
    drop(?:ping)?|get(?:ting)?(?: rid of)?)(?: out(?! of))?"""
_KEEP = r"""(?:(?:keep(?:ing)? (?:track|a (?:record|note|file))|mak(?:e|ing) a (?:note|record)) of|
    (?:hold|hang)(?:ing)? on(?: to|to)|(?:remember|keep|retain|record|hold|collect|build|track|
    add|know)(?:ing)?|(?:sav|stor|not|writ|memori[sz]|mak|tak|creat|transcrib)(?:e|ing)(?: down)?|
    (?:log|put)(?:[gt]ing)?)"""
VERB = pattern(rf"\b(?:(?!tak\w+ (?:any )?notes|take down){_TAKE}|(?P<keep>{_KEEP}))\b")
NEEDS_A_PLACE = pattern(r"(?:leav|add|put|tak|get)\w*(?: out)?")
FETCHES = pattern(r"(?:leav|tak|get)\w*")
"""With "from" or "on", these mean the opposite: "get my address from your records"."""

# Who is asked. ASKS and FORBIDS end where the verb begins.
_SOFTENERS = r"""(?:(?:please|just|also|kindly|now|maybe|possibly|actually|ever|completely|
    permanently|really|like|go ahead and|,) )*"""
_I_WANT = r"(?:i|we) (?:really |just |also )?(?:want|need|would (?:really )?(?:like|prefer|love))"
_I_DO_NOT_WANT = r"(?:i|we) (?:really |just )?(?:do not (?:really )?(?:want|like)|no longer want)"
_RATHER = r"(?:i|we) would (?:much )?(?:rather|prefer(?: it)?(?: if| that)?)"
ASKS = pattern(rf"""(?:\b(?P<asker>(?:can|could|would|will) you(?: mind| be able to)?|can we|
    (?:{_I_WANT}|i am asking)(?: for)?(?: you)? to|you (?:can|could|should|must|(?:need|have) to)|
    (?:possible|able) for you to|make sure (?:you|to)|i (?:request|demand|insist) that you) )?
    (?<![^ ]){_SOFTENERS}$""")
FORBIDS = pattern(rf"""\b(?:(?P<bare>do not|never|stop|quit|no more|no need to)|
    {_I_DO_NOT_WANT}(?: you| anyone| this system| the system| it)(?: to(?: be)?)?|
    {_RATHER} you(?: did| do)? not|(?:can|could|would|will) you {_SOFTENERS}(?:not|stop)|
    {_I_WANT} you (?:to stop|not to|to not)|you (?:do not (?:need|have) to|(?:should|must|need) not|
    (?:can|need to|have to) stop|are not (?:allowed )?to)|
    (?:do not (?:consent|agree) to|object to|not (?:comfortable|happy|okay|ok) with) (?:you|your)|
    (?:withdraw\w*|revok\w+|do not (?:give|have))(?: \w+){{0,2}} (?:permission|consent)
    (?: for you)? to|opt(?:ing)?(?: me)? out of(?: you)?) {_SOFTENERS}$""")
SUBJECT = pattern(r"""\b(?:i|we|you|he|she|they|people|who|to|not|never|will|would|can|could|should|
    might|may|must|do|does|did|is|are|am|was|keeps?|always|often|sometimes|usually|even|a|an|the|my|
    your|us|from|of|for|about|by|press\w*|click\w*|tap\w*|hit) $|
    (?:^|, |so |but )(?:will|would|does|did|can|could) (?:it|that|this|(?:the|a|this) \w+) $|
    \b(?:i|we|they|you) (?:will|might|usually|always|tried|had to|tend)\b[^,]* (?:and|then) $""")
ONLY_MENTIONS = pattern(r"""\b(?:suppos\w+|what if|what happens|hypothetically|imagine|whether|
    (?:if|when|before|unless) (?:i|we|someone|somebody|people|a \w+|customers?)(?: ever| were to)?
    [ ](?:ask|say|said|tell|told|want|decid|request|leav|left|cancel|clos|switch|chang)\w*|
    (?:not|never) (?:ask|say|said|tell|told)\w*|(?:told|tells|asked) (?!you\b|me\b)\w+)\b|
    (?<!\bi )(?<!\bi just )\b(?:says|said|saying|reads|told me|tells me|goes)(?: , | )$|
    \b(?:how|why|when|where|who)(?: \w+)? $""")
NOT_NOW = pattern(r"""[^.]*\b(?:(?:if|when|once|before|after) (?:i|we|the|my)\b|later|one day|
    some ?day|in theory|in general|automatically)\b""")

# The object.
_YOUR_STORE = r"""(?:your (?:memory|memories|notes?|records?|files?|database|systems?|logs?|head|
    mind|brain)|the (?:notes|records)|my (?:profile|notes|file)|memory|file|record)"""
_PLACE = rf"""(?:(?:from|out of|off(?: of)?|in|on|to(?! record))
    [ ](?:what you (?:remember|know)|{_YOUR_STORE}))"""
_ENDS_OBJECT = r"""(?:[,.]|please|thanks?|but|because|cos|so|okay|ok|though|except|apart from|
    other than|any ?more|any longer|going forward|from now on|in (?:the )?future|for me|completely|
    entirely|permanently|right (?:now|away)|at all|anywhere|down|instead|again|(?:it|that) is|
    i am not|(?:would|will|can|could) you|i (?:do|did|should|would|will)|make it|just forget|
    ever(?= again| [,.])|after (?:this|the) call|for next time|between calls|
    and(?= (?:i|we|then|just|also|do|use|give|book|start|close|cancel|never|stop) ))(?= |$)"""
OBJECT = pattern(rf"""(?P<thing>.*?)(?: ?\b(?P<place>{_PLACE})(?= {_ENDS_OBJECT}| i )|
    (?=(?:^| ){_ENDS_OBJECT}))(?P<rest>.*)""")
NEGATIVE_OBJECT = pattern(rf"(?:nothing|no|none)\b|[^,.]*\b(?:off|out of) {_YOUR_STORE}\b")
ELSEWHERE = pattern(r"""\b(?:from|off|in|on) (?:the|my|this|that|your|a) (?:\w+ ){0,2}(?:phone|
    device|laptop|computer|tablet|app|box|router|tv|browser|basket|cart|list|order|booking|form|
    card|website|site|car|watch|drive|cloud|policy|bill|invoice|label|report|inbox|mailbox)\b""")
CHANGES_THE_ORDER = pattern(r"""\b(?:instead|make (?:it|that)|let us|i meant?|
    start (?:\w+ ){0,2}(?:again|over)|i will (?:take|have|go|do|just|pay)|
    just (?:give|send|book|cancel|the|do|tell)|and use|what (?:is|about))\b""")
BUSINESS = pattern(r"""\b(?:order|booking|reservation|request|question|refund|complaint|fee|charge|
    discount|code|upgrade|delivery|callback|bill|payment|asked|offer|quote|card|account|password|
    rest|whole thing|(?:this|the) call|table|seat|room|slot|appointment|plan|number|bag|
    luggage|place in (?:line|the queue))s?\b""")

_HOLD = r"""(?:know|remember|have|got|hold|holding|keep|keeping|kept|saved|stored|storing|noted|
    recorded|collected|gathered|learn(?:ed|t)|written|wrote|made|taken|took)"""
_SAY = r"""(?:said(?: to you)?|say|tell you|told you|mentioned|shared(?: with you)?|given you|
    gave you|discussed|talked about|talk about|talked)"""
_YOU_HOLD = rf"""(?:that )?you (?:(?:have|are|may|might|ever|just|got) )*{_HOLD}
    (?: down| on file| on record)?"""
_I_SAID = rf"(?:that )?(?:i|we) (?:(?:have|ever|just) )*{_SAY}"
_WHEN = r"(?: (?:earlier|before|last \w+|yesterday|today|just now|the other day|a \w+ ago))?"
_DATA = r"(?:data|information|info|details)"
_NOTES = rf"""(?:{_DATA}|notes?|memory|memories|records?|profile|file|history|mentions?|
    references?|trace|tabs)"""
_THINGS = r"(?:what|whatever|everything|anything|nothing|all|things?|stuff|bit|part)"
_WHICH = r"""(?:(?:all|any|every|each|of|the|my|your|our|a|no|none|that|this|those|whole|entire|
    single|last|personal|private|saved|stored|past|previous|other|more) )*"""
_ALL_OF = r"(?:(?:all|any|none|of) )*"
_ON = r"(?:about|on|regarding|concerning|of|to|(?:to do|related|relating) (?:with|to))"
_CALLS = rf"{_ALL_OF}(?:our|my|these) (?:past |previous |earlier )?(?:calls|conversations|chats)"
ALL = pattern(rf"""(?:about )?(?:everything|anything|nothing|all of it|the (?:whole )?lot|stuff|
    things|{_CALLS})(?: the whole lot)?""")
ALL_INFORMATION = pattern(rf"""(?:about |all about )?(?:
    (?:that or )?{_WHICH}(?:{_NOTES}|{_THINGS})(?: else)?(?: {_YOU_HOLD}| {_I_SAID})?
    [ ](?:{_ON} (?:me|us|myself)|(?:of|from|about) {_CALLS})|
    {_WHICH}(?:{_NOTES}|everything|anything|nothing|whatever|all|thing|what)
    [ ](?!.*\b(?:just|wrote|written|noted|made)\b){_YOU_HOLD}|
    (?:{_WHICH}{_NOTES}|everything|anything|nothing|all) (?:that )?(?:i|we) (?:have ever|ever|have)
    [ ]{_SAY}|{_ALL_OF}(?:what|everything|anything|nothing|(?:the )?things) (?:that )?(?:i|we)
    [ ](?:say|tell you|talk about)|
    {_ALL_OF}my (?:personal |whole |entire )?(?:{_DATA}|memories)(?: with you)?|
    {_ALL_OF}your (?:whole |entire )?(?:memory|memories|notes)|(?:all|any) (?:of )?my (?:notes|
    records)|my (?:whole|entire) (?:profile|file)|(?:any|all) personal {_DATA}|
    {_WHICH}(?:history|calls|conversations) with you|{_ALL_OF}our (?:past )?(?:calls|conversations)|
    (?:that )?i (?:ever )?(?:exist|existed|called)|who i am)""")
ALL_AS_ANTECEDENT = pattern(rf"""\b(?:whatever|everything|anything|all|{_NOTES}) {_YOU_HOLD}
    [ ]{_ON} me [,. ]*$""")
THE_CALLER = pattern(r"(?:about |all about )?me")
EXCEPTION = pattern(r" (?:, )?(?:except|apart from|other than|but (?:not|keep|leave|my|the))\b")
NOTHING_MORE = pattern(r"(?: (?:[,.]|please|thanks?|you|okay|ok|completely|would|will|ever|))*$")
LAST_WORDS = pattern(rf"""(?:about )?(?:{_ALL_OF}(?:what|everything|all|the thing|
    that (?:bit|part|thing)) {_I_SAID}{_WHEN}|{_I_SAID} (?:any of )?(?:that|this|it)|
    what you (?:have )?(?:just \w+|wrote|noted)|(?:that|this|the) last (?:bit|part|thing|detail|
    comment|remark|sentence|note)(?: {_I_SAID})?|(?:that|this) (?:note|memory|information|info|
    detail)|you (?:ever )?heard (?:that|this|it))""")
PRONOUN = pattern(rf"(?:about )?{_ALL_OF}(?:that|this|it|them|him|her|those)(?: all| bit| part)?")
INFORMATION_ON = pattern(rf"""(?:about )?(?:
    {_WHICH}(?:{_NOTES}|{_THINGS}) (?:{_YOU_HOLD}|{_I_SAID}){_WHEN} {_ON}|
    {_I_SAID}(?: anything about| about)?(?! anything)|
    {_WHICH}(?:{_DATA}|notes?|memory|memories|{_THINGS}) (?:about|regarding|concerning|
    (?:to do|related|relating) (?:with|to))|{_WHICH}(?:mentions?|references?|memory|memories|
    trace|record) (?:of|to)|(?:any|all|your) (?:your )?(?:notes|records|{_DATA}) on|
    {_WHICH}(?:note|record) (?:that says|saying|that)|the fact that) (?P<topic>.+)""")
OF_THE_CALLER = pattern(r"""(?:about |all about )?(?:my|our|(?:that|where|who|what) (?:i|my|we|our)|
    i (?:have|am|live|work|own|ever|was|had))\b""")

# The call's own recording or transcript. Both patterns read the verb with its object.
_THIS_CALL = r"""(?:(?:any|any part|the rest) of )?(?:this|the|our|my) (?:phone )?(?:call|
    conversation|chat)"""
_RECORDS = r"(?:record(?:ing)?|transcrib(?:e|ing))"
_STORES = r"(?:keep|sav|stor|retain)\w*"
_KEEPS = rf"(?:{_STORES}|(?:mak|creat|hold|hang)\w*(?: on ?to)?)"
_A_RECORD = r"""(?:(?:an?|any|the|this|no) )?(?:(?:call|voice|audio|written) )?(?:recording|audio|
    transcript(?:ion)?)s?"""
_AND_NO_MORE = rf"(?: (?:now|today|either))? {_ENDS_OBJECT}"
RECORD_OF_THIS_CALL = pattern(rf"""(?:(?:{_RECORDS}|{_STORES}) {_THIS_CALL}|
    (?:{_KEEPS}|(?:delet|eras|wip|destroy|discard)\w*|get rid of) {_A_RECORD} (?:of|from|for)
    [ ]{_THIS_CALL}|(?:delet|eras)\w* (?:this|the) call(?:'s)? (?:recording|transcript))
    {_AND_NO_MORE}""")
SOME_RECORD = pattern(rf"""(?:{_RECORDS}(?: (?:me|us|this|any of this|anything(?: i say)?|
    my (?:voice|calls)))?|{_KEEPS} {_A_RECORD}(?: of (?:this|that|it|me|us|my voice))?)
    {_AND_NO_MORE}""")
"""It is the call's only if the agent is told: "my cameras don't record anything" is a fault."""
OPENS_A_CLAUSE = pattern(r"""(?:(?:^|, )(?:(?:and|but|so|no|yes|yeah|oh|okay|ok|hey|hi|um|uh|look|
    wait|sorry|actually|just|also|now) )*|\b(?:please|i said) )$""")
IN_WRITING = pattern(rf"transcri|^{_STORES} {_THIS_CALL}")

# What surrounds a pronoun.
SPEAKS_OF_MEMORY = pattern(r"""\b(?:(?:will|shall i|may i|can i) (?:remember|note)|noted|a note|
    notes|(?:saved|save|add|added) that|your profile|on file|i (?:mentioned|told you)|
    thing about)\b""")
AGENT_HOLDS_NOTES = pattern(r"\b(?:notes|remember|on file|memories)\b")
OFFERS = pattern(r"""\b(?:would you|do you (?:want|need)|shall i|should i|i (?:can|could)|
    how about|costs?|price|fee|dollars|pounds|euros|unfortunately)\b|\d""")
CONFIDES = pattern(r"\b(?:(?:i|we) (?:am|are|have|live|work|was|own)|my \w+ (?:is|has))\b")
READ_FROM_MEMORY = pattern(r"""\b(?:a note (?:that|saying|about|of)|i (?:remember|see)(?: that)?|
    will (?:remember|note) that(?= you)|you (?:mentioned|told (?:me|us))(?: that)?|
    (?:notes|records) (?:say|show)(?: that)?) (?P<topic>[^.]+)""")
FRAMING = pattern(r"""^.*\b(?:know|thing|business) (?:about|with) |^.*\bi (?:mentioned|told you) |
    \b(?:any ?more|oops|oh god|hang on|wait|on second thoughts?|is (?:private|personal)|
    is (?:nobody's|none of your) business|i should not have .*)\b""")
ASKS_WHAT_TO_FORGET = pattern(r"\b(?:what|which)\b[^.]{0,30}\b(?:i|me to|us to) forget$")
TAKES_BACK = pattern(r"""(?:(?:no|oh|actually|wait|sorry|on second thoughts?|,) )*(?:(?:you can )?
    (?:keep|leave) (?:it|that|them)|do not (?:forget|delete|erase) (?:it|that|them|anything)|
    (?:i am |i was )?(?:just |only )?(?:joking|kidding))(?: ,| after all|$)""")

# Other ways to ask, each with the verb and the object that it stands for.
_TAKEN = r"(?:deleted|erased|removed|wiped|purged|scrubbed|cleared|gone|struck|destroyed)"
_KEPT = r"(?:kept|saved|stored|retained|logged|recorded|held)"
_TO_BE = r"(?: to be| be| being)?"
_X = rf"(?!you |to |{_THIS_CALL}{_TO_BE} recorded)(?P<x>[^,]{{1,120}}?){_TO_BE}"
_NO_PLACE = r"(?! (?:from|off|in|on)\b)"
_WANTS = rf"(?:{_I_WANT}(?: to have)?|(?:can|could) i (?:have|get)|can|could)"
_DOES_NOT_WANT = rf"(?:{_I_DO_NOT_WANT}|{_RATHER} not have)"
_REST = r"(?P<x>[^,]{1,120})"
_REFUSES = rf"""(?:{_DOES_NOT_WANT}|{_RATHER} not|i (?:do not (?:consent|agree|wish)|
    did not (?:consent|agree)|object|refuse)|i am not (?:comfortable|happy|okay|ok)|
    i (?:want|would like) to opt out)(?: to| with| of)?"""
_NOT_TO_BE = rf"""(?:{_REFUSES}(?: {_THIS_CALL}| this| my voice| my calls)?{_TO_BE}|
    {_RATHER} (?:{_THIS_CALL}|this) (?:was not|were not|is not|not be))"""
_ENDS = rf"(?=$|{_AND_NO_MORE})"
_PARAPHRASES = (
    (rf"{_NOT_TO_BE} (?:recorded|taped){_ENDS}", "keep", "a recording of this call"),
    (rf"{_NOT_TO_BE} transcribed{_ENDS}", "keep", "a transcript of this call"),
    (rf"{_REFUSES} (?P<x>{_A_RECORD}) of (?:{_THIS_CALL}|this|me){_ENDS}", "keep",
     r"\g<x> of this call"),
    (r"(?:^|(?<=[nd] you )|(?<=can we )|(?<=please )|(?<=, ))(?:(?:stop|(?:turn|switch) off) "
     r"(?:the|this) (?:call )?recording|(?:turn|switch) (?:the|this) recording off|"
     rf"no recording(?= (?:, )?please)){_ENDS}", "keep", "a recording of this call"),
    (rf"{_WANTS} {_X} forgotten", "forget", r"\g<x> from memory"),
    (rf"{_WANTS} {_X} {_TAKEN}{_NO_PLACE}", "delete", r"\g<x>"),
    (rf"{_WANTS} {_X} {_TAKEN} (?P<place>{_PLACE})", "delete", r"\g<x> \g<place>"),
    (rf"{_I_WANT} {_X}(?: taken)? (?:off|out of) {_YOUR_STORE}", "delete", r"\g<x> from memory"),
    (rf"{_DOES_NOT_WANT} {_X} (?:remembered|written down|noted)", "keep", r"\g<x> in memory"),
    (rf"{_DOES_NOT_WANT} {_X}(?: {_KEPT})? {_PLACE}\b", "keep", r"\g<x> in memory"),
    (rf"{_DOES_NOT_WANT} {_X} {_KEPT}(?P<on> (?:on|about) me|{_NO_PLACE})", "keep", r"\g<x>\g<on>"),
    (rf"{_RATHER} {_X} (?:was|were|is) not (?:{_KEPT}|remembered|noted)", "keep", r"\g<x>"),
    (rf"{_RATHER} you (?:left|kept|took) {_X} (?:off|out of) {_YOUR_STORE}", "keep",
     r"\g<x> in memory"),
    (rf"(?:{_RATHER}|appreciate it if) you forgot {_REST}", "forget", r"\g<x>"),
    (rf"(?:{_RATHER}|appreciate it if) you {_TAKEN} {_REST}", "delete", r"\g<x>"),
    (rf"(?:{_I_WANT}|i am requesting|i request)(?: to request)? (?:the |full )?(?:deletion|erasure|"
     rf"removal) of {_REST}", "delete", r"\g<x>"),
    (r"pretend (?:that )?(?:you (?:did not hear|never heard)|i (?:did not|never) (?:say|said|"
     rf"tell you|told you|mention\w*)) (?:about )?{_REST}", "forget", r"\g<x> from memory"),
    (r"(?:that|this|it) (?:is|was|stays)(?: all| strictly)? off the record(?! (?:right|is)\b)|"
     rf"(?:that|this) (?:is|was) not (?:meant )?for {_YOUR_STORE}", "forget", "that from memory"),
    (r"(?:exercis|invok)\w+ (?:my|the) right (?:to|of) (?:erasure|be forgotten)|"
     rf"{_I_WANT} to be forgotten", "forget", "my data"),
    (rf"(?:opt(?:ing)?(?: me)? out of|(?:{_I_DO_NOT_WANT}|{_RATHER} not)(?: to)?) "
     r"(?:be(?:ing)? remembered|(?:the |your )?memory(?: thing| feature|(?= ,|$)))", "keep",
     "my data"),
    (r"(?:^|(?<=you )|(?<=please )|(?<=, ))(?:(?:(?:turn|switch) off|disable) (?:your memory|"
     r"(?:the |your |this )?(?:memory|remembering) (?:thing|feature))|(?:turn|switch) your memory "
     r"off|no more (?:notes|memories|records) (?:about|on) me)", "keep", "my data"),
)  # fmt: skip
PARAPHRASES = tuple(
    (pattern(rf"\b(?:{said})\b"), verb, thing) for said, verb, thing in _PARAPHRASES
)
