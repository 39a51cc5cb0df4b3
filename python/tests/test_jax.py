"""JAX with its default settings, in processes of its own, since it warns of every later fork."""

import importlib.util

import pytest

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("jax"), reason="JAX is not installed")

START = """
        import jax, jax.numpy as jnp, numpy as np, pytest, copse

        def refused():
            return pytest.raises(ValueError, match="JAX would cut these u?int64.*jax_enable_x64")
"""


@pytest.mark.parametrize("platforms", ["", "cpu"])
def test_an_answer_to_a_jax_array_arrives_right_or_is_refused(run_python, platforms):
    script = """
        keys, large = jnp.array([7, 7, 3]), jnp.array([2_000_000_000, 2_000_000_000, -1])
        groups, table = copse.group_by(keys), copse.HashTable([7, 3], [2**31, 2**31 - 1])
        assert jnp.from_dlpack(groups.count()).tolist() == [2, 1]
        assert jnp.from_dlpack(groups.sum(keys)).tolist() == [14, 3]
        assert jnp.from_dlpack(groups.mean(keys)).tolist() == [7, 3]
        assert jnp.from_dlpack(table.find(keys[2:])).tolist() == [2**31 - 1]
        assert jnp.from_dlpack(table.find(keys[:0])).tolist() == []
        for call, right in [
            (lambda: groups.sum(large), [4_000_000_000, -1]),
            (lambda: groups.sum(-large), [-4_000_000_000, 1]),
            (lambda: groups.sum(jnp.full(3, 2**31, "uint32")), [2**32, 2**31]),
            (lambda: table.find(keys), [2**31, 2**31, 2**31 - 1]),
        ]:
            for take in (jnp.from_dlpack, jnp.asarray):
                with refused():
                    take(call())
                with jax.enable_x64():
                    assert take(call()).tolist() == right
        assert copse.group_by(np.asarray(keys)).sum(large).tolist() == [4_000_000_000, -1]
    """
    run_python(START + script, JAX_PLATFORMS=platforms, XLA_PYTHON_CLIENT_PREALLOCATE="false")


def test_jax_takes_any_array_right_or_is_refused(run_python):
    script = """
        for take in (jnp.from_dlpack, jnp.asarray, jnp.array):
            for dtype, low, high in [("i8", -(2**31), 2**31 - 1), ("u8", 0, 2**32 - 1)]:
                for values in ([low, high], []):
                    assert take(copse.Array(np.array(values, dtype))).tolist() == values
                for value in [high + 1, low - 1] if low else [high + 1]:
                    wide = copse.Array(np.array([1, value], dtype))
                    with refused():
                        take(wide)
                    assert np.asarray(wide).tolist() == [1, value]
                    assert np.from_dlpack(wide, device="cpu").tolist() == [1, value]
    """
    run_python(START + script, XLA_PYTHON_CLIENT_PREALLOCATE="false")
