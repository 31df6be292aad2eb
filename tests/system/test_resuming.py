import json

import pytest

from bipol_metric import BipolError
from bipol_metric.system.resuming import claim


def refusal(folder, job):
    with pytest.raises(BipolError) as caught, claim(folder, job):
        pass
    return str(caught.value)


def test_a_folder_serves_one_job_and_one_run_at_a_time(tmp_path):
    job = {"batch_size": 4, "labels": ("a", "b")}
    with claim(tmp_path, job):
        assert "Another run is using" in refusal(tmp_path, job)
    with claim(tmp_path, job):
        saved = json.loads((tmp_path / "job.json").read_text())
    assert saved == {"format_version": 1, "batch_size": 4, "labels": ["a", "b"]}
    assert "another batch size (4, now 8)" in refusal(tmp_path, job | {"batch_size": 8})


@pytest.mark.parametrize("content", ['{"format_ver', "3"])
def test_a_damaged_job_file(tmp_path, content):
    (tmp_path / "job.json").write_text(content)
    assert "is damaged" in refusal(tmp_path, {})
