"""The scikit-learn estimators."""

import json
import pickle
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from polydisc import DiscClassifier, DiscRegressor, SymbolicRegressor

LEVELS = ["family", "genus"]


@parametrize_with_checks(
    [
        DiscRegressor(),
        DiscClassifier(),
        SymbolicRegressor(samples=15, openings=False),
    ]
)
def test_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.fixture
def animals():
    random = np.random.default_rng(0)
    genus = random.integers(4, size=120)
    X = pd.DataFrame(
        {
            "family": np.array(["cats", "dogs"])[genus // 2],
            "genus": np.array(["Felis", "Lynx", "Canis", "Lycaon"])[genus],
            "age": random.integers(10, size=120),
            "wild": random.random(120) < 0.5,
        }
    )
    mass = np.array([4, 7, 20, 24])[genus] + 0.5 * X.age + 2 * X.wild + random.normal(0, 0.3, 120)
    return X, mass.rename("mass")


def test_the_package_imports_no_other_until_an_estimator_is_asked_for():
    code = "import sys, polydisc; assert not {'numpy', 'sklearn', 'sympy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_new_genus_falls_back_on_its_family_with_a_wider_interval(animals):
    model = DiscRegressor(LEVELS).fit(*animals)
    new = pd.DataFrame({"family": "cats", "genus": ["Felis", "Puma", None], "age": 0, "wild": False})
    known, unknown, missing = model.predict(new)
    assert known == pytest.approx(4, abs=0.5)
    assert known < unknown < 12 and known < missing < 12
    low, high = model.predict_interval(new).T
    assert low[0] < 4 < high[0] and high[1] - low[1] > high[0] - low[0]


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X.convert_dtypes(),
        lambda X: X.astype(object),
        lambda X: X.astype({"family": "category", "genus": "category", "age": "float32"}),
        lambda X: X.to_numpy(),
        lambda X: X.to_numpy().tolist(),
    ],
)
def test_the_types_of_columns_do_not_matter(animals, change):
    X, y = animals
    X = X.mask(np.eye(*X.shape, dtype=bool))
    expected = DiscRegressor(LEVELS).fit(X, y).predict(X)
    assert np.array_equal(DiscRegressor([[0, 1]]).fit(change(X), y).predict(change(X)), expected)


def test_numbers_are_names_in_levels_and_categoricals():
    ids, y = 2**60 + np.arange(60) % 3, np.array([0.0, 9.0, 1.0] * 20)
    for levels, cells in [(["id"], ids), (None, pd.Categorical(ids % 3))]:
        X = pd.DataFrame({"id": cells})
        model = DiscRegressor(levels).fit(X, y)
        assert model.predict(X) == pytest.approx(y, abs=0.1)
        assert model.explain().slopes.empty


@pytest.mark.parametrize(
    "labels",
    [
        ["b", "A"],
        ["a", "A"],
        ["NA", ""],
        ["4", "04"],
        [10, -1],
        [True, False],
        ["?", "x", "y"],
    ],
)
def test_any_labels_are_classes(labels):
    X = pd.DataFrame({"group": list("pqr"[: len(labels)]) * 15})
    y = np.array(labels * 15)
    model = DiscClassifier().fit(X, y)
    assert list(model.classes_) == sorted(labels)
    assert np.array_equal(model.predict(X), y)
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert set(model.explain().base["class"]) == set(labels)


@pytest.mark.parametrize("read", [pd.to_timedelta, pd.to_datetime, lambda *a, **k: pd.to_datetime(*a, **k).date])
def test_times_are_quantities(read):
    days = np.random.default_rng(0).permutation(60)
    X = pd.DataFrame({"when": read(days, unit="D")})
    assert DiscRegressor().fit(X[:40], days[:40]).predict(X[40:]) == pytest.approx(days[40:], abs=0.5)


def test_names_stay_text_in_a_notebook(animals):
    name = "</svg><b>&$"
    X, y = animals[0].replace("dogs", name).rename(columns={"age": name}), animals[1].rename(name)
    discs, formula = DiscRegressor(LEVELS).fit(X, y), SymbolicRegressor(samples=3, openings=False).fit(X[[name]], y)
    html = f"<p>{discs.explain()._repr_html_()}</p>"
    for markup in html, discs.plot_effects()._repr_svg_(), formula.formula_.plot()._repr_svg_():
        assert name in "".join(ElementTree.fromstring(markup).itertext())
    assert not set("<&$") & set(formula.formula_._repr_latex_()[1:-1])


def test_effects_have_the_names_of_the_frame(animals):
    X, y = animals
    model = DiscRegressor(LEVELS).fit(X.assign(planet="Earth"), y)
    parts = model.explain()
    assert parts.influences["name"][0] == "family/genus"
    assert parts.effects.set_index("name").weight["dogs"] > 0
    assert parts.slopes.set_index("name").weight["age"] == pytest.approx(0.5, abs=0.1)
    assert list(model.left_out_) == ["planet"]
    assert "dogs" in repr(parts) and "dogs" in model.plot_effects().svg


