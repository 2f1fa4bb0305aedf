"""The English words for a caller's people: family, and others who may ring for them."""

from callmemory.language.patterns import pattern, vocabulary

WOMEN = vocabulary("""wife girlfriend fiancee fiancée daughter girl mother mum mom sister
    grandmother grandma granddaughter aunt niece""")
MEN = vocabulary("""husband boyfriend fiance fiancé son boy father dad brother grandfather grandpa
    grandad grandson uncle nephew""")
_EITHER = vocabulary("""partner spouse ex child kid parent grandchild cousin friend colleague boss
    assistant carer caregiver neighbour neighbor roommate flatmate""")
RELATIVES = WOMEN | MEN | _EITHER
USUAL_WORD = {"boy": "son", "girl": "daughter", "mum": "mother", "mom": "mother", "dad": "father"}

# The longest first, so that "girlfriend" is not read as "girl".
RELATION = f"(?:{'|'.join(sorted(RELATIVES, key=lambda word: (-len(word), word)))})"
HOLDER = r"the (?:account ?holder|account owner|customer|policy ?holder|patient)"
IS_RELATED = pattern(rf"""\b(?:(?P<says_who>this is|it'?s|I'?m|I am) (?:actually |just )?)?(?:his|
    her|their|{HOLDER}'?s|(?P<of>(?(says_who)(?!an? )(?:[\w.]+ ){{0,2}}?)\w+?)'?s)
    [ ](?P<relation>{RELATION})(?(says_who)\b(?!')| (?:here|speaking|calling)\b)""")
"""A speaker who says whose relative they are: "it's his wife", "Olga's brother here"."""
