import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from callmemory.extraction.builtin.extractor import BuiltinExtractor
from callmemory.extraction.builtin.judge.verdicts import judge_claims
from callmemory.extraction.port import Action, Claim
from callmemory.search.embedding import Embedder
from tests.extraction.scripts import embedder
from tests.operations.small_model import write_model

TABLE = "Booked restaurant: Sino, date 2019-03-05, time 19:00"
VISIT = "Agreed: the engineer is coming on Tuesday 17 March 2026 between 8 and 12"
MOVED = "Agreed: the engineer is now coming on Thursday 19 March 2026 between 8 and 12"

PAIRS = {
    Action.CONFIRM: [
        ("Prefers a female doctor", "I'd rather see a woman doctor"),
        ("I'm on the Silver tier", "I haven't changed, I'm on Silver"),
        ("Works at Tesco", "I haven't left Tesco, I'm still working there"),
        ("Needs large-print bills", "Please send my bills in large print"),
        ("Has two children", "I've got 2 kids"),
        ("Has a golden retriever named Max", "I have a dog"),
        ("私は寿司が好きです", "私は寿司が好きです"),
        (TABLE, "Booked restaurant: Sino, time 19:00, date 2019-03-05"),
    ],
    Action.UPDATE: [
        ("The wifi drops out", "The wifi drops every evening around eight"),
        ("I'm vegetarian", "I've been vegetarian since 2020"),
        ("I'm vegetarian", "I'm vegan"),
        ("Has a daughter", "My daughter's name is Emma"),
    ],
    Action.REPLACE: [
        ("My hygienist is Paula", "I've swapped from Paula to Kerry for the hygienist"),
        ("The loan is over five years", "We extended the loan to seven years"),
        ("Takes 10 mg of lisinopril", "They've put my lisinopril up to 20 milligrams"),
        ("Has gas heating", "We've converted to electric heating"),
        ("My landlord is Mr Patel", "Mrs Green is our landlord now"),
        ("I work at Boots", "I've left Boots and I'm at Superdrug now"),
        ("Rent is 900 a month", "The rent went up to 975 a month"),
        ("Gets a medium box", "I've downsized to the small box"),
        ("The wedding is on 12 June", "We've pushed the wedding back to 4 September"),
        ("Text me rather than ring", "I prefer phone calls not texts"),
        ("I work at Tesco", "I work for Aldi"),
        ("I work at tesco", "I work at aldi now"),
        ("Phone me, don't text", "Text me, don't phone"),
        ("I'm on Home Flat", "Changed plan: from Home Flat, to Night Charge"),
        ("Call me in the mornings", "Evenings are better for me now"),
        ("Text is best", "Email's better than text these days"),
        ("I prefer texts", "I prefer email to text now"),
        ("I always prefer the aisle seat", "Window seat from now on"),
        (VISIT, MOVED),
        ("The engineer will come on Tuesday 17 March 2026", MOVED),
        ("Booked engineer visit: date 2026-03-17, reference A1", MOVED),
        ("Favourite dish is sushi", "My favourite dish is pizza"),
        ("Call me in the mornings", "Only call me in the evenings from now on"),
        ("The caller lives in Leeds", "I've moved to Bristol"),
        ("Has two children", "I have three kids now"),
        ("Likes spicy food", "I don't like spicy food"),
        ("Banks with HSBC", "I switched from HSBC to Monzo"),
        ("Booked visit: date 2026-03-05, id A1", "Rescheduled visit: date 2026-03-09, id A1"),
    ],
    Action.RETIRE: [
        ("I've got a storage unit", "I've emptied the storage unit and handed it back"),
        ("Goes to Pilates", "I don't go to Pilates these days"),
        ("Drinks alcohol", "I don't drink any more"),
        ("Has an allotment", "I gave the allotment up"),
        ("Has a hot tub", "We had the hot tub taken out"),
        ("Is on the waiting list for a bigger unit", "Take me off the waiting list"),
        ("Has breakdown cover", "I didn't renew the breakdown cover"),
        ("Needs a wheelchair at the airport", "I don't need the wheelchair now"),
        ("I love jazz", "I've gone off jazz, skip it from now on"),
        ("I work at Boots", "I've been made redundant"),
        ("I have a dog", "We lost our dog last month"),
        ("The boiler is broken", "The boiler has been fixed"),
        ("Drives a Ford Focus", "I got rid of my car"),
        ("Owns a piano", "I sold my piano to a friend"),
        ("Takes piano lessons", "I cancelled my piano lessons in March"),
        ("Works at Tesco", "I don't work at Tesco anymore"),
        ("Has a cat named Luna", "Luna passed away last week"),
        (TABLE, "Cancelled reservation: Sino, date 2019-03-05"),
    ],
    Action.DISCARD: [
        ("Prefers email", "I suppose texts could be better, I dunno"),
        ("Has a caravan", "We keep talking about selling the caravan"),
        ("Favourite dish is sushi", "Maybe I'm not that into sushi"),
        ("Owns a van", "I'm thinking about selling the van"),
    ],
    Action.ADD: [
        ("I own a zqdbjnslfwx", "I own a zqdvjjwjjnx"),
        ("I'm allergic to amoxicillin", "I'm allergic to ampicillin"),
        ("My billing address is 4 Kings Road", "My phone bill has gone up to 30"),
        ("I work days", "I cycle to work now"),
        ("Prefers phone calls", "I replaced my phone with an iPhone"),
        ("I'm a pharmacist", "My pharmacist is called Mr Shah"),
        ("My rent is 900", "My council tax has gone up to 150"),
        ("My dentist is Dr Roy", "I've changed my doctor to Dr Yoon"),
        ("I have two cats", "We've got three dogs now"),
        ("Is on the Gold plan", "It's a silver Toyota Yaris"),
        ("Wants bills by email", "My phone bill's gone up to 30 a month"),
        ("Call me in the mornings", "I replaced my phone with an iPhone"),
        ("I run a cafe", "I don't run any more because of my knees"),
        ("I drink coffee", "I've stopped drinking coffee after six"),
        ("I have a car", "I dropped the car off at the garage"),
        ("Has a mother", "My mother is over"),
        ("The front door sticks", "The back door sticks"),
        ("Likes dogs", "Has a dog"),
        ("Has a car", "I don't use the car now"),
        ("Likes the cinema", "I'm not going to the cinema after all"),
        ("The boiler is in the loft", "The boiler is making a noise now"),
        ("Visits her mother on Sundays", "I visit my aunt on Saturdays now"),
        ("Has a standing order for flowers", "Please end the standing order for milk"),
        ("I have a dog", "I lost my dog's collar"),
        ("I work at Tesco", "I work for fun"),
        ("I work at Tesco", "I work at night"),
        ("I own a van", "I haven't sold the van's roof rack"),
        ("I live in Leeds", "I live in hope"),
        ("I live in Leeds", "I lived in York as a child"),
        ("I work at Tesco", "I left Tesco at five yesterday"),
        ("I have a dog", "I lost my dog for an hour"),
        ("I have a dog", "I'm scared of dogs"),
        ("I have a daughter", "My daughter has moved out"),
        ("I have a car", "My car died"),
        ("I like coffee", "I stopped for a coffee"),
        ("I use the Elm Street pharmacy", "The Elm Street pharmacy was closed"),
        ("My landlord is Mr Cole", "My landlord is in Spain"),
        ("My email is jo@example.com", "My email is down"),
        ("Call me after six", "Call me before nine"),
        ("Text is best", "Evenings are better for me now"),
        ("I go running in the mornings", "Evenings are better for me now"),
        ("Email my invoices", "Text is best"),
        (VISIT, MOVED.replace("engineer", "plumber")),
        (VISIT, MOVED.replace("now", "also")),
        ("The engineer was rude on Tuesday 3 March 2026", MOVED),
        ("Allergic to peanuts", "I'm allergic to walnuts"),
        ("Home address is 4 Elm Street", "My work address is 9 Oak Avenue"),
        ("Email my invoices", "Text me my reminders"),
        ("Caroline has a guinea pig", "Melanie has a guinea pig"),
        ("Lives in Leeds", "My sister moved to York"),
        ("Owns a van", "My brother sold his van"),
        ("Owns a bike", "I sold my bike rack"),
        ("Takes piano lessons", "I sold my piano"),
        ("Takes piano lessons", "I sold my piano to a friend"),
        ("Has a boat licence", "I sold the boat on 3 March 2026"),
        ("Has a dog walker", "My dog died in March"),
        ("I have a dog", "I have a cat"),
        ("Owns a boat", "I sold the van"),
        ("Order 4411 arrived damaged", "Order 5522 arrived damaged"),
        ("Call me in the mornings", "Call me in the evening just this once"),
        (TABLE, "Booked restaurant: Sino, date 2019-03-12, time 19:00"),
        (TABLE, "Cancelled reservation: Sino, date 2019-03-12"),
    ],
}


