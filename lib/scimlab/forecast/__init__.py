"""Forecasting a time series: one-step models, running them free, and judging the result."""

from scimlab.forecast.running import rollout
from scimlab.forecast.series import windows

__all__ = ["rollout", "windows"]
