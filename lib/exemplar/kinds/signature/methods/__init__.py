"""Ways to score a signature against a writer's references."""
