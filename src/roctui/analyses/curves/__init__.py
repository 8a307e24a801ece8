"""Empirical and smooth curves, their AUCs, and comparisons between them."""

from roctui.analyses.core.listing import Listing

LISTINGS: tuple[Listing, ...] = (
    Listing(
        name="compare",
        title="Compare curves",
        heading="Comparison of ROC curves",
        question="Which marker is better?",
        stage="Compare tests",
        keywords=(
            "DeLong Hanley McNeil Venkatraman AUC difference non-inferiority paired long reference "
            "average precision recall"
        ),
        help_page="methods-curves#comparing-aucs",
        result_page="comparing#reading-a-comparison",
        module="roctui.analyses.curves.compare.analysis",
        suits="two markers",
    ),
    Listing(
        name="roc",
        title="ROC curve",
        heading="Discrimination",
        question="How good is a marker?",
        stage="Evaluate a test",
        keywords=(
            "AUC area c-statistic partial band average precision recall subgroups forest heterogeneity weights "
            "verification"
        ),
        help_page="methods-curves#the-auc",
        result_page="comparing#reading-one-curve",
        module="roctui.analyses.curves.roc",
        suits="one marker",
    ),
    Listing(
        name="regions",
        title="Regions",
        heading="Where each curve is better",
        question="Where is each of two markers better?",
        stage="Compare tests",
        keywords="crossing curves sampling lines CERCUS",
        help_page="methods-curves#regions",
        result_page="comparing#reading-regions",
        module="roctui.analyses.curves.regions.analysis",
    ),
    Listing(
        name="smooth",
        title="Smooth curve",
        heading="Fitted ROC curves",
        question="What smooth curve fits the data?",
        stage="Evaluate a test",
        keywords="binormal Dorfman Alf LABROC kernel rating",
        help_page="methods-curves#smooth-curves",
        result_page="comparing#reading-a-smooth-curve",
        module="roctui.analyses.curves.smooth.analysis",
    ),
    Listing(
        name="compare-summary",
        title="Published AUCs",
        heading="Comparison of published AUCs",
        question="Do two published AUCs differ?",
        stage="Compare tests",
        keywords="summary standard error Hanley McNeil literature",
        help_page="methods-curves#comparing-aucs",
        result_page="comparing#reading-published-aucs",
        module="roctui.analyses.curves.compare_summary",
        works_without_data=True,
    ),
)
