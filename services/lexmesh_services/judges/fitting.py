"""Fitting classifiers with scikit-learn, as plain data that can be used without it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from lexmesh_services.judges.base import Model

Rows = Sequence[Mapping[str, float]]

DIGITS = 5


def logistic_regression(rows: Rows, answers: Sequence[bool], cost: float) -> Model:
    """Fit a maximum entropy classifier, with the scaling folded into its weights. A lower `cost` regularises more."""
    vectorizer, scaler = DictVectorizer(sparse=False), StandardScaler()
    fitted = LogisticRegression(C=cost).fit(scaler.fit_transform(vectorizer.fit_transform(rows)), answers)
    weights = fitted.coef_[0] / scaler.scale_
    return _linear(vectorizer, weights, fitted.intercept_[0] - weights @ scaler.mean_)


def linear_svm(rows: Rows, answers: Sequence[bool], cost: float) -> Model:
    """Fit a support vector machine whose kernel is the dot product of `rows`, as one weight for each feature."""
    counts = Counter(name for row in rows for name in row)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform([{name: row[name] for name in row if counts[name] > 1} for row in rows])
    support, coefficients, bias = kernel_svm((matrix @ matrix.T).toarray(), answers, cost)
    return _linear(vectorizer, matrix[support].T @ coefficients, bias)


def kernel_svm(gram: Any, answers: Sequence[bool], cost: float) -> tuple[Any, Any, float]:
    """Fit a support vector machine, and return the support vectors' indices, their coefficients and the bias.

    The coefficients and the bias are scaled to give log odds (Platt's method).
    """
    machine = SVC(kernel="precomputed", C=cost)
    folds = StratifiedKFold(shuffle=True, random_state=0)
    held_out = cross_val_predict(machine, gram, answers, cv=folds, method="decision_function")
    sigmoid = LogisticRegression().fit(held_out.reshape(-1, 1), answers)
    slope = sigmoid.coef_[0, 0]
    machine.fit(gram, answers)
    return machine.support_, slope * machine.dual_coef_[0], float(slope * machine.intercept_[0] + sigmoid.intercept_[0])


def _linear(vectorizer: Any, weights: Any, bias: float) -> Model:
    named = zip(vectorizer.feature_names_, weights.round(DIGITS).tolist(), strict=True)
    return {"bias": round(float(bias), DIGITS), "weights": {name: weight for name, weight in named if weight}}
