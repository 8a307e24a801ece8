"""Reader studies."""

from roctui.analyses.core.listing import Listing

LISTINGS: tuple[Listing, ...] = (
    Listing(
        name="readers",
        title="Reader study",
        heading="Reader study",
        question="Which reading method is more accurate?",
        stage="Allow for the design",
        keywords=(
            "MRMC multi-reader multi-case Obuchowski-Rockette DBM radiologists raters modality AI split-plot "
            "algorithm iMRMC agreement kappa ICC Fleiss inter-rater interobserver"
        ),
        suits="readers",
        nearest_to="bland altman deming passing bablok froc afroc jafroc lroc free response",
        help_page="reader-studies",
        result_page="reader-studies#read-the-result",
        module="roctui.analyses.readers.analysis",
    ),
)
