"""Models as scikit-learn, XGBoost and LightGBM export them."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from cases import Arrays, Case, in_runtime


def pipelines() -> Iterator[tuple[Any, int]]:
    """Each with its number of classes, or 0 for a regression."""
    from lightgbm import LGBMClassifier, LGBMRegressor
    from sklearn import (
        decomposition,
        ensemble,
        impute,
        linear_model,
        naive_bayes,
        neural_network,
        svm,
        tree,
    )
    from sklearn import preprocessing as scaling
    from sklearn.pipeline import make_pipeline
    from xgboost import XGBClassifier, XGBRegressor

    for classes in (2, 4):
        for model in [
            make_pipeline(scaling.StandardScaler(), linear_model.LogisticRegression()),
            make_pipeline(
                impute.SimpleImputer(),
                scaling.Normalizer(),
                linear_model.SGDClassifier(loss="log_loss"),
            ),
            make_pipeline(scaling.MinMaxScaler(), decomposition.PCA(4), naive_bayes.GaussianNB()),
            svm.LinearSVC(),
            neural_network.MLPClassifier(max_iter=20),
            tree.DecisionTreeClassifier(),
            ensemble.RandomForestClassifier(15),
            ensemble.ExtraTreesClassifier(15),
            ensemble.GradientBoostingClassifier(n_estimators=20),
            ensemble.AdaBoostClassifier(n_estimators=5),
            XGBClassifier(n_estimators=20),
            LGBMClassifier(n_estimators=20, verbose=-1),
        ]:
            yield model, classes
    for model in [
        make_pipeline(scaling.RobustScaler(), scaling.PolynomialFeatures(), linear_model.Ridge()),
        make_pipeline(
            scaling.KBinsDiscretizer(encode="onehot-dense"), linear_model.LinearRegression()
        ),
        ensemble.RandomForestRegressor(15),
        ensemble.GradientBoostingRegressor(n_estimators=20),
        ensemble.IsolationForest(n_estimators=5),
        XGBRegressor(n_estimators=20),
        LGBMRegressor(n_estimators=20, verbose=-1),
    ]:
        yield model, 0


def exported(model: Any, x: Any) -> Any:
    import onnxmltools
    import skl2onnx

    library = type(model).__module__.split(".")[0]
    if library == "sklearn":
        return skl2onnx.to_onnx(model, x[:1], target_opset={"": 17, "ai.onnx.ml": 3})
    types = [("X", onnxmltools.convert.common.data_types.FloatTensorType([None, x.shape[1]]))]
    return getattr(onnxmltools, f"convert_{library}")(model, initial_types=types)


def as_tensors(outputs: Arrays, names: list[str]) -> Arrays:
    """Tenure gives a matrix for a list of maps, and the index of each label that is a string."""

    def tensor(value: Any) -> Any:
        if isinstance(value, list):
            return np.array([[row[key] for key in sorted(row)] for row in value], np.float32)
        return np.searchsorted(names, value.astype(str)) if value.dtype == object else value

    return {name: tensor(value) for name, value in outputs.items()}


def write_classical(folder: Path) -> None:
    random, names = np.random.default_rng(0), ["ant", "bee", "cat", "dog"]
    x = random.standard_normal((600, 8), dtype=np.float32)
    score = x @ random.standard_normal(8) + np.sin(3 * x[:, 0])
    for number, (model, classes) in enumerate(pipelines()):
        name, rows = type(getattr(model, "_final_estimator", model)).__name__, x.copy()
        y: Any = np.argsort(np.argsort(score)) * classes // len(x) if classes else score
        if name.startswith(("XGB", "LGBM", "SGD")):
            rows[random.random(x.shape) < 0.1] = np.nan
        elif classes and number % 2:
            y = np.array(names)[y]
        with warnings.catch_warnings(action="ignore"):
            proto = exported(model.fit(rows[:400], y[:400]), rows)
        inputs = [{"X": rows[400:]}, {"X": rows[:1]}]
        outputs = [
            as_tensors(each, names) for each in in_runtime(proto.SerializeToString(), inputs)
        ]
        Case(folder / f"{name}-{number}").write(proto, inputs, outputs, rtol=1e-4, atol=1e-5)
