"""The paper's experiment: who takes part, on which splits, and what their embeddings show."""
