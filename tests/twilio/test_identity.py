"""Whose profile an identifier, or a profile's id, may open."""

import asyncio

import pytest

from tests.support.stack import eventually
from tests.twilio.clients import OPEN_LOOKUP, PHONE, Wire

EMAIL = "ann@example.com"


async def test_only_a_user_id_opens_a_verified_profile(wire):
    ann = await wire.create(userId="ann", phone=PHONE, email=EMAIL)
    await wire.observe(ann, "Lives in Lisbon.")
    await wire.ask("POST", f"/{ann}/Identifiers", {"idType": "mobile", "value": PHONE})

    assert await wire.look_up("ann", "userId") == await wire.look_up("ann", "user_id") == [ann]
    for id_type, value in (("phone", PHONE), ("email", EMAIL), ("mobile", PHONE)):
        assert await wire.look_up(value, id_type) == []

    stranger = await wire.create(phone=PHONE, email=EMAIL)
    assert stranger != ann
    assert await wire.recalled(stranger) == []
    assert await wire.look_up(PHONE) == [stranger]
    assert (
        await wire.status("PATCH", f"/{stranger}", {"traits": {"Contact": {"userId": "ann"}}})
        == 400
    )
    claim = {"idType": "userId", "value": "ann"}
    assert await wire.status("POST", f"/{stranger}/Identifiers", claim) == 400


async def test_a_policy_lets_a_phone_open_a_verified_profile(embedded_stack):
    wire = Wire(await embedded_stack.api(policy=OPEN_LOOKUP))
    guest = await wire.create(phone=PHONE)
    ann = await wire.create(userId="ann", phone=PHONE)
    assert await wire.look_up(PHONE) == [ann, guest]
    assert await wire.look_up(f"sip:{PHONE}@carrier.example", "email") == [ann, guest]
    assert await wire.create(phone=PHONE) == ann

    bob = {"traits": {"Contact": {"userId": "bob", "phone": PHONE}}}
    assert await wire.status("POST", "", bob) == 409
    await wire.create(userId="ann", phone="+14155550199")
    assert await wire.look_up(PHONE) == [guest]
    assert await wire.status("POST", "", bob) == 202


async def test_a_number_outside_the_contact_group_keys_nothing(wire):
    traits = {"Contact": {"email": EMAIL}, "NextOfKin": {"phone": PHONE}}
    await wire.ask("POST", "", {"traits": traits})
    assert await wire.look_up(PHONE) == []


async def test_a_removed_trait_no_longer_leads_to_the_profile(wire):
    guest = await wire.create(phone=PHONE, email=EMAIL)
    await wire.ask("PATCH", f"/{guest}", {"traits": {"Contact": {"phone": None}}})
    assert (await wire.ask("GET", f"/{guest}"))["traits"] == {"Contact": {"email": EMAIL}}
    assert (await wire.look_up(PHONE), await wire.look_up(EMAIL, "email")) == ([], [guest])


async def test_redaction_does_not_make_two_addresses_one(wire):
    addresses = ("diabetes.team@example.com", "asthma.team@example.com")
    first, second = [await wire.create(email=address) for address in addresses]
    assert first != second
    assert await wire.look_up(addresses[0], "email") == [first]


async def test_withheld_callers_key_nothing(wire):
    known = await wire.create(phone=PHONE)
    for id_type, value in (
        ("phone", "anonymous"),
        ("phone", "+266696687"),
        ("phone", "7378742833"),
        ("phone", ""),
        ("email", "sip:anonymous@anonymous.invalid"),
        ("email", "Restricted@carrier.example"),
        ("whatsapp", "whatsapp:+266696687"),
        ("mobile", "+266696687"),
    ):
        withheld = {"idType": id_type, "value": value}
        assert await wire.status("POST", "", {"traits": {"Contact": {id_type: value}}}) == 400
        assert await wire.status("POST", f"/{known}/Identifiers", withheld) == 400
        assert await wire.look_up(value, id_type) == []


async def test_one_number_sent_many_times_at_once_makes_one_guest(api):
    wire = Wire(api)
    assert len(set(await asyncio.gather(*(wire.create(phone=PHONE) for _ in range(6))))) == 1


