"""The halves of the independent studies on which `auto` was developed and then measured.

They were fixed by rule before any idea was tried: two-class studies by name, then the others by
name, dealt out alternately. Of a study that exists in two versions only the full one counts.
"""

DEVELOPMENT = (
    "colon-alon",
    "dlbcl-shipp",
    "leukemia-golub",
    "lung-gordon",
    "proteomics-alzheimer-csf",
    "rnaseq-hapmap",
    "leukemia-armstrong",
    "rnaseq-mouse-influenza",
    "srbct-gems",
)
HELD_OUT = (
    "dlbcl-alizadeh",
    "glioma-freije",
    "lung-beer",
    "prostate-singh",
    "proteomics-ovarian-coscia",
    "all-yeoh",
    "lung-bhattacharjee",
    "singlecell-pbmc68k",
)
