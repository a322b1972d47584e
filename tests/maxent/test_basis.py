"""The basis against closed forms, its defining properties, and a convex solver."""

import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import LinearNDInterpolator, RegularGridInterpolator
from scipy.spatial import ConvexHull

from scimlab.maxent import OutsideHullError, basis, basis_gradient, grid

SQUARE = grid([(0, 1), (0, 1)], 2)
# Turning a grid hides it, so the same closed form also tests the solver for scattered nodes.
TURN = np.array([[0.8, 0.6], [-0.6, 0.8]])
both_solvers = pytest.mark.parametrize("turn", [np.eye(2), TURN], ids=["grid", "scattered"])


def close(actual, expected, tolerance=1e-9):
    assert_allclose(actual, expected, rtol=0, atol=tolerance)


def mixtures(nodes, count, rng):
    corners = nodes[rng.integers(len(nodes), size=(count, nodes.shape[1] + 2))]
    return np.einsum("pk,pkd->pd", rng.dirichlet(np.ones(corners.shape[1]), count), corners)


def on_faces(nodes, count, rng):
    faces = nodes[rng.choice(ConvexHull(nodes).simplices, count)]
    return np.einsum("pk,pkd->pd", rng.dirichlet(np.ones(nodes.shape[1]), count), faces)


def three_nodes(x, beta):
    middle = (1 - x**2) / (1 + np.sqrt(x**2 + 4 * np.exp(-2 * beta) * (1 - x**2)))
    return np.column_stack([(1 - middle - x) / 2, middle, (1 - middle + x) / 2])


def test_loaded_die():
    expected = [0.05435317, 0.07877155, 0.11415998, 0.16544680, 0.23977444, 0.34749407]
    close(basis([[4.5]], np.arange(1, 7)[:, None], 0)[0], expected, 5e-9)  # Eight decimals.


@pytest.mark.parametrize("beta", [0, 1, 7, 50, 1e6, 1e300])
def test_three_nodes(beta):
    x = np.r_[np.linspace(-1, 1, 41), 1e-12, 1 - 1e-12]
    close(basis(x[:, None], [[-1], [0], [1]], beta), three_nodes(x, beta), 1e-12)


@both_solvers
@pytest.mark.parametrize("beta", [0, 1, 50, 1e12])
def test_square_is_bilinear(turn, beta):
    points = grid([(0, 1), (0, 1)], 9)
    expected = np.prod(1 - np.abs(points[:, None] - SQUARE), axis=2)
    close(basis(points @ turn, SQUARE @ turn, beta), expected)


@pytest.mark.parametrize("dimension", [1, 2, 3, 12])
@pytest.mark.parametrize("beta", [0, 10])
def test_simplex_is_barycentric(dimension, beta):
    rng = np.random.default_rng(dimension)
    nodes = rng.random((dimension + 1, dimension))
    weights = np.vstack([rng.dirichlet(np.ones(dimension + 1), 30), np.eye(dimension + 1)])
    close(basis(weights @ nodes, nodes, beta), weights)
    slopes = np.linalg.inv(np.column_stack([nodes, np.ones(len(nodes))]))[:-1].T
    close(basis_gradient(weights @ nodes, nodes, beta) - slopes, 0, 1e-7)


@both_solvers
@pytest.mark.parametrize("beta", [0, 1, 5])
def test_grid_is_a_product_in_any_order(turn, beta):
    nodes, points = grid([(-1, 1)] * 2, 3), grid([(-1, 1)] * 2, 11)
    order = np.random.default_rng(0).permutation(9)
    x, y = (three_nodes(column, beta) for column in points.T)
    expected = np.einsum("pi,pj->pij", x, y).reshape(-1, 9)
    close(basis(points @ turn, nodes[order] @ turn, beta), expected[:, order])


def test_grid_reproduces_multilinear_functions_but_not_squares():
    nodes, points = grid([(0, 1)] * 3, (3, 4, 5)), np.random.default_rng(0).random((50, 3))
    psi = basis(points, nodes, 10)
    close(psi @ nodes.prod(axis=1), points.prod(axis=1))
    assert (psi @ nodes[:, 0] ** 2 - points[:, 0] ** 2).max() > 0.01


def test_a_face_uses_only_its_own_nodes():
    rng = np.random.default_rng(1)
    face = np.vstack([SQUARE, rng.random((5, 2))])
    nodes = np.vstack([np.pad(face, ((0, 0), (0, 1))), rng.uniform(0.002, 1, (15, 3))])
    points = np.vstack([rng.random((30, 2)), SQUARE, [[0.3, 0]]])
    rotation = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    psi = basis(np.pad(points, ((0, 0), (0, 1))) @ rotation, nodes @ rotation, 6)
    close(psi, np.pad(basis(points, face, 6), ((0, 0), (0, 15))))


