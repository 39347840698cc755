"""Wood: the species of a timber, from micrographs and end-grain photographs."""
