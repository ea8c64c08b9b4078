import csv
import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

import poise
from poise.cli import main

# From home, 10 + x / 10 by the bridge meets 0 + 20 + (300 - x) / 10 by the ferry at x = 200.
LINKS = (
    "from,to,free_flow_time,capacity,b,power\n"
    "pier,work,20,200,1,1\nhome,work,10,100,1,1\nhome,pier,0,50,1,1\n"
)
TRIPS = "origin,destination,demand\nhome,work,300\n"
FLOWS = [100, 200, 100]
NET_TNTP = (
    "<NUMBER OF ZONES> 2\n<FIRST THRU NODE> 3\n<TOLL FACTOR> 2\n<END OF METADATA>\n"
    "3 2 200 1 20 1 1 0 0 1 ;\n1 2 100 1 5 2 1 0 2.5 1 ;\n1 3 50 1 0 1 1 0 0 1 ;\n"
)
TRIPS_TNTP = "<TOTAL OD FLOW> 300\nOrigin 1\n2 : 300;\n"


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return write


@pytest.fixture
def files(write):
    return write("links.csv", LINKS), write("trips.csv", TRIPS)


@pytest.fixture
def frames(files):
    return [pd.read_csv(path) for path in files]


def run(*arguments):
    return main(["traffic", *map(str, arguments)])


def rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_every_kind_of_input_gives_the_same_flows(write, files, frames, tmp_path):
    book = tmp_path / "town.xlsx"
    with pd.ExcelWriter(book) as writer:
        frames[0].to_excel(writer, sheet_name="links")
        frames[1].to_excel(writer, sheet_name="trips")
    untidy = "Roads\n\nTail;Head;Capacity;FFT;Alpha;Beta\n" + (
        "pier;work;200;20,0;1;1\n home ;work;100;10;1;1\nhome;pier;50;0;1;1\n"
    )
    square = pd.DataFrame([[0, 300], [0, 0]], ["home", "work"], ["home", "work"])
    net, trips = write("net.txt", NET_TNTP), write("od.txt", TRIPS_TNTP)
    wide = write("net.tntp", NET_TNTP, "utf-16"), write("od.dat", TRIPS_TNTP, "utf-16")
    for result in [
        poise.assign_traffic(*files),
        poise.assign_traffic(*frames),
        poise.assign_traffic(book, book, sheet="links", trips_sheet="trips"),
        poise.assign_traffic(write("untidy.CSV", untidy), frames[1]),
        poise.assign_traffic(files[0], square, matrix=True),
        poise.assign_traffic(files[0], write("square.csv", square.to_csv()), matrix=True),
        poise.assign_traffic(str(net), str(trips)),
        poise.assign_traffic(net, pd.DataFrame({"o": [1.0], "d": ["2"], "trips": [300]})),
        poise.assign_traffic(*wide, encoding="utf-16"),
    ]:
        assert result.converged
        assert result.flows == pytest.approx(FLOWS)
        assert result.costs == pytest.approx([30, 30, 0])


def test_an_option_overrides_a_tag(write):
    paths = write("net.tntp", NET_TNTP), write("od.tntp", TRIPS_TNTP)
    assert poise.assign_traffic(*paths, toll_factor=0).flows[1] == pytest.approx(225)
    assert poise.assign_traffic(*paths, distance_factor=4).flows[1] == pytest.approx(220)
    assert poise.assign_traffic(*paths, demand_factor=2).flows[1] == pytest.approx(350)
    assert poise.assign_traffic(*paths, system_optimum=True).flows[1] == pytest.approx(175)


def test_zones_may_come_in_any_order_and_all_get_skims():
    links = pd.DataFrame({"from": [900, 7, 40, 7], "to": [7, 40, 5, 900], "time": [1, 2, 4, 8]})
    trips = pd.DataFrame({"origin": [900, 40, 7], "destination": [40, 7, 900], "demand": [3, 0, 1]})
    result = poise.assign_traffic(links.assign(capacity=1, b=0), trips, zones=[5])
    assert result.flows.tolist() == [3, 3, 0, 1]
    assert result.zones == [5, 7, 40, 900]
    inf = np.inf
    assert result.skims.tolist() == [
        [0, inf, inf, inf],
        [6, 0, 2, 8],
        [4, inf, 0, inf],
        [7, 1, 3, 0],
    ]


def test_closed_nodes(frames):
    links, trips = frames
    assert poise.assign_traffic(links, trips, no_through=["pier"]).flows.tolist() == [0, 300, 0]
    assert poise.assign_traffic(links, trips, no_through="zones").flows == pytest.approx(FLOWS)
    numbered = [f.astype(object).replace({"home": 1, "pier": 2, "work": 3}) for f in frames]
    assert poise.assign_traffic(*numbered, first_thru_node=3).flows.tolist() == [0, 300, 0]
    assert poise.assign_traffic(*numbered, first_thru_node=2).flows == pytest.approx(FLOWS)
    with pytest.raises(ValueError, match="no_through has 'peer'"):
        poise.assign_traffic(links, trips, no_through=["peer"])


