"""Outcomes that take time."""

from roctui.analyses.core.listing import Listing

LISTINGS: tuple[Listing, ...] = (
    Listing(
        name="survival",
        title="Time to an event",
        heading="Time-dependent accuracy",
        question="How well does a marker predict an event?",
        stage="Allow for the design",
        keywords="time-dependent ROC censored prognosis follow-up competing risks C-index Harrell Uno Kaplan-Meier "
        "hazard ratio log-rank late entry left truncation",
        suits="follow-up",
        help_page="follow-up",
        result_page="follow-up#read-the-result",
        module="roctui.analyses.survival.analysis",
    ),
)
