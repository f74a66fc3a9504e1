import numpy as np
import pytest
import shallow
import tensorflow as tf

pytestmark = pytest.mark.slow

ROWS = np.arange(100)


def is_compiled(trainer):
    (traced, *_) = trainer.warm_up(ROWS).take_step._list_all_concrete_functions()
    return "_XlaMustCompile" in traced.function_def.attr


@pytest.mark.parametrize(
    ("case", "precision"),
    [
        ("softmax", "mixed_float16"),
        ("triplet", "mixed_bfloat16"),
        ("vae", "mixed_bfloat16"),
        ("mined-triplet", "float32"),
        ("mined-contrastive", "float32"),
    ],
)
def test_each_step_compiles_and_learns(case, precision, framed):
    trainer = shallow.build_trainer(case, framed, steps=3, precision=precision, xla=True)

    losses, weights = shallow.train(trainer)

    assert is_compiled(trainer)
    assert len(losses) == 3
    assert np.isfinite(weights).all()
    # Warming up has put the networks back to their first step.
    assert (weights != shallow.join_weights(*trainer.networks.values())).mean() > 0.5


def test_a_compiled_step_is_the_same_step(framed):
    plain, compiled = (shallow.build_trainer("contrastive", framed, xla=x) for x in (False, True))

    shallow.assert_alike(shallow.train(plain), shallow.train(compiled))
    assert (is_compiled(plain), is_compiled(compiled)) == (False, True)


@pytest.mark.parametrize("kinds", [["CPU"], ["CPU", "GPU"]], ids="+".join)
def test_xla_is_chosen_for_a_gpu_alone(kinds, framed, monkeypatch):
    found = [tf.config.PhysicalDevice(kind, kind) for kind in kinds]
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda: found)

    loop = shallow.build_trainer("contrastive", framed)._restart(0)

    assert bool(loop.take_step._jit_compile) == ("GPU" in kinds)
