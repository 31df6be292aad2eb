"""Bipol: how much of a corpus is socially biased, and whom those texts mention."""

from bipol_metric.auditing.comparison import compare_audits
from bipol_metric.auditing.endpoint import Endpoint
from bipol_metric.auditing.local_model import LocalModel
from bipol_metric.auditing.result import Audit
from bipol_metric.library.auditing import audit
from bipol_metric.library.comparing import compare
from bipol_metric.library.drawing import draw
from bipol_metric.library.mab import load_mab
from bipol_metric.library.predicting import predict
from bipol_metric.library.scorer import Scorer, score
from bipol_metric.metric.comparison import Comparison
from bipol_metric.metric.result import Result
from bipol_metric.metric.views import VIEWS
from bipol_metric.present import audit_report
from bipol_metric.present.charts import save_chart
from bipol_metric.present.comparison import tables
from bipol_metric.present.groups import groups_table, save_groups
from bipol_metric.present.methods import methods
from bipol_metric.present.report import notebook_html, save_report
from bipol_metric.released_paths import forward_released_paths
from bipol_metric.system.errors import BipolError

forward_released_paths()
VIEWS.update({"notebook": notebook_html, "comparison tables": tables, "groups table": groups_table})
VIEWS["audit"] = audit_report.notebook_html
VIEWS["methods"] = methods

__version__ = "0.2.0"
__all__ = [
    "Audit",
    "BipolError",
    "Comparison",
    "Endpoint",
    "LocalModel",
    "Result",
    "Scorer",
    "audit",
    "compare",
    "compare_audits",
    "draw",
    "load_mab",
    "predict",
    "save_chart",
    "save_groups",
    "save_report",
    "score",
]
