"""What every release must answer alike for a stored run. It uses only the documented API."""

from logo_embed import api


def ask(run, study):
    scores, evaluation = api.score(run=run, data=study), api.evaluate(run, data=study)
    pictures = sorted(study.glob("drawings/*/*"))[::4]
    matches = api.search(run, pictures).matches
    parts = evaluation.training, evaluation.held_out
    return {
        "likeness": scores.grades.likeness.tolist(),
        "trained_on": scores.grades.trained_on.tolist(),
        "ranks": [(score.brand, score.rank) for score in scores.brands],
        "figures": [[part.drawings, part.coarse, part.fine] for part in parts],
        "embeddings": api.embed(run, pictures).embeddings[:, :100].tolist(),
        "nearest": [(match.brands[0].brand, match.known) for match in matches],
    }
