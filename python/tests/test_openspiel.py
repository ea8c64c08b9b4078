import pytest

import poise

pyspiel = pytest.importorskip("pyspiel")
from open_spiel.python.algorithms import exploitability  # noqa: E402


@pytest.mark.parametrize(
    "name",
    ["kuhn_poker", "leduc_poker", "liars_dice(dice_sides=3)", "goofspiel(num_cards=3)"],
)
@pytest.mark.parametrize("max_calls", [5, None])
def test_openspiel_confirms_the_exploitability(name, max_calls):
    game = pyspiel.load_game(name)
    result = poise.solve_game(game, max_calls=max_calls)
    policy = poise.to_openspiel(result, game)
    theirs = exploitability.exploitability(policy.game, policy)
    assert result.exploitability == pytest.approx(theirs, abs=1e-12)
    assert result.converged or max_calls


@pytest.mark.parametrize(
    ("ours", "name"),
    [
        (poise.kuhn_poker(), "kuhn_poker"),
        (poise.leduc_poker(), "leduc_poker"),
        (poise.liars_dice(4), "liars_dice(dice_sides=4)"),
    ],
)
def test_the_built_in_games_are_openspiels(ours, name):
    theirs = poise.from_openspiel(name)
    assert repr(ours) == repr(theirs)
    for options in {"max_calls": 0}, {}:
        a, b = poise.solve_game(ours, **options), poise.solve_game(theirs, **options)
        assert (a.lower, a.upper) == pytest.approx((b.lower, b.upper), abs=1e-8)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("kuhn_poker(players=3)", "3 players"),
        ("matrix_pd", "not constant-sum"),
        ("liars_dice_ir(dice_sides=3)", "imperfect recall"),
        ("chess", "far more than the limit"),
        ("kuhn", "no game 'kuhn'"),
    ],
)
def test_other_games_are_refused_with_the_cause(name, words):
    with pytest.raises(ValueError, match=words):
        poise.from_openspiel(name)
