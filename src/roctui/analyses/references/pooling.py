"""The papers that a meta-analysis cites."""

from roctui.findings.reference import Reference

CHU_COLE = Reference(
    "Chu H, Cole SR",
    2006,
    "Bivariate meta-analysis of sensitivity and specificity with sparse data: a generalized linear mixed model "
    "approach",
    "Journal of Clinical Epidemiology",
    59,
    "1331-1332",
    doi="10.1016/j.jclinepi.2006.06.011",
)
DEBRAY = Reference(
    "Debray TPA, Damen JAAG, Snell KIE, et al.",
    2017,
    "A guide to systematic review and meta-analysis of prediction model performance",
    "BMJ",
    356,
    "i6460",
    doi="10.1136/bmj.i6460",
)
DEEKS = Reference(
    "Deeks JJ, Macaskill P, Irwig L",
    2005,
    "The performance of tests of publication bias and other sample size effects in systematic reviews of diagnostic "
    "test accuracy was assessed",
    "Journal of Clinical Epidemiology",
    58,
    "882-893",
    doi="10.1016/j.jclinepi.2005.01.016",
)
HARBORD = Reference(
    "Harbord RM, Deeks JJ, Egger M, Whiting P, Sterne JAC",
    2007,
    "A unification of models for meta-analysis of diagnostic accuracy studies",
    "Biostatistics",
    8,
    "239-251",
    doi="10.1093/biostatistics/kxl004",
)
HARTUNG_KNAPP = Reference(
    "Hartung J, Knapp G",
    2001,
    "On tests of the overall treatment effect in meta-analysis with normally distributed responses",
    "Statistics in Medicine",
    20,
    "1771-1782",
    doi="10.1002/sim.791",
)
RUTTER_GATSONIS = Reference(
    "Rutter CM, Gatsonis CA",
    2001,
    "A hierarchical regression approach to meta-analysis of diagnostic test accuracy evaluations",
    "Statistics in Medicine",
    20,
    "2865-2884",
    doi="10.1002/sim.942",
)
TAKWOINGI = Reference(
    "Takwoingi Y, Guo B, Riley RD, Deeks JJ",
    2017,
    "Performance of methods for meta-analysis of diagnostic test accuracy with few studies or sparse data",
    "Statistical Methods in Medical Research",
    26,
    "1896-1911",
    doi="10.1177/0962280215592269",
)
