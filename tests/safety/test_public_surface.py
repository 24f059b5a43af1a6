import pytest
from public_surface import LISTING, only_gained_arguments, surface


@pytest.mark.smoke
def test_nothing_public_is_removed_renamed_or_renumbered():
    missing = set(LISTING.read_text(encoding="utf-8").splitlines()) - set(surface())
    assert sorted(missing) == [], "users' scripts or saved files depend on these"


def test_everything_public_is_listed():
    unlisted = set(surface()) - set(LISTING.read_text(encoding="utf-8").splitlines())
    assert sorted(unlisted) == [], "add these with: python -m tests.safety.public_surface"


@pytest.mark.parametrize(
    ("new", "holds"),
    [
        ("f(a, b=1, c=False)", True),
        ("f(a, b=1, c=())", True),
        ("f(a, c=False, b=1)", False),
        ("f(a, b=1, c)", False),
        ("f(a, b=12)", False),
        ("f(a)", False),
        ("g(a, b=1, c=2)", False),
    ],
)
def test_a_signature_may_gain_only_last_arguments_with_defaults(new, holds):
    assert only_gained_arguments("f(a, b=1)", new) == holds