async def test_guests_follow_the_policy(embedded_stack):
    wire = Wire(await embedded_stack.api(policy={"guests": {"enabled": False}}))
    assert await wire.status("POST", "", {"traits": {"Contact": {"phone": PHONE}}}) == 403

    wire = Wire(await embedded_stack.api(policy={"guests": {"hours": 0.0001}}))
    guest = await wire.create(phone=PHONE)

    async def has_expired():
        return await wire.status("GET", f"/{guest}") == 404

    await eventually(has_expired)
    assert await wire.look_up(PHONE) == []
    assert await wire.create(phone=PHONE) != guest


@pytest.mark.parametrize("by_phone", [False, True])
async def test_calls_share_a_guest_only_if_the_tenant_keys_them_by_phone(embedded_stack, by_phone):
    api = await embedded_stack.api(policy={"guests": {"by_phone": by_phone}})
    wire = Wire(api)
    await wire.observe(await wire.create(phone=PHONE), "Lives in Lisbon.")
    assert ("Lisbon" in (await api.start(phone=PHONE))["context"]["text"]) is by_phone
    await api.start(phone="+14155550199")
    assert bool(await wire.look_up("+14155550199")) is by_phone


async def test_another_tenants_profile_is_an_unknown_one_on_every_route(embedded_stack, wire):
    ann = await wire.create(userId="ann", phone=PHONE)
    await wire.observe(ann, "Lives in Lisbon.")
    await wire.ask("POST", f"/{ann}/ConversationSummaries", {"summaries": [{"content": "Rang."}]})
    before = await wire.recall(ann)
    names = {
        "observationId": before["observations"][0]["id"],
        "summaryId": before["summaries"][0]["id"],
        "idType": "phone",
    }
    bodies = {
        "twilio_patch_profile": {"traits": {"Contact": {"phone": None}}},
        "twilio_add_identifier": {"idType": "email", "value": EMAIL},
        "twilio_patch_identifier": {"oldValue": PHONE, "newValue": "+14155550199"},
        "twilio_create_observations": {"observations": [{"content": "Lives in Oslo."}]},
        "twilio_create_summaries": {"summaries": [{"content": "Moved."}]},
    }
    other = Wire(await embedded_stack.api(policy=OPEN_LOOKUP))
    routes = [
        (
            method,
            path.partition("{profileId}")[2].format(**names),
            bodies.get(op["operationId"], {}),
        )
        for path, operations in (await wire.api.get("/openapi.json"))["paths"].items()
        for method, op in operations.items()
        if "{profileId}" in path
    ]
    assert len(routes) == 21
    for method, path, body in routes:
        theirs = await other.send(method, f"/{ann}{path}", body)
        nobodys = await other.send(method, f"/mem_profile_{'0' * 26}{path}", body)
        assert (theirs.status_code, theirs.text) == (404, nobodys.text)
    assert await other.look_up(PHONE) == await other.look_up("ann", "userId") == []
    assert (await wire.recall(ann))["observations"] == before["observations"]


async def test_keys_and_roles(embedded_stack, wire):
    ann = await wire.create(userId="ann")
    await wire.observe(ann, "Lives in Lisbon.")
    (observation,) = await wire.observations(ann)
    data = Wire(await embedded_stack.api(wire.api.tenant, roles=["data"]))
    voice = Wire(await embedded_stack.api(wire.api.tenant, roles=["voice"]))
    call_token = (await wire.api.start("ann"))["call_token"]

    assert await data.status("GET", f"/{ann}") == 200
    assert await data.status("DELETE", f"/{ann}") == 403
    assert await data.status("DELETE", f"/{ann}/Observations/{observation['id']}") == 403
    assert await voice.status("GET", f"/{ann}") == 403
    assert await wire.status("GET", f"/{ann}", auth=("anyone", call_token)) == 403
    for options in (
        {"auth": ("anyone", "wrong")},
        {"auth": None},
        {"auth": None, "headers": {"Authorization": "Basic !"}},
    ):
        refusal = await wire.send("GET", f"/{ann}", **options)
        assert (refusal.status_code, refusal.json()["code"]) == (401, 20003)
        assert refusal.headers["WWW-Authenticate"].startswith("Basic")
