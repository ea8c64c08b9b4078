"""Road networks for the benchmarks: public ones, and generated cities."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

PUBLIC = (
    "SiouxFalls",
    "Anaheim",
    "Barcelona",
    "ChicagoSketch",
    "BerlinCenter",
    "AustinSdb",
    "TerrassaAsym",
    "HessenAsym",
)


class Case(NamedTuple):
    name: str
    net: Path
    trips: Path
    toll_factor: float = 0
    distance_factor: float = 0

    def tagged_net(self) -> str:
        """The text of the network's file, with the factors as tags."""
        tags = f"<TOLL FACTOR> {self.toll_factor}\n<DISTANCE FACTOR> {self.distance_factor}\n"
        return tags + self.net.read_text()


def public(data: Path, name: str) -> Case:
    files = [data / "traffic" / name / f"{name}_{kind}.tntp" for kind in ("net", "trips")]
    return Case(name, *files, *((0.02, 0.04) if name == "ChicagoSketch" else ()))


def city(folder: Path, zones: int, crossings_per_zone: int = 3, seed: int = 0) -> Case:
    """Writes a grid of streets, every fifth an avenue, with trips between all pairs of zones.

    Demand falls with distance, so that the congestion is much the same at any size.
    """
    random = np.random.default_rng(seed)
    side = round((zones * crossings_per_zone) ** 0.5)
    grid = np.arange(side * side).reshape(side, side)
    tails = np.concatenate([grid[:, :-1], grid.T[:, :-1]]).ravel()
    heads = np.concatenate([grid[:, 1:], grid.T[:, 1:]]).ravel()
    avenue = np.tile(np.repeat(np.arange(side) % 5 == 2, side - 1), 2)
    times = random.uniform(0.7, 1.3, len(tails)) * np.where(avenue, 1, 2)
    capacities = np.where(avenue, 3000, 800)
    homes = random.choice(side * side, zones, replace=False)
    roads = [
        *zip(tails + zones + 1, heads + zones + 1, capacities, times, strict=True),
        *((zone + 1, home + zones + 1, 1e5, 1) for zone, home in enumerate(homes)),
    ]
    two_way = [(*ends, c, 1, t) for a, b, c, t in roads for ends in ((a, b), (b, a))]
    row, column = np.divmod(homes, side)
    trips = np.empty((zones, zones))
    for zone in range(zones):
        distance = np.hypot(row - row[zone], column - column[zone]) / crossings_per_zone**0.5
        pull = random.uniform(0.5, 1.5, zones) / (3 + distance) ** 4
        trips[zone] = 3500 / crossings_per_zone**0.5 * (crossings_per_zone / 3) * pull / pull.sum()
    return _written(folder, f"city{zones}", two_way, trips, first_through=zones + 1)


def region(folder: Path, town: Case, seed: int = 0) -> Case:
    """Writes three copies of a town, with ten times its pairs in all.

    Twenty motorways join each two copies. The pairs that lie in two copies are drawn at random, and
    add a twentieth to the trips.
    """
    random = np.random.default_rng(seed)
    links = np.loadtxt(town.net, comments=("<", "~", ";"))[:, :5]
    origins = town.trips.read_text().split("Origin")[1:]
    zones, nodes = len(origins), int(links[:, :2].max())
    local = np.zeros((zones, zones))
    for origin, text in enumerate(origins):
        for to, trips in re.findall(r"(\d+)\s*:\s*([^;]+)", text):
            local[origin, int(to) - 1] = float(trips)
    np.fill_diagonal(local, 0)

    def node(k, copy):
        return k + copy * zones if k <= zones else k + 2 * zones + copy * (nodes - zones)

    roads = [(node(a, c), node(b, c), *rest) for c in range(3) for a, b, *rest in links]
    for copies in ((0, 1), (1, 2), (2, 0)):
        for junction in random.choice(range(zones + 1, nodes + 1), 20, replace=False):
            a, b = (node(junction, copy) for copy in copies)
            roads += [(a, b, 4000, 20, 20), (b, a, 4000, 20, 20)]
    trips = np.kron(np.eye(3), local)
    apart = np.flatnonzero(np.kron(np.eye(3), np.ones_like(local)) == 0)
    sizes = random.lognormal(size=7 * np.count_nonzero(local))
    trips.flat[random.choice(apart, len(sizes), False)] = 0.05 * trips.sum() * sizes / sizes.sum()
    return Case(*_written(folder, "region", roads, trips, first_through=1)[:3], *town[3:])


def _written(folder: Path, name: str, links: list, trips: np.ndarray, first_through: int) -> Case:
    """Each link is its two nodes, capacity, length and time."""
    case = Case(name, folder / f"{name}_net.tntp", folder / f"{name}_trips.tntp")
    with case.net.open("w") as file:
        file.write(f"<NUMBER OF ZONES> {len(trips)}\n")
        file.write(f"<NUMBER OF NODES> {max(link[0] for link in links):.0f}\n")
        file.write(f"<FIRST THRU NODE> {first_through}\n<NUMBER OF LINKS> {len(links)}\n")
        file.write("<END OF METADATA>\n")
        line = "{:.0f} {:.0f} {:g} {:g} {:.4f} 0.15 4 0 0 1 ;\n"
        file.writelines(line.format(*link) for link in links)
    with case.trips.open("w") as file:
        file.write(f"<NUMBER OF ZONES> {len(trips)}\n<END OF METADATA>\n")
        for origin, row in enumerate(trips, 1):
            file.write(f"Origin {origin}\n")
            file.writelines(f"{to} : {size:.4g};\n" for to, size in enumerate(row, 1) if size)
    return case