def test_a_matrix_of_trips_may_have_a_title(frames, tmp_path):
    path = tmp_path / "trips.csv"
    path.write_text("Morning peak,,\n,home,work\nhome,0,300\n")
    result = poise.assign_traffic(frames[0], path, matrix=True, skip=1)
    assert result.flows == pytest.approx(FLOWS)


def test_routes_add_up_to_the_links_and_cost_the_skims():
    result = pickle.loads(pickle.dumps(poise.assign_traffic("river-town", tol=1e-13)))
    routes = result.routes
    assert routes.incidence().T @ routes.flows == pytest.approx(result.flows, rel=1e-13)
    skims = result.skims[routes.origins - 1, routes.destinations - 1]
    assert routes.totals(result.costs) == pytest.approx(skims, rel=1e-8)
    assert routes.to_frame().nodes.iloc[-1] == routes.nodes(-1)
    assert routes.nodes(0)[1:] == result.to_nodes[routes.links(0)].tolist()
    assert result.to_frame().flow.tolist() == result.flows.tolist()


def test_a_start_follows_labels_into_a_changed_network(frames, tmp_path):
    links, trips = frames
    poise.assign_traffic(links, trips).routes.save(tmp_path / "saved")
    spur = links.iloc[:1].assign(**{"from": "airport"})
    changed = pd.concat([spur, links[::-1]])
    result = poise.assign_traffic(changed, trips, start=tmp_path / "saved")
    assert result.flows == pytest.approx([0, *FLOWS])
    assert result.calls == 2
    assert poise.assign_traffic("braess", start=result).converged
    (tmp_path / "saved").write_bytes((tmp_path / "saved").read_bytes()[:-30])
    with pytest.raises(ValueError, match="damaged"):
        poise.assign_traffic(links, trips, start=tmp_path / "saved")


@pytest.mark.parametrize(
    ("links", "trips", "options", "message"),
    [
        (LINKS.replace(",100,", ",-100,"), TRIPS, [], r"links.csv:3: capacity is -100"),
        (LINKS.replace(",100,", ",,"), TRIPS, [], r"links.csv:3: the column 'capacity' is blank"),
        (LINKS, TRIPS.replace("300", "-3"), [], r"trips.csv:2: demand is -3"),
        (LINKS, TRIPS + "work,home,5\n", [], r"5 trips from 'work' to 'home' have no route"),
        (LINKS, TRIPS + "home,shop,5\n", [], r"no link touches 'shop'"),
        (LINKS, ",home,work\nhome,0,1\n", [], r"--matrix"),
        (LINKS.replace("b,power", "a,b"), TRIPS, [], r"factor or the power"),
        (LINKS, TRIPS + "9,9,5\n", [], r"no link touches 9"),
        (LINKS, ",home,work\nhome,0,-1\n", ["--matrix"], r"trips.csv: from 'home' to 'work', dem"),
        (LINKS.replace("pier", "1.23457E+11"), TRIPS, [], r"links.csv:2: .* rounded"),
        (LINKS.replace("pier", "9007199254740992.0"), TRIPS, [], r"links.csv:2: .* rounded"),
        (LINKS.replace("pier", "#N/A"), TRIPS, [], r"links.csv:2: .* looks missing"),
        (LINKS.replace(",pier", ",NA"), TRIPS, [], r"links.csv:4: .* looks missing"),
        (LINKS.replace(",pier", ",02").replace("pier", "2"), TRIPS, [], r":4: .* elsewhere 2"),
        (LINKS, TRIPS, ["--toll-factor", 1], r"no column 'toll'"),
        (LINKS.replace("power", "direction").replace("1\nh", "0\nh"), TRIPS, [], r":2: .* one way"),
    ],
)
def test_bad_input_is_refused_by_line_or_pair(write, capsys, links, trips, options, message):
    assert run(write("links.csv", links), write("trips.csv", trips), *options) == 2
    assert re.search(message, capsys.readouterr().err)


@pytest.mark.parametrize("word", ["two-way", "B", 2, "bidirectional", "F", "N", -1, False])
def test_only_a_direction_that_plainly_means_one_way_is_accepted(frames, word):
    links, trips = frames
    assert poise.assign_traffic(links.assign(oneway=[1.0, True, "One-way"]), trips).converged
    with pytest.raises(ValueError, match=r"row 2: .* one way"):
        poise.assign_traffic(links.assign(oneway=[1, 1, word]), trips)


@pytest.mark.parametrize(
    ("written", "node"),
    [("1e+05", 10**5), ("1.234567890000e+08", 123456789), ("007", "007"), (2**62, 2**62)],
)
def test_a_node_with_all_its_digits_is_kept(write, files, written, node):
    links = write("exact.csv", LINKS.replace("pier", str(written)))
    assert poise.assign_traffic(links, files[1]).from_nodes[0] == node


