"""Text that a page, a script, a spreadsheet or HDF5 could mistake for something else."""

MARKUP = "</script><img src=x onerror=window.broken=1>"
CODE = "'\"); raise SystemExit('ran') #\\"
NAMES = ["007", "7", "2day", "A-1", MARKUP, CODE, "Müller 1"]
STUDY = f"{MARKUP}\n{CODE}"
COLUMN = "tumour/normal 'κ'"
CLASS = "A<b>'"
GROUP = f"g{CODE}{MARKUP}"
