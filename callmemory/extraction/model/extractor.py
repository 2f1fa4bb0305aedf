"""The Extractor and Reviewer protocols, answered by a model."""

from functools import partial

from callmemory.extraction.model.facts import find_facts
from callmemory.extraction.model.review import review_facts
from callmemory.extraction.model.transport import Transport
from callmemory.extraction.model.verdicts import judge_claims


class ModelExtractor:
    """Asks again only for a reply that was cut off. Other retries are the workflow's job."""

    def __init__(self, transport: Transport) -> None:
        self.extract = partial(find_facts, transport)
        self.review = partial(review_facts, transport)
        self.judge = partial(judge_claims, transport)
        self.close = transport.close
