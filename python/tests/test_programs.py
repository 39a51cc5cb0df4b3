import numpy as np
import pytest

import copse
from samples import listed

pytestmark = pytest.mark.posed

SOURCE = """
#include <copse/device.h>

kernel void scale(global float* values, float factor, uchar shift) {
  values[get_global_id(0)] = values[get_global_id(0)] * factor + shift + OFFSET;
}

kernel void look_up(global const copse_hash_table_i64* table, global long* keys) {
  keys[get_global_id(0)] = copse_hash_table_i64_find(table, keys[get_global_id(0)]);
}

kernel void place(global long* out) {
  out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = get_group_id(0);
}
"""


@pytest.fixture(scope="module")
def program():
    return copse.Program(SOURCE, defines={"OFFSET": 100})


def test_a_kernel_changes_an_array_and_not_its_source(program):
    source = np.array([1, 2], "f4")
    values = copse.Array(source)
    program.scale(2, values, 3, np.uint8(1))
    values.context.wait()
    assert (listed(values), listed(source)) == ([104, 107], [1, 2])


def test_a_kernel_searches_an_index(program):
    keys = copse.Array([3, 7])
    program.look_up(2, copse.HashTable([7, 3]), keys)
    assert listed(keys) == [1, 0]


def test_sizes_may_have_several_dimensions(program):
    out = copse.Array(np.zeros(8, "i8"))
    program.place((4, 2), out, local=(2, 1))
    assert listed(out) == [0, 0, 1, 1] * 2


def test_an_argument_must_suit_its_parameter(program):
    floats, integers = copse.Array(np.zeros(2, "f4")), copse.Array([1, 2])
    for call, message in [
        (lambda: program.scale(2, integers, 1, 1), "'values'.*float"),
        (lambda: program.scale(2, np.zeros(2, "f4"), 1, 1), "give an Array"),
        (lambda: program.scale(2, floats, 1, 256), "'shift'.*out of the range of uchar"),
        (lambda: program.scale(2, floats, 1, 0.5), "'shift'.*float given"),
        (lambda: program.scale(2, floats, 1), "takes 3 arguments"),
        (lambda: program.look_up(2, copse.SortedIndex([1]), integers), "'table'"),
        (lambda: program.place(2, copse.Array([1, None])), "no nulls"),
        (lambda: program.scale(1, copse.Array([np.float32(1), None]), 1, 1), "no nulls"),
        (lambda: program.place(1, integers, local=2), "round the size up"),
        (lambda: program.place(2, integers, local=10**6), "work-group|local"),
        (lambda: program.blur(2), "no kernel 'blur'"),
    ]:
        with pytest.raises(copse.Error, match=message):
            call()


def test_a_failed_build_shows_the_compilers_log():
    with pytest.raises(ValueError, match="undeclared_name"):
        copse.Program("kernel void broken(global int* out) { *out = undeclared_name; }")
