"""Logistic regression where a label belongs to a group of rows: a phrase is right only if all of
its words are, and stands alone only if its worst gap is free."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit

Reals = NDArray[np.float64]

RIDGE, FIRM_RIDGE = 3e-4, 1e-2  # on standardised weights


@dataclass(frozen=True)
class Groups:
    rows: Reals  # the first column is the bias's
    groups: NDArray[np.intp]  # by row, ascending
    labels: NDArray[np.bool_]
    weights: Reals
    by_worst: bool  # a group's chance is that of its worst row, not the product of all
    firm: Sequence[int] = ()  # columns with few distinct values, which would be overfitted

    def log_chances(self, coefficients: Reals) -> Reals:
        return self.pooled(log_expit(self.rows @ coefficients))[0]

    def pooled(self, logs: Reals) -> tuple[Reals, NDArray[np.bool_]]:
        """By group, and the rows that count."""
        firsts = np.flatnonzero(np.diff(self.groups, prepend=-1))
        pooled = (np.minimum if self.by_worst else np.add).reduceat(logs, firsts)
        return pooled, (logs == pooled[self.groups]) | (not self.by_worst)

    def loss(self, coefficients: Reals, used: NDArray[np.bool_]) -> tuple[float, Reals]:
        """The mean cross-entropy of the groups used, and its gradient."""
        odds = self.rows @ coefficients
        logs, counted = self.pooled(log_expit(odds))
        against = np.maximum(-np.expm1(logs), 1e-9)
        shares = self.weights * used / (self.weights @ used)
        by_log = shares * np.where(self.labels, -1, np.exp(logs) / against)
        gradient = (by_log[self.groups] * counted * expit(-odds)) @ self.rows
        return float(-shares @ np.where(self.labels, logs, np.log(against))), gradient

    def fit(self, used: NDArray[np.bool_], without: Sequence[int] = ()) -> Reals:
        """Coefficients in nats. The columns `without` are left out."""
        means, spreads = self.rows.mean(0), self.rows.std(0)
        basis = np.diag(np.divide(1, spreads, np.zeros_like(spreads), where=spreads > 1e-6))
        basis[list(without)] = 0
        basis[0] = -means @ basis
        basis[0, 0] = 1

        ridges = np.r_[0, np.full(len(means) - 1, RIDGE)]
        ridges[list(self.firm)] = FIRM_RIDGE

        def objective(standard: Reals) -> tuple[float, Reals]:
            loss, gradient = self.loss(basis @ standard, used)
            pull = ridges * standard
            return loss + pull @ standard / 2, gradient @ basis + pull

        start = np.zeros(len(means))
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 80})
        return np.asarray(basis @ found.x)
