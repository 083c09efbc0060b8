"""The part of the Genes tab that tests differences under a design."""
