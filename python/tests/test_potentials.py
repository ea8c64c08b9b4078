import json
import multiprocessing
import pickle
from decimal import Decimal

import numpy as np
import pytest

import poise

BUILT_IN = [poise.Entropy(), poise.Tsallis(0.3), poise.LogBarrier(), poise.Euclidean()]


def entropy_term(x):
    return x * np.log(x) - x


def own_entropy():
    return poise.Potential(psi=np.exp, psi_prime=np.exp, f=entropy_term, f_prime=np.log)


def test_matches_fifty_digit_arithmetic(data):
    plain = {
        "entropy": poise.Entropy,
        "log_barrier": poise.LogBarrier,
        "euclidean": poise.Euclidean,
    }
    for group in json.loads((data / "potential_vectors.json").read_text())["potentials"]:
        potential = poise.Tsallis(group["q"]) if "q" in group else plain[group["potential"]]()
        for case in group["cases"]:
            assert potential.normalize(case["theta"]) == pytest.approx(case["x"], 1e-13, 1e-300)
            assert potential.lambda_(case["theta"]) == pytest.approx(case["lambda"], 1e-13, 1e-14)


@pytest.mark.parametrize("potential", [*BUILT_IN, own_entropy()], ids=repr)
def test_normalize_is_psi_at_lambda_along_the_last_axis(potential):
    theta = np.random.default_rng(0).standard_normal((5, 3, 2)).T
    x = pickle.loads(pickle.dumps(potential)).normalize(theta)
    np.testing.assert_allclose(x.sum(axis=-1), 1, rtol=1e-14)
    shifted = theta + potential.lambda_(theta)[..., None]
    np.testing.assert_allclose(x, potential.psi(shifted), atol=1e-14)
    np.testing.assert_array_equal(x[1, 2], potential.normalize(theta[1, 2].tolist()))
    assert potential.normalize([-np.inf, 3]).tolist() == [0, 1]
    assert potential.normalize(np.empty((0, 4))).shape == (0, 4)


@pytest.mark.parametrize("potential", [*BUILT_IN, own_entropy()], ids=repr)
def test_the_divergence_is_that_of_f(potential):
    theta = np.array([0.1, 0.3, -0.2])
    x, y = np.array([0.2, 0.7, 0.1]), potential.normalize(theta)
    expected = np.sum(potential.f(x) - potential.f(y)) - theta @ (x - y)
    assert potential.divergence(x, y) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("q", [0, 0.01, 0.3, 0.5, 0.9, 1])
def test_psi_and_f_keep_their_digits_over_all_doubles(q):
    rng, potential, p = np.random.default_rng(0), poise.Tsallis(q), 1 / (1 - q) if q < 1 else 0
    x = np.r_[0, 5e-324, 1, 1e308, 10 ** rng.uniform(-320, 308, 999), rng.uniform(0.5, 2, 999)]
    with np.errstate(all="ignore"):
        if q == 1:
            u = np.r_[-np.inf, -1e300, 1e300, rng.uniform(-750, 715, 999)]
            psi, f = np.exp(u), np.where(x > 0, x * (np.log(x) - 1), 0)
        else:
            u = -np.r_[np.inf, x[1:]]
            psi, f = (-u / p) ** -p, -(x**q) / (q * (1 - q)) if q > 0 else -np.log(x)
    np.testing.assert_allclose(potential.psi(u), psi, rtol=1e-15 * max(1.5, p / 2), atol=1e-322)
    np.testing.assert_allclose(potential.f(x), f, rtol=1.5e-15, atol=1e-321)


@pytest.mark.parametrize("q", [0, 0.01, 0.3, 0.5, 1])
def test_a_long_divergence_is_its_formula_and_heeds_each_zero(q):
    potential, (x, y) = poise.Tsallis(q), np.random.default_rng(0).dirichlet(np.ones(70_001), 2)
    if q in (0, 1):
        terms = x * np.log(x / y) - x + y if q == 1 else x / y - 1 - np.log(x / y)
    else:
        terms = (y**q - x**q + q * y ** (q - 1) * (x - y)) / (q * (1 - q))
    x[[5, -1]] = y[[5, -1]] = terms[[5, -1]] = 0
    assert potential.divergence(x, y) == pytest.approx(terms.sum(), rel=1e-12)
    y[60_000] = 0
    assert potential.divergence(x, y) == np.inf
    x[69_000] = -1
    for action in (lambda: potential.divergence(x, y), lambda: potential.f(x)):
        with pytest.raises(ValueError, match="-1 at index 69000"):
            action()


