import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from core.domain.patents import Patent
from core.features.corpus import Corpus
from core.methods.contract import CannotTrain, Category, Task
from core.methods.labellr import LabelLR, LabelLRSettings, parts_of


def task_of(patents, classes):
    categories = tuple(Category(name, name) for name in dict.fromkeys(classes))
    return Task("Top", categories, Corpus(patents), dict(enumerate(classes)), np.arange(len(classes), len(patents)))


def test_the_thesis_example_expands_without_repeats():
    assert parts_of(Patent("p", cpc=("H01L27/3262", "H01M"))) == {"H", "H01", "H01L", "H01L27", "H01L27/3262", "H01M"}


@pytest.mark.parametrize("classes", ["zy", "zyx"])
def test_it_is_scikit_learns_default_regression_in_the_tasks_class_order(classes):
    task = task_of([Patent(code, cpc=(code,)) for code in "ABC"[: len(classes)]], classes)
    model = LabelLR.fit(task, LabelLRSettings())
    features = np.eye(len(classes))
    expected = LogisticRegression().fit(features, range(len(classes))).predict_proba(features)
    assert model.classes == tuple(classes)
    assert model.predict_proba(task.corpus, task.corpus.rows) == pytest.approx(expected, abs=1e-6)


def test_it_abstains_where_it_knows_no_code():
    task = task_of([Patent("1", cpc=("A01B",)), Patent("2", cpc=("B01B",)), Patent("3", cpc=("H",)), Patent("4")], "xy")
    assert not LabelLR.fit(task, LabelLRSettings()).predict_proba(task.corpus, task.unlabelled).any()


def test_without_cpc_it_says_that_it_cannot_train_unless_told_to_use_ipc():
    task = task_of([Patent("1", ipc=("A01B",)), Patent("2", ipc=("B01B",))], "xy")
    with pytest.raises(CannotTrain, match="“Top”: 0 of its 2 examples have CPC codes"):
        LabelLR.fit(task, LabelLRSettings())
    assert LabelLR.fit(task, LabelLRSettings(use_ipc=True)).classes == ("x", "y")
