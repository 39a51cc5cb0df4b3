kernel void answers(global uint* out) { out[0] = twice(TEXT_BYTES); }