def judge(incoming, known):
    def claims(given):
        return [Claim(text=each) if isinstance(each, str) else each for each in given]

    return judge_claims(claims(incoming), claims(known), embedder())


@pytest.mark.parametrize(
    ("action", "known", "incoming"),
    [(action, *pair) for action, pairs in PAIRS.items() for pair in pairs],
)
def test_a_pair_gets_its_action(action, known, incoming):
    (verdict,) = judge([incoming], [known])
    assert verdict.action is action
    assert action is Action.ADD or (verdict.targets == (0,) and verdict.reason)


def test_an_ending_takes_all_that_was_true_of_the_thing_and_nothing_else():
    (verdict,) = judge(["I sold the van"], ["I own a van", "I own a trailer", "My van is blue"])
    assert (verdict.action, verdict.targets) == (Action.RETIRE, (0, 2))


def test_a_compound_memory_keeps_what_did_not_end():
    (verdict,) = judge(["I sold the van"], ["Owns a van and a trailer"])
    assert (verdict.action, verdict.text) == (Action.UPDATE, "Owns a trailer")


def test_an_update_keeps_detail_that_the_claim_leaves_out():
    (verdict,) = judge(["I'm vegan"], ["Vegetarian since 2020"])
    assert verdict.action is Action.UPDATE
    assert "2020" in verdict.text
    assert "Vegan" in verdict.text


