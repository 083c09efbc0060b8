import pytest

from core.analysis.analysis import Analysis, Scope
from core.analysis.record import Group, Panel
from core.preparation import Recipe
from dashboard.storage.cache import Cache
from dashboard.storage.opening import add_files
from dashboard.storage.store import Store
from tests.export.hostile import CLASS, COLUMN, GROUP, NAMES, STUDY
from tests.small_study import small_study, write_files


@pytest.fixture(scope="package")
def store(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="package")
def record(store, tmp_path_factory):
    """An uploaded study with awkward names, a blank gene, and every kind of decision."""
    study, folder = small_study(), tmp_path_factory.mktemp("files")
    study.obs_names = [*NAMES, *study.obs_names[len(NAMES) :]]
    study.obs[COLUMN] = study.obs.pop("class").cat.rename_categories({"A": CLASS})
    study.var_names = ["=1+1", "<i>G</i>", *study.var_names[2:]]
    study.X[:, 100] = float("nan")
    write_files(folder, study)
    id = add_files(store, folder / "expression.csv", folder / "samples.csv")
    names = study.obs_names
    decisions = {
        "name": STUDY,
        "recipe": Recipe(unit="log2", normalise="median", variable_genes=300, standardise=True),
        "roles": {"age": "technical"},
        "excluded": [names[39]],
        "groups": [
            Group(GROUP, [*names[0::6], *names[1::6]]),
            Group("few", list(names[2:5]), suggested=True),
        ],
        "panels": {"p": Panel("twelve genes", list(range(5, 125, 10)), list(names[:12]))},
        "gene_sets": {"first": list(study.var_names[:30]), "later": list(study.var_names[200:250])},
    }
    store.edit(id, lambda _: decisions)
    return store.load(id)


@pytest.fixture(scope="package")
def analysis(record):
    return Analysis(record, Scope(record.id, COLUMN), Cache())
