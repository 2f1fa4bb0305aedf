"""Seeded memories, queries and calls of a travel and home-services desk. All are model-written."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from random import Random

from benchmarks.datasets.call import Json

_LATEST = datetime(2026, 6, 1, 9, tzinfo=UTC)
_ATTEMPTS = 1_000
_WORDS = {
    slot: [word.strip() for word in words.split(",")]
    for slot, words in {
        "city": """Lisbon, Denver, Osaka, Leeds, Austin, Nairobi, Toronto, Seville, Perth, Boston,
            Krakow, Lyon, Dublin, Phoenix, Bergen, Naples, Calgary, Porto, Tampa, Zurich""",
        "name": """Maya, Tomas, Priya, Owen, Lucia, Kenji, Amara, Felix, Noor, Hugo, Ingrid, Dev,
            Rosa, Callum, Mei, Idris""",
        "relative": "daughter, son, wife, husband, mother, father, sister, brother, neighbour",
        "day": "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday",
        "time": "early morning, late morning, early afternoon, late afternoon, evening",
        "item": """dishwasher, boiler, router, washing machine, television, laptop, fridge, oven,
            doorbell, printer, thermostat, sofa, bicycle, mattress""",
        "fault": "leaking, rattling, overheating, cutting out, squeaking, falling apart",
        "place": "side gate, garage, front desk, back porch, parcel locker, corner shop",
        "dish": "sushi, risotto, falafel, ramen, paella, curry, tacos, dumplings, gnocchi",
        "seat": "an aisle seat, a window seat, extra legroom, the front row, the quiet coach",
        "hotel": "Harbour Inn, Grand Central, Maple Lodge, Old Mill, Park View, Blue Authenticator",
        "channel": "email, text message, post, phone",
        "hobby": "tennis, pottery, sailing, chess, choir, climbing, swimming, salsa",
        "few": "two, three, four, five, six",
    }.items()
}
# A memory, the words that it came from, and a question that it answers.
_TOPICS = (
    (
        "Prefers {seat} on trips to {city} with their {relative}.",
        "When I go to {city} with my {relative} I always prefer {seat}.",
        "Where do they like to sit when going to {city} on a {day} with {name}?",
    ),
    (
        "Parcels on {day}s are to be left at the {place}, for {name} to collect.",
        "Please always leave my {day} parcels at the {place}, {name} picks them up.",
        "Where should the new {item} be left if it comes on {day} {time}?",
    ),
    (
        "The {item} bought in {city} has been {fault} for {few} weeks.",
        "My {item}, the one from your {city} shop, has been {fault} for {few} weeks now.",
        "Did they report the {item} {fault} to the {city} branch?",
    ),
    (
        "Their {relative} {name} lives in {city}.",
        "My {relative} {name} lives in {city}, so I'm there quite a lot.",
        "Does their {relative} live in {city}, or is that {name}?",
    ),
    (
        "Booked {few} nights at the {hotel} in {city}, from {day}.",
        "Yes, {few} nights at the {hotel} in {city} from {day}, that's right.",
        "How long is the stay at the {hotel} in {city} that starts on {day}?",
    ),
    (
        "Wants news about the {item} by {channel}, in the {time}.",
        "I prefer to hear about the {item} by {channel}, ideally in the {time}.",
        "Can we reach them by {channel} on {day} {time} about the {item}?",
    ),
    (
        "Likes {dish} when eating out in {city} with {name}.",
        "I love {dish}, {name} and I have it whenever we're in {city}.",
        "Would {dish} suit a dinner for {few} in {city}?",
    ),
    (
        "Cannot take visits on {day}s in the {time}, because of {hobby}.",
        "I can never do {day}s in the {time}, that's when I have {hobby}.",
        "Is {day} {time} free for an engineer to look at the {item}?",
    ),
)
_EXCHANGES = (
    ("Let me just pull that up for you.", "Sure, take your time."),
    ("Is this about the {item}?", "Yes, and I also wanted to ask about {city}."),
    ("We have a slot on {day} in the {time}.", "Hmm, is there anything later than that?"),
    ("That usually takes {few} working days.", "Okay, that's not too bad."),
    ("Sorry, the system is a little slow today.", "No problem, I can wait."),
    ("Would you like to hear about the {hotel}?", "Not today, thanks."),
)
_BOOKING_EVERY = 20
INVITATION = "Is there anything else that I should know?"
"""What the caller says after this is worth keeping."""


class Workload:
    def __init__(self, seed: int = 0) -> None:
        self._random = Random(seed)
        self._given: set[str] = set()

    def memory(self) -> Json:
        """One that it has not given before, as `POST /v1/users/ID/memories` takes it."""
        text, quote = self._fresh(slice(0, 2))
        occurred_at = _LATEST - timedelta(days=7 * self._random.randrange(50))
        return {"text": text, "quote": quote, "occurred_at": occurred_at.isoformat()}

    def query(self) -> str:
        """One that it has not given before, so that no cache can answer it."""
        return self._fresh(slice(2, 3))[0]

    def call(self, turns: int = 20) -> list[Json]:
        """In each 20 turns: two statements worth keeping, a booking by a tool, and small talk."""
        stretches = range(0, turns, _BOOKING_EVERY)
        return [turn for _ in stretches for turn in self._stretch()][:turns]

    def _stretch(self) -> Iterator[Json]:
        for place in range(9):
            if place in {1, 5}:
                agent = INVITATION
                (caller,) = self._filled(self._random.choice(_TOPICS)[1])
            else:
                agent, caller = self._filled(*self._random.choice(_EXCHANGES))
            yield {"role": "agent", "text": agent}
            yield {"role": "caller", "text": caller}
        hotel, city, nights = self._filled("{hotel}", "{city}", "{few}")
        yield {
            "role": "tool",
            "name": "book_hotel",
            "status": "ok",
            "arguments": {"hotel_name": hotel, "city": city, "nights": nights},
            "result": {"reference": f"HB{self._random.randrange(10_000, 100_000)}"},
        }
        yield {"role": "agent", "text": f"You're booked in at the {hotel} in {city}."}

    def _fresh(self, parts: slice) -> list[str]:
        for _ in range(_ATTEMPTS):
            texts = self._filled(*self._random.choice(_TOPICS)[parts])
            if texts[0] not in self._given:
                self._given.add(texts[0])
                return texts
        raise LookupError("This workload has nothing new left to say.")

    def _filled(self, *templates: str) -> list[str]:
        words = {slot: self._random.choice(choices) for slot, choices in _WORDS.items()}
        return [template.format_map(words) for template in templates]
