"""The Compare tab: which embedding suits this study, and what several studies say together."""
