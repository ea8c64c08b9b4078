"""Seeded game trees, and an independent solver and best response for them."""

import random

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from poise import Chance, Move

PAYOFFS = {
    "uniform": lambda rng: rng.uniform(-1, 1),
    "ties": lambda rng: rng.randint(-1, 1),
    "scaled": lambda rng: rng.gauss(0, 1) * 10 ** rng.uniform(-2, 2),
    "penalties": lambda rng: rng.choice([-1e5, 1e5]) if rng.random() < 0.04 else rng.randint(-5, 5),
}


def random_tree(seed, payoffs="uniform", depth=5, openness=0.3):
    """Who moves depends on what is public, and each move is seen by the other player or not."""
    rng = random.Random(seed)

    def node(level, public, views):
        if level == depth or (level > 1 and rng.random() < 0.08):
            return PAYOFFS[payoffs](rng)
        rules = random.Random(f"{seed} {level} {public}")
        mover = rules.choice([None, 0, 1, level % 2, level % 2])
        seen = [player == mover or rules.random() < openness for player in (0, 1)]
        count = rules.choice([1, 2, 2, 3, 3, 4])
        children = [
            node(
                level + 1,
                public + (f"{level}:{a} " if all(seen) else ""),
                [view + (f"{a}" if sees else "?") for view, sees in zip(views, seen, strict=True)],
            )
            for a in range(count)
        ]
        if mover is None:
            weights = [rng.choice([0, 1e-4, 1, 1, 2]) for _ in children[1:]] + [1]
            return Chance((w / sum(weights), c) for w, c in zip(weights, children, strict=True))
        return Move(("row", "column")[mover], f"after {views[mover]}", dict(enumerate(children)))

    return node(0, "", ["", ""])


def sequence_form(root):
    """The payoff matrix, each player's constraints, and each player's numbering of sequences."""
    numbers = {"row": {None: 0}, "column": {None: 0}}
    parents = {"row": {}, "column": {}}
    entries = []
    waiting = [(root, 1.0, {"row": None, "column": None})]
    while waiting:
        node, chance, last = waiting.pop()
        if isinstance(node, Chance):
            waiting += [(child, chance * p, last) for p, child in node.outcomes]
        elif isinstance(node, Move):
            parents[node.player][node.name] = last[node.player]
            for action, child in node.actions.items():
                numbers[node.player].setdefault((node.name, action), len(numbers[node.player]))
                waiting.append((child, chance, last | {node.player: (node.name, action)}))
        else:
            entries.append((chance * node, *(numbers[player][last[player]] for player in last)))
    constraints = {}
    for player, own in numbers.items():
        rows = {name: k + 1 for k, name in enumerate(parents[player])}
        terms = [(1, rows[sequence[0]] if j else 0, j) for sequence, j in own.items()]
        terms += [(-1, rows[name], own[parent]) for name, parent in parents[player].items()]
        constraints[player] = _matrix(terms, len(rows) + 1, len(own))
    return _matrix(entries, *map(len, numbers.values())), constraints, numbers, parents


def _matrix(entries, *shape):
    values, rows, columns = zip(*entries, strict=True)
    return sparse.csr_array((values, (rows, columns)), shape=shape, dtype=float)


def _minimum(cost, **constraints):
    tight = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    solution = linprog(cost, **constraints, options=tight)
    assert solution.success, solution.message
    return solution.fun


def lp_value(root):
    """Maximise v[0] over plans x and values v with F'v <= A'x."""
    payoffs, constraints, *_ = sequence_form(root)
    e, f = constraints.values()
    return -_minimum(
        -np.eye(1, e.shape[1] + f.shape[0], e.shape[1])[0],
        A_ub=sparse.hstack([-payoffs.T, f.T]),
        b_ub=np.zeros(f.shape[1]),
        A_eq=sparse.hstack([e, sparse.csr_array((e.shape[0], f.shape[0]))]),
        b_eq=np.eye(1, e.shape[0])[0],
        bounds=[(0, None)] * e.shape[1] + [(None, None)] * f.shape[0],
    )


def guarantees(root, result):
    """What the result's named strategies earn and concede against a best response."""
    payoffs, constraints, numbers, parents = sequence_form(root)
    plans = {}
    for player, own in numbers.items():
        plan = plans[player] = np.ones(len(own))
        for (name, action), j in list(own.items())[1:]:
            plan[j] = plan[own[parents[player][name]]] * getattr(result, player)[name][str(action)]

    def least(losses, player):
        total = np.eye(1, constraints[player].shape[0])[0]
        return _minimum(losses, A_eq=constraints[player], b_eq=total)

    return least(payoffs.T @ plans["row"], "column"), -least(-(payoffs @ plans["column"]), "row")
