"""Rock: the depth that a caving fell from, by its likeness to cuttings of known depth."""
