"""What `kouji prepare` keeps beside the prepared data, and how long a clip may be."""

LEFT_OUT, REPORT = "left_out.tsv", "report.html"
MANIFEST, CUTS, CUTS_INDEX = "manifest.tsv", "cuts", "cuts.json"  # where recordings were cut

MIN_SECONDS, MAX_SECONDS = 0.2, 30
