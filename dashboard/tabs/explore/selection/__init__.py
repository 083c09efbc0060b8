"""The Explore tab's side panel: what the selected samples are, and the groups saved from them."""
