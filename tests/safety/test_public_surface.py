import pytest
from public_surface import LISTING, surface


@pytest.mark.smoke
def test_nothing_public_is_removed_renamed_or_renumbered():
    missing = set(LISTING.read_text(encoding="utf-8").splitlines()) - set(surface())
    assert sorted(missing) == [], "users' scripts or saved files depend on these"


def test_everything_public_is_listed():
    unlisted = set(surface()) - set(LISTING.read_text(encoding="utf-8").splitlines())
    assert sorted(unlisted) == [], "add these with: python -m tests.safety.public_surface"