def test_models_pickle_and_save_whole(animals, tmp_path):
    X, y = animals
    model = DiscRegressor(LEVELS).fit(X, y)
    copy = pickle.loads(pickle.dumps(model))
    assert np.array_equal(copy.predict(X), model.predict(X))
    assert np.array_equal(copy.predict_interval(X), model.predict_interval(X))
    model.save(tmp_path / "model.json")
    saved = json.loads((tmp_path / "model.json").read_text())
    assert (saved["columns"], saved["outputs"][0]["target"]) == (list(X), "mass")


def test_cross_validation_and_pipelines(animals):
    X, y = animals
    assert cross_val_score(DiscRegressor(LEVELS), X, y, cv=KFold(2)).min() > 0.95
    assert cross_val_score(DiscClassifier(LEVELS), X, y > 15, cv=2).min() > 0.95
    pipeline = make_pipeline(StandardScaler(), SymbolicRegressor(samples=5))
    assert cross_val_score(pipeline, X[["age"]], 2 * X.age + 1, cv=2).min() > 0.999


def test_a_formula_prints_converts_and_draws():
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 3, (30, 2)), columns=["mass (g)", "E"])
    model = SymbolicRegressor(samples=10).fit(X, (3 * X["mass (g)"] * X.E**2).rename("work"))
    formula = pickle.loads(pickle.dumps(model.formula_))
    assert formula.to_sympy() == 3 * sympy.Symbol("mass (g)") * sympy.Symbol("E") ** 2
    assert str(formula).startswith("work = 3*") and formula.key == {"mass_g": "mass (g)"}
    assert "E^{2}" in formula._repr_latex_()
    assert "<svg" in formula.plot().svg and "<svg" in model.plot_losses().svg


def test_equal_seeds_give_equal_formulas_which_sympy_evaluates_alike():
    random = np.random.default_rng(1)
    x = random.uniform(1, 3, 20)
    y = np.sin(3 * x) + random.normal(0, 0.1, 20)
    first, second = (SymbolicRegressor(samples=60, openings=False, random_state=5).fit(x[:, None], y) for _ in range(2))
    assert str(first.formulas_) == str(second.formulas_)
    for formula in first.formulas_:
        values = sympy.lambdify(sympy.Symbol("x0"), formula.to_sympy())(x)
        assert np.mean((values - y) ** 2) == pytest.approx(formula.loss, rel=1e-3)


def test_formulas_take_categories_booleans_and_gaps(animals):
    X = animals[0][["family", "age", "wild"]].head(40).convert_dtypes()
    y = 2 * X.age + 5 * (X.family == "dogs") + 3 * X.wild
    X.loc[0, ["age", "wild"]] = pd.NA
    model = SymbolicRegressor(samples=10, interactions=["add", "linear"]).fit(X, y)
    assert model.predict(X)[1:] == pytest.approx(y[1:].to_numpy(float), abs=1e-3)
    assert {str(x) for x in model.formula_.to_sympy().free_symbols} <= {
        *X,
        *model.formula_.key,
    }


@pytest.mark.parametrize("scale", [1e-30, 1e24])
def test_formulas_take_numbers_of_any_size(scale):
    x = np.linspace(1, 2, 20)
    model = SymbolicRegressor(samples=5).fit(scale * x[:, None], 3 * x)
    assert model.predict([[1.5 * scale], [np.nan]]) == pytest.approx(4.5, rel=1e-3)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (DiscRegressor(["famly"]), "'famly' in `levels`"),
        (DiscRegressor([7]), "7 in `levels`"),
        (DiscRegressor("family"), "must be a list"),
        (DiscRegressor(["family", ["genus"]]), "must be a list"),
        (DiscRegressor(["genus", 1]), "listed twice"),
        (DiscRegressor([[]]), "at least one column"),
        (DiscRegressor(time_limit=float("nan")), "time_limit"),
        (DiscRegressor(random_state=-1), "random_state"),
        (SymbolicRegressor(samples=0), "samples"),
        (SymbolicRegressor(criterion="best"), "criterion"),
        (SymbolicRegressor(interactions=["plus"]), "plus"),
        (SymbolicRegressor(interactions=["abs"]), "does not apply"),
        (SymbolicRegressor(max_complexity=10**6), "complexity"),
    ],
)
def test_a_bad_parameter_is_named(animals, model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(*animals)


def test_bad_data_are_named(animals):
    X, y = animals
    with pytest.raises(ValueError, match="`age`"):
        DiscRegressor().fit(X.assign(age=X.age.replace(3, np.inf)), y)
    with pytest.raises(ValueError, match="missing in 1 of 120"):
        DiscClassifier().fit(X, X.family.mask(X.index == 0))
    with pytest.raises(ValueError, match="coverage"):
        DiscRegressor().fit(X, y).predict_interval(X, 90)


@pytest.mark.parametrize(("dtype", "kind"), [("Int64", "i"), ("boolean", "b"), (object, "i")])
def test_labels_keep_their_type(dtype, kind):
    y = pd.Series([0, 1] * 10, dtype=dtype)
    assert DiscClassifier().fit([["p"], ["q"]] * 10, y).predict([["q"]]).dtype.kind == kind
