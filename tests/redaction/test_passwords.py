import pytest

from tests.redaction.calls import check


@pytest.mark.parametrize(
    "script",
    [
        "C: My login is Jane and {sunflower|PASSWORD}.",
        "C: My username is jsmith and then {Tiger Lily|PASSWORD}.",
        "C: My login details are jsmith, {sunflower|PASSWORD}.",
        "C: I sign in as jane with {sunflower|PASSWORD}.",
        "C: I can't log in. I keep typing {purple monkey|PASSWORD} and it says wrong.",
        "C: I always use {sunflower|PASSWORD} for everything.",
        "C: I'm locked out. / A: What are you entering? / C: {Purple monkey|PASSWORD}.",
        "C: The VPN refuses me with {capital W, winter, underscore, seven|PASSWORD}.",
        "C: I changed it to {Arsenal oh four|PASSWORD} and it won't let me in.",
        "A: I've reset it to {Welcome one two three|PASSWORD}.",
        "C: It was {Pipoca@771|PASSWORD} last week.",
        "C: Mein Login ist jmueller und {Sonnenblume|PASSWORD}.",
        "C: Je me connecte avec jdupont et {tournesol|PASSWORD}.",
        "C: Depois meto {Sardinha_62|PASSWORD} e dá erro.",
    ],
)
def test_a_password_goes_though_nobody_calls_it_one(script):
    check(script)


@pytest.mark.parametrize(
    "script",
    [
        "C: My password is {wrong way round|PASSWORD}.",
        "C: My password is {never give up|PASSWORD}.",
        "C: My password is {the same old story 9|PASSWORD}.",
        "C: The password, I think, is {summer breeze|PASSWORD}.",
        "A: What's your password? / C: {I love pizza|PASSWORD}.",
        "C: Minha senha é {nova vida 22|PASSWORD}.",
        "C: My PIN is {sunflower|PIN}.",
    ],
)
def test_a_password_goes_though_it_reads_like_a_remark(script):
    check(script)


@pytest.mark.parametrize(
    "remark",
    [
        "My password is too long.",
        "My password is not working on the website.",
        "My password is saved in the browser.",
        "My PIN is compromised.",
        "I can't log in on my iPhone 15. I tried Chrome and I entered my email.",
        "I can't log in. My username is jsmith and I live in Leeds.",
        "I can't log in. My email is jane underscore doe at example dot com.",
    ],
)
def test_talk_about_signing_in_stays(remark):
    check(f"C: {remark}")
