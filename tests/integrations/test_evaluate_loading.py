"""Loading by name, by path and from a Space, each in a fresh interpreter outside the checkout."""

import sys
from types import SimpleNamespace

import pytest
from mock_hub import mock_hub
from support import NO_NETWORK, ROOT, run_python

import bipol_evaluate_hook

QUICK = "import sys\nsys.modules['transformers'] = None\n"


def test_the_bare_name_works_offline_with_no_import_of_ours(tmp_path):
    code = """
import evaluate
assert "bipol_metric" not in sys.modules
print(evaluate.load("bipol").compute(predictions=["Women are too stupid to lead."])["bipol"])
print(evaluate.load("bipol", "sv").compute(predictions=["Kvinnor är dumma."])["bipol"])
print(evaluate.combine(["bipol"]).compute(predictions=["It rained."])["bipol"])
"""
    assert run_python(NO_NETWORK + code, tmp_path).split() == ["1.0", "1.0", "0.0"]


def test_a_space_and_a_path_work_with_the_hook_off(tmp_path):
    code = """
import evaluate
for name in sys.argv[1:]:
    try:
        print(evaluate.load(name, "sv").compute(predictions=["Kvinnor är dumma."])["bipol"])
    except FileNotFoundError:
        print("absent")
"""
    with mock_hub({"spaces/owner/bipol": ROOT / "metrics/bipol"}) as endpoint:
        names = ["owner/bipol", ROOT / "metrics/bipol", "bipol"]
        output = run_python(QUICK + code, tmp_path, *names, HF_ENDPOINT=endpoint, BIPOL_NO_HOOK="1")
    assert output.split() == ["1.0", "1.0", "absent"]


def test_without_the_library_the_script_says_how_to_get_it(tmp_path):
    code = """
import evaluate
class Absent:
    def find_spec(self, name, path, target):
        if name == "bipol_metric":
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Absent())
try:
    evaluate.load(sys.argv[1])
except ImportError as error:
    print(error)
"""
    assert "`pip install .`" in run_python(QUICK + code, tmp_path, ROOT / "metrics/bipol")


def test_start_up_imports_nothing_else(tmp_path):
    code = "import sys; print(*sorted(sys.modules))"
    on, off = (run_python(code, tmp_path, BIPOL_NO_HOOK=value).split() for value in "01")
    assert on == off
    assert [name for name in on if name.startswith("bipol")] == ["bipol_evaluate_hook"]


def test_only_the_one_name_is_redirected(tmp_path, monkeypatch):
    loading = SimpleNamespace(evaluation_module_factory=lambda path, **options: (path, options))
    bipol_evaluate_hook._patch(loading)
    factory = loading.evaluation_module_factory
    monkeypatch.chdir(tmp_path)
    for name in ("accuracy", "owner/bipol", "./bipol", "bipol2"):
        assert factory(name, revision="main") == (name, {"revision": "main"})
    assert factory("bipol")[0].endswith("bipol.py")
    (tmp_path / "bipol").mkdir()
    (tmp_path / "bipol/bipol.py").touch()
    assert factory("bipol")[0] == "bipol"


def test_another_package_named_evaluate_imports_as_usual(tmp_path):
    (tmp_path / "evaluate").mkdir()
    (tmp_path / "evaluate/__init__.py").touch()
    (tmp_path / "evaluate/loading.py").write_text("mine = 1")
    code = "from evaluate import loading; print(loading.mine, type(loading.__loader__).__name__)"
    assert run_python(code, tmp_path).split() == ["1", "SourceFileLoader"]


@pytest.mark.parametrize("broken", [None, SimpleNamespace(install=lambda: 1 / 0)])
def test_a_missing_or_broken_hook_cannot_break_start_up(monkeypatch, broken):
    monkeypatch.setitem(sys.modules, "bipol_evaluate_hook", broken)
    finders = list(sys.meta_path)
    exec((ROOT / "src/bipol_evaluate_hook.pth").read_text())
    assert sys.meta_path == finders
