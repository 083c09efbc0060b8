"""The Explore tab: the eigenplot, its controls and the strip of thumbnails."""