def test_an_update_that_leaves_words_out_keeps_both_wordings():
    (verdict,) = judge(["I live with my mum and two brothers"], ["Lives with family."])
    assert verdict.text == "Lives with family. I live with my mum and two brothers"


@pytest.mark.parametrize(
    ("incoming", "known"),
    [
        ("My dog died", ["Has a dog named Max", "Has a dog named Bella"]),
        ("Cancelled reservation: Sino", [TABLE, TABLE.replace("03-05", "03-12")]),
    ],
)
def test_an_ending_that_fits_two_things_ends_neither(incoming, known):
    assert judge([incoming], known)[0].action is Action.ADD


def test_a_batch_builds_on_its_own_earlier_verdicts():
    verdicts = judge(["I live in York", "I live in Hull", "I live in Hull"], ["I live in Leeds"])
    assert [(verdict.action, verdict.targets) for verdict in verdicts] == [
        (Action.REPLACE, (0,)),
        (Action.REPLACE, (1,)),
        (Action.CONFIRM, (2,)),
    ]


def test_a_change_that_fits_two_things_changes_neither():
    known = ["The dental appointment is on 3 May", "The dental appointment is on 9 August"]
    said = ["The dental appointment has moved to 20 June"]
    assert judge(said, known[:1])[0].action is Action.REPLACE
    assert judge(said, known)[0].action is Action.ADD


def test_a_name_tells_which_of_two_has_ended():
    (verdict,) = judge(["Bella died"], ["Has a dog named Max", "Has a dog named Bella"])
    assert (verdict.action, verdict.targets) == (Action.RETIRE, (1,))


def test_a_change_to_what_is_also_known_ends_the_old_value_but_a_repeat_does_not():
    known = ["I live in Leeds", "I live in York"]
    changed, repeated = (judge([said], known)[0] for said in ("I live in York now", known[1]))
    assert (changed.action, changed.targets) == (Action.REPLACE, (0, 1))
    assert (repeated.action, repeated.targets) == (Action.CONFIRM, (1,))


@pytest.mark.parametrize("said", ["I've moved to York", "i live in york now"])
def test_a_change_to_the_known_value_ends_nothing(said):
    assert judge([said], ["I live in York"])[0].action in {Action.ADD, Action.CONFIRM}


async def test_it_judges_as_well_when_search_has_another_model(tmp_path):
    extractor = BuiltinExtractor(Embedder.load(write_model(tmp_path / "small")))
    judgement = await extractor.judge([Claim(text="I sold the van")], [Claim(text="I own a van")])
    assert judgement.verdicts[0].action is Action.RETIRE