@pytest.mark.parametrize(("dimension", "beta"), [(2, 1e9), (3, 1e9), (2, 1e300)])
def test_large_beta_gives_delaunay_hats(dimension, beta):
    rng = np.random.default_rng(0)
    nodes = rng.random((30, dimension))
    edge = on_faces(nodes, 100, rng)
    grazing = edge + (nodes.mean(axis=0) - edge) * 10 ** rng.uniform(-10, -2, (100, 1))
    points = np.vstack([mixtures(nodes, 100, rng), grazing])
    close(basis(points, nodes, beta), LinearNDInterpolator(nodes, np.eye(30))(points))


@both_solvers
def test_large_beta_on_a_grid_gives_bilinear_hats(turn):
    axis, points = np.arange(4.0), np.random.default_rng(0).uniform(0, 3, (60, 2))
    hats = RegularGridInterpolator((axis, axis), np.eye(16).reshape(4, 4, 16))
    close(basis(points @ turn, grid([(0, 3)] * 2, 4) @ turn, 1e3), hats(points))


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 10**6),
    dimension=st.integers(1, 4),
    on_grid=st.booleans(),
    gamma=st.sampled_from([0, 0.3, 2, 30, 1e5]),
    scale=st.sampled_from([1e-9, 1, 1e7]),
    shift=st.sampled_from([0, 1000]),
)
def test_defining_properties(seed, dimension, on_grid, gamma, scale, shift):
    rng = np.random.default_rng(seed)
    if on_grid:
        axes = [rng.random(rng.integers(2, 5)) for _ in range(dimension)]
        unit = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, dimension)
    else:
        unit = rng.random((rng.integers(dimension + 1, 25), dimension))
    points = np.vstack([mixtures(unit, 20, rng), unit[:5]])
    psi = basis((points + shift) * scale, (unit + shift) * scale, 16 * gamma / scale**2)
    assert (psi >= 0).all()
    close(psi.sum(axis=1), 1, 1e-13)
    close(psi @ unit, points)


@pytest.mark.parametrize("seed", range(5))
def test_converges_with_nodes_a_hair_from_a_face(seed):
    rng = np.random.default_rng(seed)
    hugging = np.column_stack([rng.random(12), np.logspace(-14, -6, 12)])
    nodes = np.vstack([SQUARE, hugging, rng.random((5, 2))]) @ TURN
    points = np.column_stack([rng.random(30), np.zeros(30)]) @ TURN
    close(basis(points, nodes, 10) @ nodes, points, 1e-12)


@pytest.mark.parametrize("beta", [0, 8])
@pytest.mark.parametrize("on_grid", [True, False])
def test_agrees_with_cvxpy(on_grid, beta):
    import cvxpy as cp

    rng = np.random.default_rng(0)
    nodes = grid([(0, 1), (0, 2)], (3, 4)) if on_grid else rng.random((12, 3))
    for x in mixtures(nodes, 3, rng):
        psi = cp.Variable(12)
        cost = beta * np.sum((nodes - x) ** 2, axis=1) @ psi - cp.sum(cp.entr(psi))
        cp.Problem(cp.Minimize(cost), [cp.sum(psi) == 1, psi @ nodes == x]).solve("CLARABEL")
        close(basis([x], nodes, beta)[0], psi.value, 1e-4)  # The conic solver's own accuracy.


@pytest.mark.parametrize("dimension", [1, 2, 3])
@pytest.mark.parametrize("on_grid", [True, False])
def test_gradient_matches_central_differences(dimension, on_grid):
    rng = np.random.default_rng(2)
    nodes = grid([(0, 1)] * dimension, 4) if on_grid else rng.random((15, dimension))
    nodes = rng.permutation(nodes)
    points = 0.9 * mixtures(nodes, 20, rng) + 0.1 * nodes.mean(axis=0)
    differences = [
        (basis(points + step, nodes, 9) - basis(points - step, nodes, 9)) / 2e-6
        for step in 1e-6 * np.eye(dimension)
    ]
    close(basis_gradient(points, nodes, 9), np.stack(differences, axis=-1), 1e-6)


