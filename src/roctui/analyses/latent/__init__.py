"""Accuracy without a gold standard."""

from roctui.analyses.core.listing import Listing

LISTINGS: tuple[Listing, ...] = (
    Listing(
        name="latent",
        title="No gold standard",
        question="How accurate is it, with no gold standard?",
        stage="Allow for the design",
        heading="Accuracy without a gold standard",
        keywords="latent class LCA imperfect reference Bayesian Hui Walter conditional dependence yes/no tests",
        help_page="no-gold-standard",
        result_page="no-gold-standard#read-the-result",
        module="roctui.analyses.latent.analysis",
    ),
)