def test_the_command_writes_labels_as_text(write, tmp_path, capsys):
    paths = [write(f"{k}.csv", t.replace("home", "=1+1")) for k, t in enumerate([LINKS, TRIPS])]
    flows, routes, skims = (tmp_path / name for name in ("f.csv", "r.csv", "s.csv"))
    assert run(*paths, "--flows", flows, "--routes", routes, "--skims", skims) == 0
    assert "=1+1 -> work" in capsys.readouterr().out
    assert rows(flows)[::2] == [["from", "to", "flow", "cost"], ["'=1+1", "work", "200.0", "30.0"]]
    assert ["'=1+1", "work", "100.0", "30.0", "'=1+1 > pier > work"] in rows(routes)
    assert rows(skims)[2:4] == [["'=1+1", "work", "30.0"], ["work", "'=1+1", "inf"]]
    assert run(*paths, "--flows", paths[1]) == 2


def test_the_command_gives_json_and_marks_a_run_that_stopped_short(tmp_path, capsys):
    saved = tmp_path / "saved"
    assert run("river-town", "--json", "--max-calls", 1, "--save", saved) == 1
    assert json.loads(capsys.readouterr().out)["status"] == "call_limit"
    assert run("river-town", "--json", "--start", saved) == 0
    assert json.loads(capsys.readouterr().out)["gap"] <= 1e-10
    assert run("river-town", "--method", "conditional-gradient") == 0
    assert "Regret" in capsys.readouterr().out


@pytest.mark.parametrize("seed", [185, 337, 1270, 3856, 9473, 11155])
def test_grids_with_flat_valleys_converge_and_never_get_worse(seed):
    r = np.random.default_rng(seed)
    side = r.integers(3, 7)
    grid = np.arange(side**2).reshape(side, side)
    a = np.r_[grid[:, :-1].ravel(), grid[:-1].ravel()]
    b = np.r_[grid[:, 1:].ravel(), grid[1:].ravel()]
    links = pd.DataFrame({"from": np.r_[a, b], "to": np.r_[b, a]})
    links["time"] = r.integers(r.integers(2), 4, len(links))
    links["capacity"] = r.choice([200, 500, 1000, 2000, 4000], len(links))
    links["power"] = r.choice([[4], [0, 1, 4, 10], [0.5, 1, 2, 4]][seed % 3], len(links))
    links["b"] = r.choice([0, 0.15, 1], len(links))
    links["toll"] = r.choice([0, 0, 2], len(links))
    zones = r.choice(side**2, r.integers(2, min(side**2, 20)), replace=False)
    trips = pd.DataFrame({"o": np.repeat(zones, len(zones)), "d": np.tile(zones, len(zones))})
    trips["demand"] = np.round(r.random(len(trips)) * r.choice([5, 40, 200, 1000]))
    model = {"system_optimum": bool(r.integers(2)), "toll_factor": int(r.integers(2))}
    runs = [poise.assign_traffic(links, trips, max_calls=n, **model) for n in (2, 4, 8, 40)]
    assert runs[-1].converged
    objectives = np.array([x.total_cost if x.system_optimum else x.beckmann for x in runs])
    assert (objectives[1:] <= objectives[:-1] * (1 + 1e-13)).all()


def public(data, name):
    return [data / "traffic" / name / f"{name}_{kind}.tntp" for kind in ("net", "trips")]


@pytest.mark.parametrize(
    ("name", "optimum"),
    [
        ("Braess", 386.00000008),
        ("SiouxFalls", 4231335.28710744),
        ("Anaheim", 1286032.17109603),
        ("Barcelona", 1265654.92203176),
        ("ChicagoSketch", 17313018.7387477),
        ("BerlinCenter", 20817213.1986105),
    ],
)
def test_public_networks_reach_their_optima(data, name, optimum):
    factors = (0.02, 0.04) if name == "ChicagoSketch" else ()
    result = poise.assign_traffic(*public(data, name), 1e-12, *factors)
    assert result.converged
    assert result.beckmann == pytest.approx(optimum, rel=1e-11)


def test_threads_share_a_large_balancing_to_the_same_bits(data):
    files = public(data, "Barcelona")
    one, two = (poise.assign_traffic(*files, demand_factor=3, threads=k) for k in (1, 2))
    assert one.flows.tolist() == two.flows.tolist()


def test_sioux_falls_has_the_published_flows_and_scipys_skims(data):
    result = poise.assign_traffic(*public(data, "SiouxFalls"), tol=1e-13)
    published = np.loadtxt(data / "traffic/SiouxFalls/SiouxFalls_flow.tntp", skiprows=1)
    assert result.flows == pytest.approx(published[:, 2], rel=1e-8)
    graph = csr_array((result.costs, (result.from_nodes - 1, result.to_nodes - 1)))
    assert result.skims == pytest.approx(dijkstra(graph), rel=1e-14)


def test_munich_is_refused_by_line(data):
    with pytest.raises(ValueError, match=r"Munich_net.tntp:1418: .* empty"):
        poise.assign_traffic(*public(data, "Munich"))


def test_skims_do_not_follow_a_change_to_the_costs():
    result = poise.assign_traffic("river-town")
    result.costs[:] /= 60
    assert result.skims.tolist() == poise.assign_traffic("river-town").skims.tolist()