@pytest.mark.parametrize("q", [0.001, 0.01, 0.25, 0.7, 0.999])
def test_the_divergence_keeps_its_digits_at_any_size(q):
    rng, power = np.random.default_rng(0), Decimal(q)
    for x, y in [(1, 1e17), (2e17, 1e17), (0, 1e40), *10 ** rng.uniform(-60, 60, (30, 2))]:
        a, b = Decimal(x), Decimal(y)
        exact = (b**power - a**power + power * b ** (power - 1) * (a - b)) / (power * (1 - power))
        found = poise.Tsallis(q).divergence([x, 1e17, 0], [y, 1e17, 0])
        assert found == pytest.approx(float(exact), rel=1e-12, abs=0)


@pytest.mark.parametrize("q", [0, 0.3, 0.5, 0.7, 1])
def test_a_negative_zero_is_a_weight_of_zero(q):
    assert poise.Tsallis(q).divergence([0.5, 0.5], [1, -0.0]) == np.inf


def test_your_own_formulas_get_many_rows_at_once_and_treat_each_as_if_alone():
    seen = []
    own = poise.Potential(lambda u: seen.append(u) or np.exp(u), np.exp, entropy_term, np.log)
    rng = np.random.default_rng(0)
    theta = rng.normal(size=(3001, 10)) * 10.0 ** rng.integers(-3, 3, (3001, 1))
    theta[::7, 2] = -np.inf
    seen.clear()
    x = own.normalize(theta)
    assert len(seen) < 50 and all(np.isfinite(u).all() for u in seen)
    np.testing.assert_allclose(x, poise.Entropy().normalize(theta), rtol=1e-12, atol=1e-290)
    np.testing.assert_allclose(own.lambda_(theta), poise.Entropy().lambda_(theta), atol=1e-13)
    assert x[-9:].tolist() == [own.normalize(row).tolist() for row in theta[-9:]]
    theta[2000, 3] = np.nan
    with pytest.raises(ValueError, match="row 2000, theta is nan at index 3"):
        own.normalize(theta)

    over = poise.Product(*[poise.Simplex(2), poise.Simplex(5, 3)] * 100)
    learners = [poise.MirrorDescent(over, mirror, 0.5) for mirror in (own, poise.Entropy())]
    seen.clear()
    for learner in learners:
        learner.tell(np.sin(np.arange(700)))
    assert len(seen) < 20
    np.testing.assert_allclose(learners[0].ask(), learners[1].ask(), rtol=1e-13)


def test_rounding_does_not_add_up_over_a_million_ties():
    n = 10**6
    theta = np.append(0, np.full(n - 1, -0.7))
    top = 1 / (1 + (n - 1) * np.exp(-0.7))
    assert poise.Entropy().normalize(theta)[0] == pytest.approx(top, rel=1e-13, abs=0)
    assert poise.Euclidean().normalize(theta)[1] == pytest.approx((1 - 0.7) / n, abs=1e-15)


def test_tsallis_nears_entropy():
    softmax = np.array([1, 1, np.e]) / (2 + np.e)
    for gap in (1e-3, 1e-8, 1e-15, 0):
        assert poise.Tsallis(1 - gap).normalize([0, 0, 1]) == pytest.approx(
            softmax, abs=gap + 1e-15
        )


def test_your_own_potential_drives_a_learner_and_its_books():
    own, built_in = (
        poise.RegretInequality(poise.Simplex(3), mirror) for mirror in (own_entropy(), BUILT_IN[0])
    )
    for loss in np.random.default_rng(1).random((30, 3)):
        own = pickle.loads(pickle.dumps(own))
        own.tell(loss)
        built_in.tell(loss)
    np.testing.assert_allclose(own.ask(), built_in.ask(), rtol=1e-9)
    assert own.against().two_step_bound == pytest.approx(built_in.against().two_step_bound)


def test_the_books_are_the_sums_that_they_claim():
    potential, u = poise.Tsallis(0.5), np.array([0.6, 0.4, 0])
    options = (poise.Simplex(3), potential, poise.Step(0.5, "1/sqrt(n)"))
    books, learner = poise.RegretInequality(*options), poise.TwoStepMirrorDescent(*options)
    sums, distances = np.zeros(4), []
    for t, loss in enumerate(np.random.default_rng(2).random((40, 3)), 1):
        x, step = learner.ask(), 0.5 / np.sqrt(t)
        books.tell(loss)
        learner.tell(loss)
        distances.append(potential.divergence(u, x))
        sums += [
            loss @ (x - u),
            (distances[-1] - potential.divergence(u, learner.ask())) / step,
            *(
                loss @ (x - y) - potential.divergence(y, x) / step
                for y in (learner.ask(), learner.intermediate)
            ),
        ]
    terms = books.against(u)
    assert [terms.regret, terms.divergence, terms.stability, terms.two_step_stability] == (
        pytest.approx(sums, rel=1e-10)
    )
    assert terms.first == pytest.approx(distances[0])
    assert terms.farthest >= max(distances)
    assert terms.steps == "non-increasing"


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda: poise.Tsallis(1.5), "between 0 and 1"),
        (
            lambda: poise.Entropy().normalize([[0, 1], [np.nan, 0]]),
            "row 1, theta is nan at index 0",
        ),
        (lambda: poise.Entropy().normalize(np.ma.array([0.0, 1], mask=[0, 1])), "index 1"),
        (lambda: poise.Tsallis(0.5).normalize([-np.inf] * 10), "every entry of theta is -inf"),
        (lambda: own_entropy().normalize([0, np.inf]), "index 1"),
        (lambda: poise.Entropy().normalize([]), "at least one"),
        (lambda: poise.Entropy().normalize(3.0), "vector"),
        (lambda: poise.LogBarrier().psi([-1, 0]), "defined below 0"),
        (lambda: poise.Entropy().f(-1), "negative"),
        (lambda: poise.Potential(np.exp, np.exp, np.log, np.log), "derivative of f"),
        (lambda: poise.MirrorDescent(poise.Ball(2), poise.LogBarrier()), "Simplex"),
    ],
)
def test_bad_input_is_a_value_error(action, words):
    with pytest.raises(ValueError, match=words):
        action()