def test_boundary_gradient_is_the_limit_from_inside_on_both_solvers():
    nodes = grid([(0, 1), (0, 1.5)], (3, 4))
    points = np.array([[0, 0], [1, 1.5], [0, 0.4], [0.7, 1.5], [0.5, 0]])
    gradient = basis_gradient(points, nodes, 3)
    close(basis_gradient(points @ TURN, nodes @ TURN, 3), gradient @ TURN)
    inward = [0.5, 0.7] - points
    difference = (basis(points + 1e-7 * inward, nodes, 3) - basis(points, nodes, 3)) / 1e-7
    close(np.einsum("pnd,pd->pn", gradient, inward), difference, 1e-5)


def test_gradient_at_the_corners_of_a_hexagon():
    angles = np.arange(6) * np.pi / 3
    nodes = np.column_stack([np.cos(angles), np.sin(angles)])
    close(basis_gradient(nodes, nodes, 1), basis_gradient(nodes * (1 - 1e-8), nodes, 1), 1e-6)


def test_gradient_reproduces_slopes_however_close_to_a_face():
    rng = np.random.default_rng(0)
    nodes = rng.random((40, 3))
    edge = on_faces(nodes, 60, rng)
    points = edge + (nodes.mean(axis=0) - edge) * np.logspace(-17, -2, 60)[:, None]
    close(nodes.T @ basis_gradient(points, nodes, 20) - np.eye(3), 0)


def test_gradient_for_huge_beta_is_that_of_the_hats():
    slopes = basis_gradient([[0.5], [1.0]], [[0], [1], [2]], 1e200)[:, :, 0]
    close(slopes, [[-1, 1, 0], [-0.5, 0, 0.5]])
    nodes = np.vstack([SQUARE, [[0.5, 0.5]]])
    close(basis_gradient([[0.5, 0.2]], nodes, 1e9)[0], [[-1, -1], [0, 0], [1, -1], [0, 0], [0, 2]])


@pytest.mark.parametrize(("point", "beta"), [([0, 0], 1), ([0.1, 0.1], 1e6)])
def test_gradient_at_a_kink_is_refused(point, beta):
    with pytest.raises(ValueError, match="kink"):
        basis_gradient([point], np.vstack([SQUARE, [[0.2, 0.2]]]), beta)


@both_solvers
@pytest.mark.parametrize("function", [basis, basis_gradient])
@pytest.mark.parametrize("beta", [0, 1e4])
@pytest.mark.parametrize("stray", [[0.5, -1e-9], [1 + 1e-12, 1], [50, 3], [1e200, 0]])
def test_outside_the_hull_is_refused(turn, function, beta, stray):
    with pytest.raises(OutsideHullError, match="convex hull") as caught:
        function([[0.5, 0.5], stray] @ turn, SQUARE @ turn, beta)
    assert_allclose(pickle.loads(pickle.dumps(caught.value)).args[0], stray @ turn)


def test_rounding_is_not_outside():
    close(basis([[0.1 + 0.2]], [[0], [0.1], [0.3]], 1), [[0, 0, 1]])


@pytest.mark.parametrize(
    ("points", "nodes", "beta", "message"),
    [
        ([[0, 0]], [[0, 0], [1, 0], [0, 1], [1, 0]], 1, "duplicates in rows 1 and 3"),
        ([[0]], [[0], [1], [1 + 1e-13]], 1, "duplicates"),
        ([[0]], [[0], [0], [0], [0]], 1, "duplicates"),
        ([[1, 1]], [[0, 0], [1, 1], [2, 2]], 1, "degenerate set that spans 1"),
        ([[1, 0.1]], [[0, 0.1], [1, 0.1], [2, 0.1]], 1, "degenerate"),
        ([[0, 0]], [[0, 0], [1, 1]], 1, r"at least d \+ 1"),
        ([0.5, 0.5], SQUARE, 1, r"points must have shape \(points, 2\)"),
        ([[np.nan, 0]], SQUARE, 1, "points must be finite"),
        ([[0, 0]], SQUARE, -1, "beta"),
        ([[0, 0]], SQUARE, np.inf, "beta"),
    ],
)
def test_bad_input_is_named(points, nodes, beta, message):
    with pytest.raises(ValueError, match=message):
        basis(points, nodes, beta)


@both_solvers
def test_work_space_does_not_grow_with_the_points(turn):
    nodes, spare = grid([(0, 1)] * 2, 5) @ turn, []
    for count in (10_000, 40_000):
        points = np.random.default_rng(0).random((count, 2)) @ turn
        tracemalloc.start()
        psi = basis(points, nodes, 16)
        spare.append(tracemalloc.get_traced_memory()[1] - psi.nbytes)
        tracemalloc.stop()
        close(psi @ nodes, points)
    assert spare[1] < 1.2 * spare[0]
    assert basis(np.empty((0, 2)), nodes, 16).shape == (0, 25)
