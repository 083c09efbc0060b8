"""A study and its decisions in, every result out."""