@pytest.mark.parametrize("n", [9_999, 10_000, 70_001, 600_000])
@pytest.mark.parametrize("size", [1, 1e-2, 1e-6])
@pytest.mark.parametrize("hole", [0, 3000])
def test_long_projections_agree_with_sorting(n, size, hole):
    theta = size * np.random.default_rng(n).standard_normal(n)
    theta[100 : 100 + hole] = -np.inf
    ordered = np.sort(theta[np.isfinite(theta)].astype(np.longdouble))[::-1]
    shift = ((ordered.cumsum() - 1) / np.arange(1, len(ordered) + 1)).max()
    assert np.abs(poise.Euclidean().normalize(theta) - np.maximum(theta - shift, 0)).sum() < 1e-12
    theta[-1] = np.nan
    with pytest.raises(ValueError, match="nan"):
        poise.Euclidean().normalize(theta)


@pytest.mark.parametrize("near_top", [1, 253, 256, 700])
def test_a_long_sparse_projection_is_zero_elsewhere(near_top):
    theta = np.full(20_003, -5.0)
    theta[1000:3000] = -np.inf
    theta[-near_top:] = -0.5
    theta[-1] = 0.75 if near_top == 1 else 0.25
    x = poise.Euclidean().normalize(theta)
    assert not x[:-near_top].any()
    np.testing.assert_allclose(x[-near_top:], poise.Euclidean().normalize(theta[-near_top:]))
    for bad in (np.nan, np.inf):
        theta[5000] = bad
        with pytest.raises(ValueError, match="index 5000"):
            poise.Euclidean().normalize(theta)
    with pytest.raises(ValueError, match="every entry"):
        poise.Euclidean().normalize(np.full(20_003, -np.inf))


LARGE = [poise.Entropy(), poise.Tsallis(0.5), poise.Tsallis(0.7), poise.LogBarrier()]


@pytest.mark.parametrize("potential", LARGE, ids=repr)
@pytest.mark.parametrize("spread", [1, 300, 1e200])
def test_a_long_vector_with_empty_stretches_is_normalised_as_its_few_entries(potential, spread):
    rng = np.random.default_rng(0)
    places, few = rng.choice(70_001, 60, replace=False), 1e9 + spread * rng.normal(size=60)
    theta, expected = np.full(70_001, -np.inf), np.zeros(70_001)
    theta[places], expected[places] = few, potential.normalize(few)
    np.testing.assert_allclose(potential.normalize(theta), expected, rtol=1e-12, atol=1e-300)
    assert potential.lambda_(theta) == pytest.approx(potential.lambda_(few), rel=1e-14)


@pytest.mark.parametrize("potential", LARGE, ids=repr)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_entry_of_a_large_input_is_found_on_any_thread(potential, bad):
    theta = np.zeros(200_000)
    theta[[150_001, 190_000]] = bad
    with pytest.raises(ValueError, match="at index 150001"):
        potential.normalize(theta)
    with pytest.raises(ValueError, match=r"in row 15000, .* at index 1;"):
        potential.normalize(theta.reshape(-1, 10))
    with pytest.raises(ValueError, match="every entry"):
        potential.normalize(np.full(200_000, -np.inf))


def normalized(potential, theta):
    return potential.normalize(theta)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("potential", LARGE, ids=repr)
def test_large_inputs_give_the_same_bits_on_one_thread(potential):
    theta = np.random.default_rng(1).normal(size=300_000)
    x, rows = potential.normalize(theta), potential.normalize(theta.reshape(-1, 30))
    np.testing.assert_allclose(x, potential.psi(theta + potential.lambda_(theta)), rtol=1e-9)
    assert rows[9000].tolist() == potential.normalize(theta[270_000:270_030]).tolist()
    # A forked child works on one thread.
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(normalized, (potential, theta)).tolist() == x.tolist()