@pytest.mark.parametrize("day", ["Monday", "Wednesday", "Saturday"])
@pytest.mark.parametrize("known", ["I work on {}s", "Plays squash on {}s", "I visit Mum on {}s"])
@pytest.mark.parametrize("remark", ["{}s are busy now", "{}s are exhausting these days"])
def test_a_remark_on_a_day_does_not_end_what_is_done_on_it(day, known, remark):
    assert judge([remark.format(day)], [known.format(day)])[0].action is Action.ADD


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("Vivo en Madrid y tengo un perro", "Vivo en Madrid y tengo un gato"),
        ("I own a van", "I sold the van" + ", and then I thought again" * 10),
    ],
)
def test_what_the_network_was_not_trained_to_read_is_kept(known, said):
    assert judge([said], [known])[0].action is Action.ADD


WORDS = "I my a not no sold van is live in Leeds York and , : maybe now two 5 dog died 's to of"
TEXTS = st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join) | st.text(max_size=20)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(TEXTS, max_size=5), st.lists(TEXTS, max_size=5))
def test_any_texts_get_verdicts_that_target_only_what_is_current(incoming, known):
    verdicts = judge(incoming, known)
    assert len(verdicts) == len(incoming)
    current = set(range(len(known)))
    for position, verdict in enumerate(verdicts, len(known)):
        assert set(verdict.targets) <= current
        if verdict.action in {Action.REPLACE, Action.RETIRE}:
            current -= set(verdict.targets)
        if verdict.action in {Action.ADD, Action.REPLACE}:
            current.add(position)


OWNED = st.sampled_from(["dog", "cat", "van", "car", "son", "wife", "boat", "bike", "flat"])
HAVING = st.sampled_from(["I have a {}", "Has a {}", "We've got a {} called Max", "My {} is ten"])
PARTS = st.sampled_from(["collar", "bed", "insurance", "key", "membership", "friend", "old cover"])
ENDINGS = st.sampled_from(
    [
        *("I lost my {}", "I sold my {}", "We got rid of our {}", "I cancelled the {}"),
        *("My {} died", "My {} was stolen", "I no longer have my {}", "My {} has expired"),
        *("I don't have the {} any more", "I gave my {} away", "I replaced my {} with a new one"),
    ]
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(OWNED, HAVING, PARTS, ENDINGS, st.sampled_from(["'s", "’s"]))
def test_what_becomes_of_a_possession_never_ends_its_owner(owner, having, part, ending, mark):
    (verdict,) = judge([ending.format(f"{owner}{mark} {part}")], [having.format(owner)])
    assert verdict.action is Action.ADD


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("I prefer email", "I didn't get the email"),
        ("I prefer email", "I'm not getting the emails"),
        ("I play tennis", "I'm not playing tennis this week"),
        ("I bank with Chase", "I left my card at Chase"),
    ],
)
def test_one_occasion_leaves_a_standing_fact_alone(known, said):
    assert judge([said], [known])[0].action is Action.ADD


@pytest.mark.parametrize(
    ("known", "said"),
    [("I prefer texts", "stop texting me just call"), ("I drive a Ford", "i drive a kia now")],
)
def test_a_change_needs_no_capitals_or_commas(known, said):
    assert judge([said], [known])[0].action in {Action.REPLACE, Action.RETIRE}


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("I'm vegetarian", "I'm eating meat again"),
        ("Works at Barclays", "My new employer is Lloyds"),
        ("I have a van", "I sold the van this week"),
        ("I go to the gym", "I've also cancelled the gym"),
        ("Has a terrier, Pip", "Pip's no longer with us"),
        ("I pay by cheque", "I think I'll pay by direct debit from now on"),
    ],
)
def test_a_lasting_change_ends_a_fact_however_casually_it_is_told(known, said):
    assert judge([said], [known])[0].action in {Action.REPLACE, Action.RETIRE}


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("I can never do mornings, I'm at work", "I can't drive at night"),
        ("Strong, two sugars", "Anything heavy needs two people"),
        ("Mornings generally work better for me", "Evening classes tend to work best for me"),
        ("I can't drive at night", "Doesn't drive"),
        ("Never Fridays", "Fridays are usually best"),
        ("Fridays are usually best", "I can't do Friday"),
        ("Wears latex gloves", "I should probably mention that latex gives me a rash"),
    ],
)
def test_news_is_not_lost_to_a_memory_that_is_a_little_like_it(known, said):
    assert judge([said], [known])[0].action not in {Action.CONFIRM, Action.DISCARD}
